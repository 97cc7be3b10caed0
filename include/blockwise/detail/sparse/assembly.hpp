// The kernels that turn a stencil into the rows of a matrix.
#pragma once

#include <blockwise/detail/sparse/store.hpp>
#include <blockwise/neighbourhood.hpp>

namespace blockwise::detail::sparse {

struct Access {
  template <class Grid> static auto& store(const Grid& grid) { return grid.store(); }
  template <class Grid> static auto blocks(const Grid& grid) { return grid.blocks(); }
};

template <class Blocks> struct Couplings {
  using Step = typename Blocks::Index;
  static constexpr int dim = Blocks::Indexing::dim;

  Blocks blocks;
  const int* neighbours;
  Numbering number;
  Reach reach;

  /// Calls `visit(neighbourhood, step, other cell)` for each active cell within reach, this one
  /// too.
  template <class Visit> BLOCKWISE_INLINE void of(int64_t cell, const Visit& visit) const {
    const auto slot = int(cell >> Blocks::Indexing::block_bits);
    uint32_t reads = 0;
    const Place<Blocks> place{blocks, neighbours, slot,
                              Place<Blocks>::within_block(int(cell & (Blocks::block_size - 1)))};
    const SparseNeighbourhood<Blocks> around(place, {reads, cell});
    for_each_row(dim, reach, [&](int dy, int dz, bool spreads) {
      const int radius = spreads ? reach.radius : 0;
      for (int dx = -radius; dx <= radius; ++dx) {
        const int along[3] = {dx, dy, dz};
        Step step{};
        BLOCKWISE_ALWAYS_UNROLL
        for (int axis = 0; axis < dim; ++axis) {
          step[axis] = along[axis];
        }
        const int64_t other = place.cell_at({dx, dy, dz});
        if (is_active(blocks.masks, other)) {
          visit(around, step, other);
        }
      }
    });
  }
};

template <class Blocks, class RowMap> struct CountEntries {
  Couplings<Blocks> couplings;
  RowMap row_map;

  BLOCKWISE_INLINE void operator()(int64_t cell, int64_t row) const {
    int count = 0;
    couplings.of(cell,
                 [&](const auto& /*around*/, const auto& /*step*/, int64_t /*other*/) { ++count; });
    row_map(row + 1) = count;
  }
};

template <class RowMap> struct SumEntries {
  RowMap row_map;

  BLOCKWISE_INLINE void operator()(int64_t row, int64_t& sum, bool is_final) const {
    sum += int64_t(row_map(row + 1));
    if (is_final) {
      row_map(row + 1) = sum;
    }
  }
};

template <class Blocks, class RowMap, class Indices, class Values, class Coefficient>
struct FillEntries {
  Couplings<Blocks> couplings;
  RowMap row_map;
  Indices columns;
  Values values;
  Coefficient coefficient;

  /// Within a block the columns arrive in order, so that an insertion sort has little to do.
  BLOCKWISE_INLINE void operator()(int64_t cell, int64_t row) const {
    const auto first = int64_t(row_map(row));
    int64_t end = first;
    couplings.of(cell, [&](const auto& around, const auto& step, int64_t other) {
      const int64_t column = couplings.number(other);
      int64_t place = end++;
      for (; place > first && int64_t(columns(place - 1)) > column; --place) {
        columns(place) = columns(place - 1);
        values(place) = values(place - 1);
      }
      columns(place) = column;
      values(place) = coefficient(around, step);
    });
  }
};

} // namespace blockwise::detail::sparse
