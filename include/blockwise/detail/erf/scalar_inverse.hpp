// The inverse error functions on one value, and what their vector twins need too.
#pragma once

#include <blockwise/detail/backend/fused_call.hpp>
#include <blockwise/detail/backend/scalar_lane.hpp>
#include <blockwise/detail/erf/fitted_double.hpp>
#include <blockwise/detail/erf/fitted_float.hpp>
#include <blockwise/detail/erf/function.hpp>

#include <limits>

namespace blockwise::detail {

/// The bits of IEEE 754's binary formats.
template <class T> struct RealFormat {
  using Bits = UnsignedOf<T>;
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr Bits fraction_mask = (Bits(1) << fraction_bits) - 1;
  static constexpr Bits one = Bits(bias) << fraction_bits;
  static constexpr Bits infinity = Bits(2 * bias + 1) << fraction_bits;
  static constexpr Bits quiet_nan = infinity | Bits(1) << (fraction_bits - 1);
};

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
