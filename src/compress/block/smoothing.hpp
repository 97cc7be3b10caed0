// Fills the gaps that special values leave in a block, so that the transform meets no cliff.
#pragma once

#include "compress/block/special_values.hpp"

namespace blockwise::detail {

/// Each NaN of a line takes the value before it, or the first value if there is none.
template <class T> BLOCKWISE_INLINE void extend_line(T* line, int step, int length) {
  constexpr int batch = 16; // loads that a GPU thread has in flight
  T held = T(NAN);
  int leading = 0;
  T first = held;
  for (int start = 0; start < length; start += batch) {
    T values[batch];
    BLOCKWISE_UNROLL
    for (int i = 0; i < batch; ++i) {
      values[i] = line[min(start + i, length - 1) * step];
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < batch; ++i) {
      if (start + i < length) {
        held = std::isnan(values[i]) ? held : values[i];
        leading += std::isnan(held) ? 1 : 0;
        first = std::isnan(first) ? held : first;
        line[(start + i) * step] = held;
      }
    }
  }
  for (int i = 0; i < leading && leading < length; ++i) {
    line[i * step] = first;
  }
}

/// The same for `Width` lines side by side, in a sweep each way. The first line of cells is `rows`.
template <int Width, class T> BLOCKWISE_INLINE void extend_lines(T* rows, int step, int length) {
  T held[Width];
  for (T& value : held) {
    value = T(NAN);
  }
  for (int turn = 0; turn < 2 * length; ++turn) {
    T* row = rows + (turn < length ? turn : 2 * length - 1 - turn) * step;
    for (int x = 0; x < Width; ++x) {
      row[x] = held[x] = std::isnan(row[x]) ? held[x] : row[x];
    }
  }
}

/// Collective. Each NaN of a dense tile takes a value from its line along y or z.
template <int Axis, class T, class Shape, class Team>
BLOCKWISE_INLINE void extend_along(Team& team, const BlockRef<T, Shape>& tile) {
  constexpr int outer = 3 - Axis;
  const int length = tile.extent[Axis];
  const int step = int(tile.stride[Axis]);
  team.barrier();
  for (int i = team.rank() / Shape::x; length > 1 && i < tile.extent[outer];
       i += max(1, Team::size / Shape::x)) {
    T* rows = tile.data + i * tile.stride[outer];
    if constexpr (Team::size == 1) {
      extend_lines<Shape::x>(rows, step, length);
    } else if (const int x = team.rank() % Shape::x; x < tile.extent[0]) {
      extend_line(rows + x, step, length);
    }
  }
}

/// Collective. The same along x, once a cell is NaN only if all at its x are.
template <class T, class Shape, class Team>
BLOCKWISE_INLINE void extend_along_x(Team& team, const BlockRef<T, Shape>& tile) {
  constexpr int across = min(Team::size, Shape::x);
  constexpr int batch = 8;
  constexpr int row_step = Team::size / across;
  T* values = tile.data;
  const int rows = tile.extent[2] * Shape::y;
  for (int x = team.rank() % across; x < Shape::x; x += across) {
    team.barrier();
    int from = x;
    while (x < tile.extent[0] && from >= 0 && std::isnan(values[from])) {
      --from;
    }
    for (int after = x; from < 0; ++after) {
      from = std::isnan(values[after]) ? from : after;
    }
    team.barrier();
    for (int first = team.rank() / across; from != x && first < rows; first += batch * row_step) {
      T taken[batch];
      BLOCKWISE_UNROLL
      for (int i = 0; i < batch; ++i) {
        taken[i] = values[(first + i * row_step) * Shape::x + from];
      }
      BLOCKWISE_UNROLL
      for (int i = 0; i < batch; ++i) {
        values[(first + i * row_step) * Shape::x + x] = taken[i];
      }
    }
  }
}

/// Collective. Copies a block that has ordinary values to `tile`, with each special value replaced
/// by an ordinary neighbour.
template <class T, class Shape, class Team>
BLOCKWISE_INLINE void smooth_over_specials(Team& team, const BlockRef<const T, Shape>& block,
                                           const Tolerance<T>& tolerance, T* tile) {
  const BlockRef<T, Shape> copy = block.in_tile(tile);
  const Tolerance<T> limits = tolerance; // which no store to the tile can change
  const Cell last = block.last_cell();
  for (int x = last.x + 1 + team.rank(); x < block.extent[0]; x += Team::size) {
    copy[{x, last.y, last.z}] = T(NAN); // the end of a run's last row
  }
  const auto put = [&](Cell cell, T value) {
    copy[cell] = limits.is_special(value) ? T(NAN) : value;
  };
  if constexpr (Team::size == 1) {
    block.for_each_cell(team, [&](Cell cell) { put(cell, block[cell]); });
  } else {
    const int strip = team.rank();
    read_rows(block, strip, block.window.in_strip(strip),
              [&](int row, T value) { put(cell_at<Shape>(strip, row), value); });
  }
  extend_along<2>(team, copy);
  if constexpr (Shape::y > 1) {
    extend_along<1>(team, copy);
  }
  extend_along_x(team, copy);
  team.barrier();
}

} // namespace blockwise::detail
