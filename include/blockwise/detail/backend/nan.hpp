#pragma once

#include <blockwise/detail/backend/annotations.hpp>

#include <type_traits>

namespace blockwise::detail {

/// False for any integer.
template <class T>
  requires std::is_arithmetic_v<T>
BLOCKWISE_INLINE bool is_nan(T value) {
  return value != value; // NOLINT(misc-redundant-expression)
}

} // namespace blockwise::detail
