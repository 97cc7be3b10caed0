// Geometry on the masks of a grid, a stretch of cells along x at a time.
#pragma once

#include <blockwise/detail/sparse/blocks.hpp>

namespace blockwise::detail::sparse {

/// Short enough that three fit in a word, and within one row of a block.
BLOCKWISE_INLINE int stretch_of(Lattice lattice) { return min(lattice.edge(), 16); }

BLOCKWISE_INLINE uint32_t stretch_at(Lattice lattice, const uint32_t* masks, int64_t cell) {
  return masks[cell >> 5] >> (cell & 31) & low_bits(stretch_of(lattice));
}

/// The step to neighbour `direction` of a block, along one axis.
BLOCKWISE_INLINE int step_along(Lattice lattice, int axis, int direction) {
  return axis < lattice.dim ? direction / (axis == 0 ? 1 : axis == 1 ? 3 : 9) % 3 - 1 : 0;
}

BLOCKWISE_INLINE Address neighbour_of(Lattice lattice, uint64_t key, int direction) {
  Point corner = lattice.cell_at(key, 0);
  BLOCKWISE_ALWAYS_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    corner.at[axis] += step_along(lattice, axis, direction) * lattice.edge();
  }
  return lattice.address_of(corner);
}

/// The smallest box around the active cells of a block, counted from its corner.
BLOCKWISE_INLINE CellBox<3> extent_of(Lattice lattice, const uint32_t* masks, int64_t slot) {
  CellBox<3> box{{lattice.edge(), lattice.edge(), lattice.edge()}, {}};
  for (int offset = 0; offset < lattice.block_size(); offset += stretch_of(lattice)) {
    const uint32_t bits = stretch_at(lattice, masks, slot * lattice.block_size() + offset);
    if (bits != 0) {
      BLOCKWISE_ALWAYS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const int along = lattice.along(axis, offset);
        box.lower[axis] = min(box.lower[axis], along + (axis == 0 ? trailing_zeros(bits) : 0));
        box.upper[axis] = max(box.upper[axis], along + (axis == 0 ? bit_width(bits) : 1));
      }
    }
  }
  return box;
}

/// Which cells of a mask word have an active cell within reach, or with `Absent` an absent one.
template <bool Absent> struct WithinReach {
  Lattice lattice;
  const uint32_t* masks;
  const int* neighbours;
  Reach reach;

  BLOCKWISE_INLINE uint32_t operator()(int64_t word) const {
    const int64_t slot = word >> (lattice.block_bits - 5);
    const int* around =
        neighbours + slot * lattice.neighbour_count() + lattice.neighbour_count() / 2;
    const int stretch = stretch_of(lattice);
    uint32_t found = 0;
    for (int bit = 0; bit < 32; bit += stretch) {
      const auto offset = int((word * 32 + bit) & (lattice.block_size() - 1));
      const int x = lattice.along(0, offset);
      uint32_t row = 0;    // of the cells that reach along x
      uint32_t column = 0; // of those that do not
      uint64_t sides = 0;
      for_each_row(lattice.dim, reach, [&](int dy, int dz, bool spreads) {
        const int y = lattice.along(1, offset) + dy;
        const int z = lattice.along(2, offset) + dz;
        (spreads ? row : column) |= bits_at(around, x, y, z);
        if (spreads) {
          sides |= bits_at(around, x - stretch, y, z) | uint64_t(bits_at(around, x + stretch, y, z))
                                                            << (2 * stretch);
        }
      });
      const uint64_t wide = sides | uint64_t(row) << stretch;
      for (int dx = -reach.radius; dx <= reach.radius; ++dx) {
        column |= uint32_t(wide >> (stretch + dx));
      }
      found |= (column & low_bits(stretch)) << bit;
    }
    return found;
  }

private:
  [[nodiscard]] BLOCKWISE_INLINE uint32_t bits_at(const int* around, int x, int y, int z) const {
    const int bits = lattice.edge_bits;
    const int last = lattice.edge() - 1;
    const int64_t slot = around[(x >> bits) + 3 * (y >> bits) + 9 * (z >> bits)];
    const int offset = (x & last) | (y & last) << bits | (z & last) << (2 * bits);
    const uint32_t active = stretch_at(lattice, masks, slot * lattice.block_size() + offset);
    return Absent ? active ^ low_bits(stretch_of(lattice)) : active;
  }
};

/// Which cells of a mask word lie in a region.
struct WithinRegion {
  Lattice lattice;
  const uint64_t* keys;
  Region region;

  BLOCKWISE_INLINE uint32_t operator()(int64_t word) const {
    const uint64_t key = keys[word >> (lattice.block_bits - 5)];
    const int64_t stretch = stretch_of(lattice);
    uint32_t found = 0;
    for (int bit = 0; bit < 32; bit += int(stretch)) {
      const Point first = lattice.cell_at(key, int((word * 32 + bit) & (lattice.block_size() - 1)));
      bool inside = true;
      BLOCKWISE_ALWAYS_UNROLL
      for (int axis = 1; axis < 3; ++axis) {
        inside &= axis >= lattice.dim || (first.at[axis] >= region.lower.at[axis] &&
                                          first.at[axis] < region.upper.at[axis]);
      }
      const auto from = int(clamp<int64_t>(region.lower.at[0] - first.at[0], 0, stretch));
      const auto to = int(clamp<int64_t>(region.upper.at[0] - first.at[0], 0, stretch));
      found |= inside ? (low_bits(to) & ~low_bits(from)) << bit : 0;
    }
    return found;
  }
};

} // namespace blockwise::detail::sparse
