// The cells of two arrays of one shape, cut into runs: pieces of the expected array's rows.
#pragma once

#include "rows/rows.hpp"

namespace blockwise::detail::comparing {

/// A place or a distance.
struct Place {
  int64_t expected = 0;
  int64_t actual = 0;
  int64_t order = 0;  ///< among the cells in the memory order of the expected array
  int64_t in_row = 0; ///< from the start of the row

  BLOCKWISE_INLINE void advance(const Place& step, int64_t count) {
    expected += step.expected * count;
    actual += step.actual * count;
    order += step.order * count;
    in_row += step.in_row * count;
  }
};

/// The axes from the fastest to the slowest in memory.
std::array<int, highest_view_rank> memory_order(const ArrayShape& shape);

/// The rows of `expected`, with `actual` as their source.
Rows rows_of(const ArrayShape& expected, const ArrayShape& actual);

/// Whether a neighbouring row lies closer in the actual array than the next cell of a row.
bool is_transposed(const Rows& rows);

class Runs {
public:
  /// Runs are numbered in the expected array's order. With `across`, those that are neighbours in
  /// the actual array follow one another instead.
  Runs(const Rows& rows, int length, bool across);

  [[nodiscard]] BLOCKWISE_INLINE int64_t count() const { return m_count; }
  [[nodiscard]] BLOCKWISE_INLINE const Place& step() const { return m_step; }

  /// The last run of a row may be shorter than the others.
  [[nodiscard]] BLOCKWISE_INLINE int length_at(const Place& start) const {
    return int(min<int64_t>(m_length, m_row - start.in_row));
  }

  [[nodiscard]] BLOCKWISE_INLINE Place start(int64_t run) const {
    Place place;
    BLOCKWISE_UNROLL
    for (int i = 0; i < highest_view_rank; ++i) {
      if (i + 1 == m_rank) {
        place.advance(m_axes[i].step, run);
        break;
      }
      place.advance(m_axes[i].step, m_axes[i].split(run));
    }
    return place;
  }

  /// From one run to the next, for as many runs as `in_step` gives.
  [[nodiscard]] const Place& run_step() const { return m_axes[0].step; }
  [[nodiscard]] int64_t in_step(int64_t run) const {
    return m_axes[0].extent - run % m_axes[0].extent;
  }

private:
  struct Direction {
    int64_t extent = 1;
    double reciprocal = 1;
    Place step;

    /// Returns the remainder, and leaves the quotient in `number`, which is below 2^52. A GPU has
    /// no integer division.
    BLOCKWISE_INLINE int64_t split(int64_t& number) const {
      auto quotient = int64_t(double(number) * reciprocal);
      const int64_t rest = number - quotient * extent;
      quotient += int(rest >= extent) - int(rest < 0);
      const int64_t remainder = number - quotient * extent;
      number = quotient;
      return remainder;
    }
  };

  Direction m_axes[highest_view_rank];
  int m_rank = 0;
  int m_length;
  int64_t m_row;
  int64_t m_count = 1;
  Place m_step;
};

} // namespace blockwise::detail::comparing
