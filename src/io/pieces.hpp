// Dense boxes, and the cutting of an array into boxes of a bounded size.
#pragma once

#include <blockwise/array_file.hpp>
#include <blockwise/detail/array_ref.hpp>
#include <blockwise/detail/backend/bits.hpp>

#include <algorithm>
#include <functional>

namespace blockwise::detail {

inline int axis_from_fastest(int i, int rank, Order order) {
  return order == Order::fortran ? i : rank - 1 - i;
}

inline ArrayShape dense_shape(ArrayShape shape, Order order) {
  int64_t stride = 1;
  for (int i = 0; i < shape.rank; ++i) {
    const int axis = axis_from_fastest(i, shape.rank, order);
    shape.strides[axis] = stride;
    stride = int64_t(uint64_t(stride) * shape.extents[axis]); // an empty array may overflow
  }
  return shape;
}

/// Of rank 8 at most.
inline ArrayShape dense_shape(const ArrayInfo& info) {
  ArrayShape shape{int(info.extents.size())};
  std::ranges::copy(info.extents, shape.extents.begin());
  return dense_shape(shape, info.order);
}

inline int64_t offset_of(const ArrayShape& shape, const PerAxis& index) {
  int64_t offset = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    offset += index[axis] * shape.strides[axis];
  }
  return offset;
}

inline PerAxis shifted(PerAxis a, const PerAxis& b) {
  std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::plus<>());
  return a;
}

/// The box of `array` that starts at `origin` and has the extents of `box`.
template <class Void>
TypedArray<Void> box_of(TypedArray<Void> array, const PerAxis& origin, const ArrayShape& box) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  array.data =
      static_cast<Byte*>(array.data) + offset_of(array.shape, origin) * bytes_of(array.type);
  array.shape.extents = box.extents;
  return array;
}

struct Piece {
  PerAxis origin;
  ArrayShape shape; ///< dense
};

class Pieces {
public:
  /// Cuts the slowest axes first, and each at multiples of its `grain`, until a piece has at most
  /// `most_cells` or is one grain.
  Pieces(const ArrayShape& whole, Order order, int64_t most_cells, const PerAxis& grain)
      : m_whole(dense_shape(whole, order)), m_largest(m_whole), m_order(order) {
    m_count = m_whole.span() > 0 ? 1 : 0;
    for (int i = whole.rank - 1; i >= 0 && m_count > 0 && m_largest.span() > most_cells; --i) {
      const int axis = axis_from_fastest(i, whole.rank, order);
      int64_t& extent = m_largest.extents[axis];
      const int64_t grains = most_cells / (m_largest.span() / extent) / grain[axis];
      extent = min(extent, max<int64_t>(grains, 1) * grain[axis]);
      m_largest = dense_shape(m_largest, order);
      m_count *= ceil_div(whole.extents[axis], extent);
    }
  }

  [[nodiscard]] int64_t count() const { return m_count; }
  [[nodiscard]] const ArrayShape& largest() const { return m_largest; }

  /// Pieces are numbered in the order of the array.
  [[nodiscard]] Piece operator[](int64_t number) const {
    Piece piece{{}, m_largest};
    for (int i = 0; i < m_whole.rank; ++i) {
      const int axis = axis_from_fastest(i, m_whole.rank, m_order);
      int64_t& extent = piece.shape.extents[axis];
      const int64_t along = ceil_div(m_whole.extents[axis], extent);
      piece.origin[axis] = number % along * extent;
      extent = min(extent, m_whole.extents[axis] - piece.origin[axis]);
      number /= along;
    }
    piece.shape = dense_shape(piece.shape, m_order);
    return piece;
  }

private:
  ArrayShape m_whole;
  ArrayShape m_largest;
  Order m_order;
  int64_t m_count;
};

} // namespace blockwise::detail
