#include "wavelet/pass.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <limits>

namespace blockwise::detail {
namespace {

void check_edges(const char* function, const BlockShape& shape) {
  for (int axis = 0; axis < shape.rank; ++axis) {
    const int edge = shape.edges[axis];
    if (edge < shortest_block_edge || edge > longest_line || count_ones(edge) != 1) {
      fail(function, "a block edge must be a power of two from 8 to 256, not ", edge);
    }
  }
}

/// Folds a single line of blocks into rows, so that lanes can work on several blocks at once.
Passes fold_line(const Pass& line) {
  const int64_t rows = line.extent[0] / line.edge[0];
  const int64_t folded = rows * line.edge[0];
  Passes passes;
  if (rows > 0) {
    passes.push({0,
                 {line.edge[0], rows, 1},
                 {line.stride[0], line.stride[0] * line.edge[0], 0},
                 {line.edge[0], 1, 1}});
  }
  if (folded < line.extent[0]) {
    Pass tail = line;
    tail.offset = folded * line.stride[0];
    tail.extent[0] -= folded;
    passes.push(tail);
  }
  return passes;
}

Pass along(Pass pass, bool x, bool y, bool z) {
  pass.edge[0] = x ? pass.edge[0] : 1;
  pass.edge[1] = y ? pass.edge[1] : 1;
  pass.edge[2] = z ? pass.edge[2] : 1;
  if (z && !y) { // the kernels lift y on the way in, and need z only as a third axis
    std::swap(pass.extent[1], pass.extent[2]);
    std::swap(pass.stride[1], pass.stride[2]);
    std::swap(pass.edge[1], pass.edge[2]);
  }
  return pass;
}

bool fits(const Pass& pass, int cells) {
  return pass.edge[0] * pass.edge[1] * pass.edge[2] <= cells;
}

} // namespace

Passes field_passes(const char* function, const FieldRef<void>& field, const BlockShape& shape) {
  if (shape.rank != field.rank) {
    fail(function, "the block shape has ", shape.rank, " edges, but the field has rank ",
         field.rank);
  }
  check_edges(function, shape);
  Passes passes;
  if (field.size() <= 1) {
    return passes;
  }
  Pass pass;
  const auto order = field.memory_order();
  for (int i = 0; i < 3 && field.extents[order[i]] > 1; ++i) {
    pass.extent[i] = field.extents[order[i]];
    pass.stride[i] = field.strides[order[i]];
    pass.edge[i] = shape.edges[order[i]];
    while (pass.edge[i] > shortest_block_edge && pass.edge[i] / 2 >= pass.extent[i]) {
      pass.edge[i] /= 2;
    }
  }
  if (pass.extent[1] == 1) {
    return fold_line(pass);
  }
  passes.push(pass);
  return passes;
}

Passes batch_passes(const char* function, const FieldRef<void>& batch, const BlockShape& shape) {
  check_edges(function, shape);
  const int64_t cells = int64_t(shape.edges[0]) * shape.edges[1] * shape.edges[2];
  if (batch.size() % cells != 0) {
    fail(function, batch.size(), " values are not a whole number of blocks of ", cells);
  }
  FieldRef<void> stacked{batch.data, shape.rank};
  int64_t stride = batch.strides[0];
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    stacked.extents[axis] = shape.edges[axis];
    stacked.strides[axis] = stride;
    stride *= shape.edges[axis];
  }
  stacked.extents[0] *= batch.size() / cells;
  return field_passes(function, stacked, shape);
}

Passes split_to_fit(const Pass& pass, int cells) {
  Passes passes;
  if (fits(pass, cells)) {
    passes.push(pass);
    return passes;
  }
  if (const Pass planes = along(pass, true, true, false); fits(planes, cells)) {
    passes.push(planes);
  } else {
    passes.push(along(pass, false, true, false));
    passes.push(along(pass, true, false, false));
  }
  if (pass.edge[2] > 1) {
    passes.push(along(pass, false, false, true));
  }
  return passes;
}

Pass whole_squares(Pass pass) {
  pass.extent[0] -= pass.extent[0] % pass.edge[0];
  pass.extent[1] -= pass.extent[1] % pass.edge[1];
  return pass;
}

Passes cut_squares(const Pass& pass) {
  const Pass whole = whole_squares(pass);
  Passes strips;
  Pass rest = pass;
  for (int axis = 0; axis < 2; ++axis) {
    Pass strip = rest;
    strip.offset += whole.extent[axis] * pass.stride[axis];
    strip.extent[axis] -= whole.extent[axis];
    if (strip.extent[axis] > 0) {
      strips.push(strip);
    }
    rest.extent[axis] = whole.extent[axis];
  }
  return strips;
}

Pass turned_if_thin(const Pass& pass) {
  if (pass.extent[0] >= shortest_block_edge || min(pass.edge[0], pass.edge[2]) == 1 ||
      min(pass.extent[1], pass.extent[2]) <= pass.extent[0]) {
    return pass;
  }
  Pass turned = pass;
  std::rotate(turned.extent, turned.extent + 1, turned.extent + 3);
  std::rotate(turned.stride, turned.stride + 1, turned.stride + 3);
  std::rotate(turned.edge, turned.edge + 1, turned.edge + 3);
  turned.turned = true;
  return turned;
}

Tiling choose_tiling(const Pass& pass, int width, int cells) {
  Tiling tiling{
      {pass.edge[0] > 1 ? pass.edge[0] : shortest_block_edge, pass.edge[1], pass.edge[2]}, {}, {}};
  int* edge = tiling.edge;
  const auto grow = [&](int axis, int limit) {
    while (edge[axis] < min<int64_t>(limit, pass.extent[axis]) &&
           2 * edge[0] * edge[1] * edge[2] <= cells) {
      edge[axis] *= 2;
    }
  };
  grow(0, width);
  grow(1, 32);
  grow(0, longest_line);
  grow(1, cells);
  grow(2, cells);
  int64_t total = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t count = ceil_div(pass.extent[axis], edge[axis]);
    tiling.count[axis] = uint32_t(count);
    total *= count;
  }
  if (total > std::numeric_limits<int32_t>::max()) {
    fail("wavelet", "the field is too large: it needs ", total, " tiles");
  }
  tiling.numbering = GridNumbering(tiling.count);
  return tiling;
}

} // namespace blockwise::detail
