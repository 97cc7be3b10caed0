#pragma once

#include <array>

namespace blockwise {

/// The edges of a block, one for each index of the View: powers of two from 8 to 256.
struct BlockShape {
  constexpr explicit BlockShape(int edge0) : edges{edge0, 1, 1}, rank(1) {}
  constexpr BlockShape(int edge0, int edge1) : edges{edge0, edge1, 1}, rank(2) {}
  constexpr BlockShape(int edge0, int edge1, int edge2) : edges{edge0, edge1, edge2}, rank(3) {}

  std::array<int, 3> edges;
  int rank;
};

} // namespace blockwise
