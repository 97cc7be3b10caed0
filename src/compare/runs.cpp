#include "compare/runs.hpp"

#include <algorithm>
#include <numeric>

namespace blockwise::detail::comparing {

std::array<int, highest_view_rank> memory_order(const ArrayShape& shape) {
  std::array<int, highest_view_rank> axes{};
  std::iota(axes.begin(), axes.end(), 0);
  const auto key = [&](int axis) {
    return std::pair(axis < shape.rank ? shape.strides[axis] : INT64_MAX, -axis);
  };
  std::ranges::sort(axes, [&](int a, int b) { return key(a) < key(b); });
  return axes;
}

// Sorted here, so that axes with equal strides keep the order that `memory_order` gives them.
Rows rows_of(const ArrayShape& expected, const ArrayShape& actual) {
  const auto axes = memory_order(expected);
  ArrayShape sorted{expected.rank};
  PerAxis actual_strides{};
  for (int i = 0; i < expected.rank; ++i) {
    sorted.extents[i] = expected.extents[axes[i]];
    sorted.strides[i] = expected.strides[axes[i]];
    actual_strides[i] = actual.strides[axes[i]];
  }
  return {sorted, actual_strides};
}

bool is_transposed(const Rows& rows) {
  return !for_every_outer_step(
      rows, [&](const Offsets& step) { return step.source >= rows.row().step.source; });
}

Runs::Runs(const Rows& rows, int length, bool across)
    : m_length(length), m_row(rows.row().extent),
      m_step{rows.row().step.cell, rows.row().step.source, 1, 1} {
  const auto add = [&](int64_t extent, const Place& step) {
    m_axes[m_rank++] = {extent, 1 / double(extent), step};
    m_count *= extent;
  };
  if (m_row > length || rows.outer_axes() == 0) {
    Place step;
    step.advance(m_step, length);
    add(ceil_div(m_row, length), step);
  }
  int64_t order = m_row;
  for (int i = 0; i < rows.outer_axes(); ++i) {
    const Axis& axis = rows.outer(i);
    add(axis.extent, {axis.step.cell, axis.step.source, order, 0});
    order *= axis.extent;
  }
  if (across) {
    Direction* nearest = std::min_element(
        m_axes, m_axes + m_rank, [](auto& a, auto& b) { return a.step.actual < b.step.actual; });
    std::rotate(m_axes, nearest, nearest + 1);
  }
}

} // namespace blockwise::detail::comparing
