// A block's cells in the field, and how a team shares them out.
#pragma once

#include "compress/format/box.hpp"

namespace blockwise::detail {

struct Interval {
  int begin;
  int end;
};

/// The calling thread's share of `Count` items; shares follow one another in rank order.
template <int Count, class Team> BLOCKWISE_INLINE Interval share(const Team& team) {
  static_assert(Count % Team::size == 0);
  const int begin = team.rank() * (Count / Team::size);
  return {begin, begin + Count / Team::size};
}

template <class Team> BLOCKWISE_INLINE Interval share(const Team& team, int count) {
  const int each = int(ceil_div(unsigned(count), Team::size));
  const int begin = min(team.rank() * each, count);
  return {begin, min(begin + each, count)};
}

struct Cell {
  int x;
  int y;
  int z;
};

/// Lists of cells number them strip by strip: position = 64 * strip + row within the strip.
template <class Shape> BLOCKWISE_INLINE Cell cell_at(int strip, int row_in_strip) {
  const unsigned row = unsigned(strip) / Shape::x * 64 + row_in_strip;
  return {int(unsigned(strip) % Shape::x), int(row % Shape::y), int(row / Shape::y)};
}

/// Some cells of a tile: a box, of which a run may leave out the start and the end.
template <class Shape> struct CellSet {
  Interval along[3];
  Interval folded; ///< limits on z * X + x

  [[nodiscard]] BLOCKWISE_INLINE bool is_whole_tile() const {
    return along[0].begin + along[1].begin + along[2].begin + folded.begin == 0 &&
           along[0].end + along[1].end + along[2].end == Shape::x + Shape::y + Shape::z &&
           folded.end == Shape::x * Shape::z;
  }

  /// The x that the set has in a row.
  [[nodiscard]] BLOCKWISE_INLINE Interval in_row(int y, int z) const {
    if (y < along[1].begin || y >= along[1].end || z < along[2].begin || z >= along[2].end) {
      return {0, 0};
    }
    return {max(along[0].begin, folded.begin - z * Shape::x),
            min(along[0].end, folded.end - z * Shape::x)};
  }

  [[nodiscard]] BLOCKWISE_INLINE bool contains(Cell cell) const {
    const Interval row = in_row(cell.y, cell.z);
    return cell.x >= row.begin && cell.x < row.end;
  }

  /// A bit for each row of a strip.
  [[nodiscard]] BLOCKWISE_INLINE uint64_t in_strip(int strip) const {
    const Cell top = cell_at<Shape>(strip, 0);
    if (top.x < along[0].begin || top.x >= along[0].end) {
      return 0;
    }
    const auto rows_below = [&](int z) {
      const int rows = clamp((z - top.z) * Shape::y, 0, 64);
      return rows == 64 ? ~uint64_t(0) : low_bits<uint64_t>(rows);
    };
    const int first_z = max(along[2].begin, ceil_div(folded.begin - top.x, Shape::x));
    const int end_z = min(along[2].end, ceil_div(folded.end - top.x, Shape::x));
    const uint64_t in_plane =
        low_bits<uint64_t>(along[1].end) & ~low_bits<uint64_t>(along[1].begin);
    constexpr uint64_t every_plane = ~uint64_t(0) / low_bits<uint64_t>(Shape::y);
    return in_plane * every_plane & rows_below(end_z) & ~rows_below(first_z);
  }
};

/// Where the cells of a box lie in memory. Only the window, from `begin` to `end`, need exist.
template <class T> struct BoxMemory {
  T* data;
  int64_t offset; ///< of the box's first cell
  int64_t stride[3];
  int64_t begin[3];
  int64_t end[3];
};

template <class T, class Shape> struct BlockRef {
  T* data;
  int64_t offset;
  int64_t stride[3];
  int extent[3]; ///< the lengths of the lines that are transformed
  int cells;
  CellSet<Shape> window; ///< the cells that exist in memory; in the encoder, all
  bool whole;            ///< the window is the whole tile

  BLOCKWISE_INLINE T& operator[](Cell cell) const {
    return data[offset + cell.x * stride[0] + cell.y * stride[1] + cell.z * stride[2]];
  }

  /// The cell's place among the block's cells, in the order z, y, x.
  [[nodiscard]] BLOCKWISE_INLINE int order_of(Cell cell) const {
    return (cell.z * extent[1] + cell.y) * extent[0] + cell.x;
  }

  /// Its value stands in for the cells that a tile has and the block lacks.
  [[nodiscard]] BLOCKWISE_INLINE Cell last_cell() const {
    return {cells - 1 - order_of({0, extent[1] - 1, extent[2] - 1}), extent[1] - 1, extent[2] - 1};
  }

  /// The same block in a dense tile.
  template <class U> [[nodiscard]] BLOCKWISE_INLINE BlockRef<U, Shape> in_tile(U* tile) const {
    return {
        tile,   0,    {1, Shape::x, Shape::x * Shape::y}, {extent[0], extent[1], extent[2]}, cells,
        window, whole};
  }

  /// Calls `visit(cell)` once for each cell of the window. Neighbouring threads get neighbouring x.
  template <class Team, class Visit>
  BLOCKWISE_INLINE void for_each_cell(const Team& team, Visit visit) const {
    constexpr int across = min(Team::size, Shape::x);
    for (int row = team.rank() / across; row < extent[2] * Shape::y; row += Team::size / across) {
      const int y = row % Shape::y;
      const int z = row / Shape::y;
      const Interval xs = window.in_row(y, z);
      if constexpr (across == Shape::x) {
        const int x = team.rank() % across;
        if (x >= xs.begin && x < xs.end) {
          visit(Cell{x, y, z});
        }
      } else {
        static_assert(across == 1);
        for (int x = xs.begin; x < xs.end; ++x) {
          visit(Cell{x, y, z});
        }
      }
    }
  }
};

template <class Shape, class T>
BLOCKWISE_INLINE BlockRef<T, Shape> block_ref(const Box& box, const BoxMemory<T>& memory,
                                              const GridIndex& index) {
  BlockRef<T, Shape> block{memory.data, memory.offset, {}, {}, 1, {{}, {0, Shape::x * Shape::z}},
                           false};
  BLOCKWISE_UNROLL
  for (int i = 0; i < 3; ++i) {
    const auto first = int64_t(uint64_t(index.along[i]) * uint32_t(box.edge[i]));
    block.offset += first * memory.stride[i];
    block.stride[i] = memory.stride[i];
    block.extent[i] = int(min<int64_t>(box.edge[i], box.extent[i] - first));
    block.cells *= block.extent[i];
    block.window.along[i] = {int(max<int64_t>(memory.begin[i] - first, 0)),
                             int(min<int64_t>(memory.end[i] - first, block.extent[i]))};
  }
  if (Shape::y == 1 && box.form == BlockForm::run) {
    block.stride[2] = Shape::x * memory.stride[0];
    block.extent[0] = min(block.cells, Shape::x);
    block.extent[2] = ceil_div(block.cells, Shape::x);
    block.window = {{{0, block.extent[0]}, {0, 1}, {0, block.extent[2]}}, block.window.along[0]};
  }
  block.whole = block.window.is_whole_tile();
  return block;
}

} // namespace blockwise::detail
