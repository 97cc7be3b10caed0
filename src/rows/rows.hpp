// An array of any rank as a set of rows, for kernels that give each cell a value from one source:
// another array, or a place in a stream of samples.
#pragma once

#include <blockwise/detail/array_ref.hpp>
#include <blockwise/detail/backend/bits.hpp>
#include <blockwise/global_box.hpp>

#include <string>

namespace blockwise::detail {

/// A distance or a place, in the array's memory and in the source.
struct Offsets {
  int64_t cell = 0;
  int64_t source = 0;

  BLOCKWISE_INLINE void advance(const Offsets& step, int64_t count) {
    cell += step.cell * count;
    source += step.source * count;
  }
};

struct Axis {
  int64_t extent = 1;
  Offsets step{1, 1};
};

class Rows {
public:
  /// Joins axes that continue one another in both memory and source. Rows run along the axis that
  /// is fastest in memory.
  Rows(const ArrayShape& shape, const PerAxis& source_strides);

  [[nodiscard]] const Offsets& start() const { return m_start; }
  [[nodiscard]] Offsets last() const;
  [[nodiscard]] const Axis& row() const { return m_axes[0]; }

  /// The other axes, at first in memory order. Beyond their number, they have extent 1.
  [[nodiscard]] const Axis& outer(int i) const { return m_axes[i + 1]; }
  [[nodiscard]] int outer_axes() const { return m_count - 1; }

  [[nodiscard]] int64_t size() const;

  /// Whether the next row starts closer than the next cell of this one.
  [[nodiscard]] bool rows_interleave() const {
    return outer_axes() > 0 && (row().extent == 1 || outer(0).step.cell < row().step.cell);
  }

  /// The same cells in rows along the axis that is fastest in the source.
  [[nodiscard]] Rows along_source() const;

  /// The same rows, with those that are closest in the source following one another.
  [[nodiscard]] Rows in_source_order() const;

  /// The same cells in rows that are consecutive in the source, if need be of one cell each.
  [[nodiscard]] Rows consecutive_in_source() const;

  /// One of `parts` nearly equal parts, which may be empty.
  [[nodiscard]] Rows part(int index, int parts) const;

  /// Steps through the starts of the rows, leaving out the first `skipped` outer axes.
  class Cursor {
  public:
    explicit Cursor(const Rows& rows, int skipped = 0)
        : m_rows(rows), m_skipped(skipped), m_place(rows.start()) {}

    const Offsets& operator*() const { return m_place; }
    const Offsets* operator->() const { return &m_place; }

    /// Returns false after the last.
    bool next() {
      for (int i = m_skipped; i < m_rows.outer_axes(); ++i) {
        const Axis& axis = m_rows.outer(i);
        m_place.advance(axis.step, 1);
        if (++m_index[i] < axis.extent) {
          return true;
        }
        m_place.advance(axis.step, -axis.extent);
        m_index[i] = 0;
      }
      return false;
    }

  private:
    const Rows& m_rows;
    int m_skipped;
    Offsets m_place;
    PerAxis m_index{};
  };

private:
  void sort_axes(int first, int64_t Offsets::* step);
  [[nodiscard]] int fastest_axis(int first, int64_t Offsets::* step) const;

  Offsets m_start;
  std::array<Axis, highest_view_rank + 1> m_axes;
  int m_count = 1;
};

/// Whether `holds(offsets)` for the step along every outer axis.
template <class Holds> bool for_every_outer_step(const Rows& rows, const Holds& holds) {
  for (int i = 0; i < rows.outer_axes(); ++i) {
    if (!holds(rows.outer(i).step)) {
      return false;
    }
  }
  return true;
}

/// As in "3x5x7", for messages.
/// Throws unless the array lies within a global one of at most 2^62 cells.
void check_box(const char* function, const ArrayShape& shape, const GlobalBox& box);

std::string extents_text(const int64_t* extents, int rank);
inline std::string extents_text(const ArrayShape& shape) {
  return extents_text(shape.extents.data(), shape.rank);
}

} // namespace blockwise::detail
