/// Places and regions in a sparse grid.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise {

/// A cell, or the step from one cell to another: `{x, y, z}`.
template <int Dim> struct Coord {
  int at[Dim];

  BLOCKWISE_INLINE constexpr int& operator[](int axis) { return at[axis]; }
  BLOCKWISE_INLINE constexpr int operator[](int axis) const { return at[axis]; }

  BLOCKWISE_INLINE friend constexpr Coord operator+(Coord a, const Coord& b) {
    for (int axis = 0; axis < Dim; ++axis) {
      a[axis] += b[axis];
    }
    return a;
  }
  BLOCKWISE_INLINE friend constexpr Coord operator-(Coord a, const Coord& b) {
    for (int axis = 0; axis < Dim; ++axis) {
      a[axis] -= b[axis];
    }
    return a;
  }
  BLOCKWISE_INLINE friend constexpr bool operator==(const Coord& a, const Coord& b) {
    bool same = true;
    for (int axis = 0; axis < Dim; ++axis) {
      same = same && a[axis] == b[axis];
    }
    return same;
  }
};

/// The cells from `lower` to before `upper` along each axis.
template <int Dim> struct CellBox {
  Coord<Dim> lower;
  Coord<Dim> upper;
};

/// The neighbours that count for a cell.
struct Reach {
  int radius;
  bool has_corners;

  /// Those along the axes: 6 in three dimensions at radius 1.
  BLOCKWISE_INLINE static constexpr Reach star(int radius = 1) { return {radius, false}; }
  /// All that lie within `radius` along each axis: 26 in three dimensions at radius 1.
  BLOCKWISE_INLINE static constexpr Reach box(int radius = 1) { return {radius, true}; }
};

} // namespace blockwise
