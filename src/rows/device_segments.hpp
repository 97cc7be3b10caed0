// Rows cut into segments, one for each group of neighbouring GPU threads.
#pragma once

#include "rows/rows.hpp"

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/backend/divisor.hpp>

namespace blockwise::detail::device {

inline constexpr int segment_team_size = 256;

/// The threads of a group take turns along a row, in `steps` steps of `width` cells each.
struct Walk {
  int lanes;
  int width;
  int steps;

  [[nodiscard]] BLOCKWISE_INLINE int cells() const { return lanes * width * steps; }
};

/// The widest group that leaves few of its threads idle at the end of a row of `turns` turns.
inline int lanes_for(int64_t turns, int least) {
  int lanes = 32;
  while (lanes > 1 && (lanes >= 2 * turns ||
                       (lanes > least && ceil_div(turns, lanes) * lanes - turns > turns / 16))) {
    lanes /= 2;
  }
  return lanes;
}

struct Segment {
  Offsets row;   ///< where its row starts
  int64_t first; ///< its first cell in the row; beyond the end for a thread without work
  int lane;
};

class Segments {
public:
  /// Covers `length` cells of each row.
  Segments(const Rows& rows, int64_t length, const Walk& walk)
      : m_start(rows.start()), m_outer_axes(rows.outer_axes()), m_cells(walk.cells()),
        m_lane_bits(bit_width(uint32_t(walk.lanes - 1))) {
    // Neighbouring groups work on neighbouring memory.
    const auto per_row = uint32_t(ceil_div(length, m_cells));
    m_before_rows = Divisor(rows.rows_interleave() ? 1 : per_row);
    m_groups = per_row;
    for (int i = 0; i < m_outer_axes; ++i) {
      m_extents[i] = Divisor(uint32_t(rows.outer(i).extent));
      m_steps[i] = rows.outer(i).step;
      m_groups *= uint32_t(rows.outer(i).extent);
    }
  }

  [[nodiscard]] int teams() const {
    return int(ceil_div(int64_t(m_groups) << m_lane_bits, segment_team_size));
  }

  BLOCKWISE_DEVICE Segment of_thread(int team, int rank) const {
    const uint32_t group =
        uint32_t(team) * (segment_team_size >> m_lane_bits) + (rank >> m_lane_bits);
    uint32_t rest = group;
    const uint32_t along_row = m_before_rows.split(rest);
    Offsets row = m_start;
    BLOCKWISE_UNROLL
    for (int i = 0; i < highest_rank; ++i) {
      if (i == m_outer_axes) {
        break;
      }
      row.advance(m_steps[i], m_extents[i].split(rest));
    }
    const int64_t first = group < m_groups ? int64_t(along_row + rest) * m_cells : int64_t(1) << 40;
    return {row, first, rank & int(low_bits(m_lane_bits))};
  }

private:
  Offsets m_start;
  int m_outer_axes;
  int m_cells;
  int m_lane_bits;
  uint32_t m_groups;
  Divisor m_before_rows;
  Divisor m_extents[highest_rank];
  Offsets m_steps[highest_rank];
};

/// Calls `launch(part)` for parts so small that their groups can be counted in 31 bits.
template <class Launch> void in_countable_parts(const Rows& rows, const Launch& launch) {
  if (rows.size() <= int64_t(1) << 30) {
    launch(rows);
  } else {
    in_countable_parts(rows.part(0, 2), launch);
    in_countable_parts(rows.part(1, 2), launch);
  }
}

} // namespace blockwise::detail::device
