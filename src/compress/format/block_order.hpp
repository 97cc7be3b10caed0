#pragma once

#include <blockwise/detail/backend/divisor.hpp>

#include <numeric>

namespace blockwise::detail {

/// The order in which a grid of blocks is worked on. Quiet blocks wait for memory and busy ones
/// for arithmetic, and each kind comes in clumps. Scattering the rows of blocks mixes them, so that
/// a GPU uses both at once.
class BlockOrder {
public:
  BlockOrder() = default;
  explicit BlockOrder(const uint32_t (&count)[3])
      : m_row_length(count[0]), m_rows_per_plane(count[1]), m_rows(count[1] * count[2]) {
    const uint32_t rows = count[1] * count[2];
    if (rows > 0 && rows < 46341) { // a product of two then stays below 2^31
      for (m_jump = rows * 618 / 1000; std::gcd(m_jump, rows) != 1; ++m_jump) {
      }
    }
  }

  BLOCKWISE_INLINE GridIndex operator()(uint32_t turn) const {
    const uint32_t x = m_row_length.split(turn);
    turn *= m_jump;
    uint32_t row = m_rows.split(turn);
    const uint32_t y = m_rows_per_plane.split(row);
    return {{x, y, row}};
  }

private:
  Divisor m_row_length;
  Divisor m_rows_per_plane;
  Divisor m_rows;
  uint32_t m_jump = 1;
};

} // namespace blockwise::detail
