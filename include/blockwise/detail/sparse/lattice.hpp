// How cell indices and coordinates become the key of a block and an offset within it.
#pragma once

#include <blockwise/coord.hpp>

namespace blockwise::detail::sparse {

inline constexpr int least_block_bits = 6;
inline constexpr int most_block_bits = 12;
inline constexpr int64_t most_blocks = (int64_t(1) << 30) - 2;

struct Address {
  uint64_t key;
  int offset;
  bool valid; ///< false for a cell outside the range of the coordinates
};

/// A cell or block in any number of dimensions, wide enough that no step overflows.
struct Point {
  int64_t at[3];
};

struct Region {
  Point lower;
  Point upper;
};

/// The blocks of a grid. Cells are numbered with x fastest. A map without coordinates has `dim` 0.
struct Lattice {
  int dim = 0;
  int block_bits = 0;
  int edge_bits = dim > 0 ? block_bits / dim : 0;

  [[nodiscard]] BLOCKWISE_INLINE constexpr int block_size() const { return 1 << block_bits; }
  [[nodiscard]] BLOCKWISE_INLINE constexpr int mask_words() const { return block_size() / 32; }
  [[nodiscard]] BLOCKWISE_INLINE constexpr int edge() const { return 1 << edge_bits; }

  /// A block itself and those that touch it.
  [[nodiscard]] BLOCKWISE_INLINE constexpr int neighbour_count() const {
    return dim == 3 ? 27 : dim == 2 ? 9 : 3;
  }

  /// Coordinates run from minus this to before it.
  [[nodiscard]] BLOCKWISE_INLINE constexpr int64_t limit() const {
    return int64_t(1) << (dim == 3 ? key_bits() - 1 + edge_bits : 31);
  }

  [[nodiscard]] BLOCKWISE_INLINE Address address_of(const Point& cell) const {
    Address address{0, 0, true};
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dim) {
        // With sign and magnitude, few bits vary near the origin, and a flush sorts by those alone.
        const int64_t block = cell.at[axis] >> edge_bits;
        const uint64_t field = block < 0 ? uint64_t(~block) | sign_bit() : uint64_t(block);
        address.key |= field << (axis * key_bits());
        address.offset |= int(cell.at[axis] & (edge() - 1)) << (axis * edge_bits);
        address.valid &= uint64_t(cell.at[axis] + limit()) < uint64_t(2 * limit());
      }
    }
    return address;
  }

  /// A block's coordinates, in blocks. Without coordinates, x is its key.
  [[nodiscard]] BLOCKWISE_INLINE Point block_at(uint64_t key) const {
    Point block{{int64_t(key)}};
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (axis < dim) {
        const uint64_t field = key >> (axis * key_bits());
        const auto magnitude = int64_t(field & (sign_bit() - 1));
        block.at[axis] = (field & sign_bit()) != 0 ? ~magnitude : magnitude;
      }
    }
    return block;
  }

  [[nodiscard]] BLOCKWISE_INLINE Point cell_at(uint64_t key, int offset) const {
    Point cell = block_at(key);
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      cell.at[axis] = axis < dim ? cell.at[axis] * edge() + along(axis, offset) : 0;
    }
    return cell;
  }

  /// A cell's coordinate within its block.
  [[nodiscard]] BLOCKWISE_INLINE constexpr int along(int axis, int offset) const {
    return offset >> (axis * edge_bits) & (edge() - 1);
  }

private:
  [[nodiscard]] BLOCKWISE_INLINE constexpr int key_bits() const { return dim == 3 ? 21 : 32; }
  [[nodiscard]] BLOCKWISE_INLINE constexpr uint64_t sign_bit() const {
    return uint64_t(1) << (key_bits() - 1);
  }
};

template <int Dim>
BLOCKWISE_INLINE Point point_of(const Coord<Dim>& cell, const Point& origin = {}) {
  Point point = origin;
  BLOCKWISE_ALWAYS_UNROLL
  for (int axis = 0; axis < Dim; ++axis) {
    point.at[axis] += cell[axis];
  }
  return point;
}

/// Calls `visit(dy, dz, spreads)` for each row along x that has cells within reach: all of those
/// within the radius if it `spreads`, and else just one.
template <class Visit>
BLOCKWISE_INLINE void for_each_row(int dim, Reach reach, const Visit& visit) {
  const int along_z = dim > 2 ? reach.radius : 0;
  for (int dz = -along_z; dz <= along_z; ++dz) {
    const int along_y = dim > 1 && (dz == 0 || reach.has_corners) ? reach.radius : 0;
    for (int dy = -along_y; dy <= along_y; ++dy) {
      visit(dy, dz, (dy | dz) == 0 || reach.has_corners);
    }
  }
}

constexpr int default_edge(int dim) { return dim == 3 ? 8 : dim == 2 ? 16 : 256; }

constexpr int exponent_of(int power) { return power > 1 ? 1 + exponent_of(power / 2) : 0; }

template <int BlockSize> struct FlatIndexing {
  using Index = uint64_t;
  static constexpr int dim = 0;
  static constexpr int block_size = BlockSize;
  static constexpr int block_bits = exponent_of(BlockSize);

  BLOCKWISE_INLINE static constexpr Lattice lattice() { return {dim, block_bits}; }
  BLOCKWISE_INLINE static Address address_of(Index cell) {
    return {cell / BlockSize, int(cell % BlockSize), true};
  }
  BLOCKWISE_INLINE static Point block_of(Index cell) { return {{int64_t(cell / BlockSize)}}; }
  BLOCKWISE_INLINE static Index index_at(uint64_t key, int offset) {
    return key * BlockSize + offset;
  }
};

template <int Dim, int Edge> struct GridIndexing {
  static_assert(Dim >= 1 && Dim <= 3, "A sparse grid has 1, 2 or 3 dimensions.");

  using Index = Coord<Dim>;
  static constexpr int dim = Dim;
  static constexpr int block_size = Edge * (Dim > 1 ? Edge : 1) * (Dim > 2 ? Edge : 1);
  static constexpr int block_bits = exponent_of(block_size);

  BLOCKWISE_INLINE static constexpr Lattice lattice() { return {dim, block_bits}; }
  BLOCKWISE_INLINE static Address address_of(const Index& cell) {
    return lattice().address_of(point_of(cell));
  }
  BLOCKWISE_INLINE static Point block_of(const Index& cell) {
    constexpr int bits = lattice().edge_bits;
    const Point point = point_of(cell);
    return {{point.at[0] >> bits, point.at[1] >> bits, point.at[2] >> bits}};
  }
  BLOCKWISE_INLINE static Index index_at(uint64_t key, int offset) {
    const Point point = lattice().cell_at(key, offset);
    Index cell{};
    BLOCKWISE_ALWAYS_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      cell[axis] = int(point.at[axis]);
    }
    return cell;
  }
};

} // namespace blockwise::detail::sparse
