// Which rank owns which cells of a distributed grid, and which of them its neighbours see.
#pragma once

#include <blockwise/detail/mpi/communicator.hpp>
#include <blockwise/detail/sparse/lattice.hpp>

#include <vector>

namespace blockwise::detail::sparse {

// A region here runs from 0 to 1 along the axes that the grid lacks.

BLOCKWISE_INLINE bool holds(const Region& region, const Point& cell) {
  bool inside = true;
  BLOCKWISE_ALWAYS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    inside &= cell.at[axis] >= region.lower.at[axis] && cell.at[axis] < region.upper.at[axis];
  }
  return inside;
}

BLOCKWISE_INLINE bool overlap(const Region& a, const Region& b) {
  bool shared = true;
  BLOCKWISE_ALWAYS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    shared &= max(a.lower.at[axis], b.lower.at[axis]) < min(a.upper.at[axis], b.upper.at[axis]);
  }
  return shared;
}

inline constexpr int nobody = -1;

struct OwnedBox {
  Region region;
  int rank;
};

/// The smallest box around those of all ranks.
struct Domain {
  Region region;
  bool periodic[3];

  [[nodiscard]] BLOCKWISE_INLINE Point wrapped(Point cell) const {
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t period = region.upper.at[axis] - region.lower.at[axis];
      const int64_t along = cell.at[axis] - region.lower.at[axis];
      if (periodic[axis] && (along < 0 || along >= period)) {
        cell.at[axis] = region.lower.at[axis] + (along % period + period) % period;
      }
    }
    return cell;
  }
};

BLOCKWISE_INLINE int owner_among(const OwnedBox* boxes, int count, const Point& cell) {
  for (int i = 0; i < count; ++i) {
    if (holds(boxes[i].region, cell)) {
      return boxes[i].rank;
    }
  }
  return nobody;
}

/// A part of this rank's box that lies in a halo, where it appears moved by `shift`.
struct Link {
  Region region;
  Point shift;
};

/// A rank whose halo has a part of this rank's box, and the other way round. With periodic axes it
/// may be this rank.
struct Neighbour {
  int rank;
  int first_link;
  int end_link;
};

struct Partition {
  /// Collective. Checks the boxes of all ranks, and that they agree on the rest.
  Partition(const Communicator& communicator, Lattice blocks, const Region& box, Reach halo,
            const bool* periodic);

  [[nodiscard]] int owner_of(const Point& cell) const {
    return owner_among(boxes.data(), int(boxes.size()), domain.wrapped(cell));
  }
  /// Throws unless the halo has all cells within reach of the box.
  void check_covers(const char* function, Reach wanted) const;

  Lattice lattice;
  Reach reach;
  Region own;
  Domain domain{};
  std::vector<OwnedBox> boxes; ///< those with cells, the nearest first
  std::vector<Neighbour> neighbours;
  std::vector<Link> links;
};

/// One of `count` boxes of whole blocks that fill the region, as alike and as compact as may be.
Region even_part(Lattice lattice, const Region& whole, int index, int count);

/// As in "(0, 8)" and "(0, 8) to (16, 24)".
std::string text_of(const Point& cell, int dim);
std::string text_of(const Region& region, int dim);

} // namespace blockwise::detail::sparse
