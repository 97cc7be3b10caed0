// Rows cut into segments, one for each group of neighbouring GPU threads.
#pragma once

#include "rows/device_packets.hpp"

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/backend/divisor.hpp>

namespace blockwise::detail::device {

inline constexpr int segment_team_size = 128;

/// The threads of a group take turns along a row, in `steps` steps of `width` cells each.
struct Walk {
  int lanes;
  int width;
  int steps;

  [[nodiscard]] int cells() const { return lanes * width * steps; }
};

/// The widest group that leaves few of its threads idle at the end of a row of `turns` turns. Where
/// rows interleave, neighbouring threads take neighbouring rows instead.
inline int lanes_for(const Rows& rows, int64_t turns, int least) {
  int lanes = rows.rows_interleave() ? 1 : 32;
  while (lanes > 1 && (lanes >= 2 * turns ||
                       (lanes > least && ceil_div(turns, lanes) * lanes - turns > turns / 16))) {
    lanes /= 2;
  }
  return lanes;
}

struct RowSegment {
  Offsets row; ///< where its row starts
  int first;   ///< its first cell in the row; beyond the end for a thread without work
  int lane;
};

/// Numbers the segments so that neighbouring groups work on neighbouring memory.
class RowSegments {
public:
  /// Covers `length` cells of each row. Where rows interleave, a row's next segment comes after
  /// `axes_first` outer axes have run their course.
  RowSegments(const Rows& rows, int64_t length, const Walk& walk, int axes_first)
      : m_start(rows.start()), m_lane_bits(bit_width(uint32_t(walk.lanes - 1))),
        m_beyond(int(length) + sector_bytes), m_last(rows.outer_axes()) {
    const int along_row = rows.rows_interleave() ? min(axes_first, m_last) : 0;
    for (int digit = 0, outer = 0; digit <= m_last; ++digit) {
      const Axis axis =
          digit == along_row ? Axis{ceil_div(length, walk.cells()), {0, 0}} : rows.outer(outer++);
      m_digits[digit] = {axis.step, digit == along_row ? walk.cells() : 0,
                         Divisor(uint32_t(axis.extent))};
      m_groups *= uint32_t(axis.extent);
    }
    m_slowest = m_digits[m_last];
  }

  [[nodiscard]] int teams() const {
    return int(ceil_div(int64_t(m_groups) << m_lane_bits, segment_team_size));
  }

  BLOCKWISE_DEVICE RowSegment of_thread(int team, int rank) const {
    const uint32_t group =
        uint32_t(team) * (segment_team_size >> m_lane_bits) + (rank >> m_lane_bits);
    RowSegment segment{m_start, 0, rank & int(low_bits(m_lane_bits))};
    uint32_t rest = group;
    BLOCKWISE_UNROLL
    for (int digit = 0; digit < highest_view_rank; ++digit) {
      if (digit == m_last) {
        break;
      }
      m_digits[digit].advance(segment, m_digits[digit].base.split(rest));
    }
    m_slowest.advance(segment, rest);
    segment.first = group < m_groups ? segment.first : m_beyond;
    return segment;
  }

private:
  /// A digit of a group's number, which counts along an outer axis or along the row.
  struct Digit {
    Offsets step;
    int cells = 0;
    Divisor base;

    BLOCKWISE_DEVICE void advance(RowSegment& segment, uint32_t count) const {
      segment.row.advance(step, count);
      segment.first += int(count * cells);
    }
  };

  Offsets m_start;
  int m_lane_bits;
  int m_beyond;
  int m_last;
  uint32_t m_groups = 1;
  Digit m_slowest;
  Digit m_digits[highest_view_rank + 1];
};

/// Calls `launch(part)` for parts so small that their cells can be counted in an int.
template <class Launch> void in_countable_parts(const Rows& rows, const Launch& launch) {
  if (rows.size() <= int64_t(1) << 30) {
    launch(rows);
  } else {
    in_countable_parts(rows.part(0, 2), launch);
    in_countable_parts(rows.part(1, 2), launch);
  }
}

} // namespace blockwise::detail::device
