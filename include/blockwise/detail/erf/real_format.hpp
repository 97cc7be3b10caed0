#pragma once

#include <blockwise/detail/backend/bits.hpp>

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

} // namespace blockwise::detail
