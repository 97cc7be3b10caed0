#include "rows/rows.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <utility>

namespace blockwise::detail {

Rows::Rows(const ArrayShape& shape, const PerAxis& source_strides) : m_count(0) {
  for (int i = 0; i < shape.rank; ++i) {
    if (shape.extents[i] != 1) {
      m_axes[m_count++] = {shape.extents[i], {shape.strides[i], source_strides[i]}};
    }
  }
  sort_axes(0, &Offsets::cell);
  int last = 0;
  for (int i = 1; i < m_count; ++i) {
    Axis& inner = m_axes[last];
    const Axis axis = std::exchange(m_axes[i], Axis());
    if (axis.step.cell == inner.step.cell * inner.extent &&
        axis.step.source == inner.step.source * inner.extent) {
      inner.extent *= axis.extent;
    } else {
      m_axes[++last] = axis;
    }
  }
  m_count = last + 1;
}

void Rows::sort_axes(int first, int64_t Offsets::* step) {
  for (int i = first; i < m_count; ++i) {
    std::swap(m_axes[i], m_axes[fastest_axis(i, step)]);
  }
}

int Rows::fastest_axis(int first, int64_t Offsets::* step) const {
  const auto faster = [step](const Axis& a, const Axis& b) { return a.step.*step < b.step.*step; };
  return int(std::min_element(m_axes.begin() + first, m_axes.begin() + m_count, faster) -
             m_axes.begin());
}

Offsets Rows::last() const {
  Offsets place = m_start;
  for (const Axis& axis : m_axes) {
    place.advance(axis.step, axis.extent - 1);
  }
  return place;
}

int64_t Rows::size() const {
  int64_t cells = 1;
  for (const Axis& axis : m_axes) {
    cells *= axis.extent;
  }
  return cells;
}

Rows Rows::along_source() const {
  Rows turned = *this;
  std::swap(turned.m_axes[0], turned.m_axes[fastest_axis(0, &Offsets::source)]);
  turned.sort_axes(1, &Offsets::cell);
  return turned;
}

Rows Rows::in_source_order() const {
  Rows sorted = *this;
  sorted.sort_axes(1, &Offsets::source);
  return sorted;
}

Rows Rows::consecutive_in_source() const {
  Rows widened = *this;
  if (m_axes[fastest_axis(0, &Offsets::source)].step.source != 1) {
    ++widened.m_count; // an unused axis has steps of 1
  }
  return widened.along_source();
}

Rows Rows::part(int index, int parts) const {
  // The slowest axis that divides evenly enough keeps the parts apart in memory.
  const auto rank = [parts](const Axis& axis) {
    return std::pair(axis.extent % parts == 0 ? 16 * int64_t(parts)
                                              : min<int64_t>(axis.extent, 16 * int64_t(parts)),
                     axis.step.cell);
  };
  Rows own = *this;
  Axis& cut = *std::max_element(&own.m_axes[0], &own.m_axes[0] + m_count,
                                [&](const Axis& a, const Axis& b) { return rank(a) < rank(b); });
  const auto start_of = [&](int i) {
    return cut.extent / parts * i + min<int64_t>(cut.extent % parts, i);
  };
  own.m_start.advance(cut.step, start_of(index));
  cut.extent = start_of(index + 1) - start_of(index);
  return own;
}

void check_box(const char* function, const ArrayShape& shape, const GlobalBox& box) {
  if (int(box.global_extents.size()) != shape.rank || int(box.origin.size()) != shape.rank) {
    fail(function, "the View has rank ", shape.rank, ", but the box has ",
         box.global_extents.size(), " global extents and an origin of ", box.origin.size());
  }
  int64_t cells = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    const int64_t extent = box.global_extents[axis];
    const int64_t origin = box.origin[axis];
    if (origin < 0 || origin > extent || shape.extents[axis] > extent - origin) {
      fail(function, "along index ", axis, ", ", shape.extents[axis], " cells from ", origin,
           " do not lie within the global extent of ", extent);
    }
    if (extent > 0 && cells > (int64_t(1) << 62) / extent) {
      fail(function, "the global array has more than 2^62 cells");
    }
    cells *= extent;
  }
}

std::string extents_text(const int64_t* extents, int rank) {
  std::string text;
  for (int i = 0; i < rank; ++i) {
    text.append(i > 0 ? "x" : "").append(std::to_string(extents[i]));
  }
  return rank > 0 ? text : "a scalar";
}

} // namespace blockwise::detail
