// The inverse error functions on one value.
#pragma once

#include <blockwise/detail/backend/fused_call.hpp>
#include <blockwise/detail/erf/function.hpp>
#include <blockwise/detail/erf/packed_pieces.hpp>

namespace blockwise::detail {

namespace scalar {
#include <blockwise/detail/erf/inverse.inc>
} // namespace scalar

template <InverseErf Function> struct ScalarInverseErf {
  template <class T> BLOCKWISE_INLINE static T of(T argument) {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "The inverse error functions take float or double.");
    return scalar::inverse_erf<Function>(scalar::as_rounded(argument));
  }
};

} // namespace blockwise::detail
