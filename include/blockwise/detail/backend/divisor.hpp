#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

/// Divides numbers below 2^31 by a fixed one with a multiplication; a GPU has no integer division.
class Divisor {
public:
  Divisor() = default;
  explicit Divisor(uint32_t value)
      : m_value(max(value, 1U)), m_shift(31 + bit_width(m_value - 1)),
        m_factor(uint32_t(ceil_div(uint64_t(1) << m_shift, m_value))) {}

  /// Returns the remainder, and leaves the quotient in `number`.
  BLOCKWISE_INLINE uint32_t split(uint32_t& number) const {
    const auto quotient = uint32_t(uint64_t(number) * m_factor >> m_shift);
    const uint32_t remainder = number - quotient * m_value;
    number = quotient;
    return remainder;
  }

private:
  uint32_t m_value = 1;
  int m_shift = 0;
  uint32_t m_factor = 1;
};

/// The coordinates of a point in a 3-D grid that is numbered with x fastest.
struct GridIndex {
  uint32_t along[3];
};

class GridNumbering {
public:
  GridNumbering() = default;
  explicit GridNumbering(const uint32_t (&count)[3]) : m_x(count[0]), m_y(count[1]) {}

  BLOCKWISE_INLINE GridIndex operator()(uint32_t number) const {
    const uint32_t x = m_x.split(number);
    const uint32_t y = m_y.split(number);
    return {{x, y, number}};
  }

private:
  Divisor m_x;
  Divisor m_y;
};

} // namespace blockwise::detail
