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

/// The bits of zero or a normal number, at compile time, where C++17 has no cast for it.
template <class T> BLOCKWISE_FUNCTION constexpr UnsignedOf<T> constant_bits(T value) {
  using Format = RealFormat<T>;
  using Bits = typename Format::Bits;
  if (value <= 0) {
    return value == 0 ? 0 : constant_bits(-value) | Bits(1) << (8 * sizeof(T) - 1);
  }
  Bits exponent = Format::bias;
  for (; value >= 2; value /= 2) {
    ++exponent;
  }
  for (; value < 1; value *= 2) {
    --exponent;
  }
  return exponent << Format::fraction_bits | Bits((value - 1) * T(Format::fraction_mask + 1));
}

} // namespace blockwise::detail
