// A transform as the kernels see it: axes in memory order, cut into passes that fit a tile.
#pragma once

#include <blockwise/block_shape.hpp>
#include <blockwise/detail/backend/divisor.hpp>
#include <blockwise/detail/field_ref.hpp>
#include <blockwise/detail/wavelet/line.hpp>

#include <array>

namespace blockwise::detail {

/// Index 0 is x, the fastest axis. Both directions go along y, then x, then z, on every back end.
struct Pass {
  int64_t offset = 0;
  int64_t extent[3] = {1, 1, 1};
  int64_t stride[3] = {0, 0, 0};
  int edge[3] = {1, 1, 1}; ///< 1 along an axis that this pass leaves alone
  bool turned = false;     ///< the indices stand for y, z and x instead

  [[nodiscard]] int longest_edge() const { return max(edge[0], max(edge[1], edge[2])); }
  [[nodiscard]] bool is_square(int length) const {
    return edge[0] == length && edge[1] == length && edge[2] == 1;
  }
  [[nodiscard]] bool is_cube(int length) const {
    return edge[0] == length && edge[1] == length && edge[2] == length;
  }
};

class Passes {
public:
  void push(const Pass& pass) { m_passes[m_count++] = pass; }
  [[nodiscard]] const Pass* begin() const { return m_passes.data(); }
  [[nodiscard]] const Pass* end() const { return m_passes.data() + m_count; }

private:
  std::array<Pass, 3> m_passes;
  int m_count = 0;
};

/// The tiles that cover a pass. A tile holds whole blocks.
struct Tiling {
  int edge[3];
  uint32_t count[3];
  GridNumbering numbering;

  [[nodiscard]] BLOCKWISE_INLINE int64_t total() const {
    return int64_t(count[0]) * count[1] * count[2];
  }
};

/// One tile's place in the field.
struct TilePlace {
  int64_t offset;
  int extent[3];
};

BLOCKWISE_INLINE TilePlace place_of(const Pass& pass, const Tiling& tiling, uint32_t tile) {
  TilePlace place{pass.offset, {}};
  const GridIndex index = tiling.numbering(tile);
  BLOCKWISE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const auto first = int64_t(uint64_t(index.along[axis]) * uint32_t(tiling.edge[axis]));
    place.offset += first * pass.stride[axis];
    place.extent[axis] = int(min<int64_t>(tiling.edge[axis], pass.extent[axis] - first));
  }
  return place;
}

/// These check the shape, and give passes over separate parts of the data.
Passes field_passes(const char* function, const FieldRef<void>& field, const BlockShape& shape);
Passes batch_passes(const char* function, const FieldRef<void>& batch, const BlockShape& shape);

/// Splits a pass by axes until a block has at most `cells` cells. The passes run in this order.
Passes split_to_fit(const Pass& pass, int cells);

/// The part of a pass whose blocks are whole along x and y, and the strips beside that.
Pass whole_squares(Pass pass);
Passes cut_squares(const Pass& pass);

/// Rows of a few cells would leave most vector lanes idle, so such a pass is turned.
Pass turned_if_thin(const Pass& pass);

/// Grows a block into a tile of at most `cells` cells, first along x up to `width`.
Tiling choose_tiling(const Pass& pass, int width, int cells);

} // namespace blockwise::detail
