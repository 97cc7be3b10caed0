// An array of rank above 3 is compressed as a stack of 3-D fields.
#pragma once

#include "compress/format/box.hpp"
#include "io/pieces.hpp"

#include <blockwise/detail/field_ref.hpp>

namespace blockwise::detail {

/// The axes along which an array is compressed, in rising order: all of them up to rank 3. Beyond
/// it, the three fastest of those that are long enough to be space and not components.
inline std::vector<int> coded_axes(const std::vector<int64_t>& extents, Order order) {
  constexpr int64_t long_enough = 16;
  const auto rank = int(extents.size());
  std::vector<int> axes(rank);
  for (int i = 0; i < rank; ++i) {
    axes[i] = axis_from_fastest(i, rank, order);
  }
  std::ranges::stable_sort(axes, [&](int a, int b) {
    return std::min(extents[a], long_enough) > std::min(extents[b], long_enough);
  });
  axes.resize(std::min(rank, 3));
  std::ranges::sort(axes);
  return axes;
}

/// What the slabs of an array are a multiple of, so that they cut no block.
inline PerAxis block_grain(const std::vector<int64_t>& extents, Order order) {
  const std::vector<int> axes = coded_axes(extents, order);
  const auto spread = std::ranges::count_if(axes, [&](int axis) { return extents[axis] > 1; });
  PerAxis grain;
  grain.fill(1);
  for (const int axis : axes) {
    grain[axis] = spread == 3   ? CubeShape<float>::z
                  : spread == 2 ? SheetShape::z
                                : SheetShape::cells;
  }
  return grain;
}

/// Calls `visit(origin, field)` for each field along `axes` that the array is a stack of.
template <class T, class Visit>
void for_each_field(const ArrayRef<T>& array, const std::vector<int>& axes, const Visit& visit) {
  const ArrayShape& shape = array.shape;
  FieldRef<T> field{nullptr, int(axes.size())};
  PerAxis grain;
  grain.fill(1);
  for (int i = 0; i < field.rank; ++i) {
    grain[axes[i]] = field.extents[i] = shape.extents[axes[i]];
    field.strides[i] = shape.strides[axes[i]];
  }
  const Pieces fields(shape, Order::c, 0, grain);
  for (int64_t number = 0; number < fields.count(); ++number) {
    const PerAxis origin = fields[number].origin;
    field.data = array.data + offset_of(shape, origin);
    visit(origin, field);
  }
}

} // namespace blockwise::detail
