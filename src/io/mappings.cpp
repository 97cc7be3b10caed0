#include "io/mappings.hpp"

#include "io/pieces.hpp"

namespace blockwise::detail {
namespace {

/// Along one axis of a volume: `blocks` blocks, and `cells` cells in each.
struct Stretch {
  int64_t first;
  int64_t blocks;
  int64_t cells;
};

/// The cut block at the start, the whole ones, and the cut block at the end.
std::vector<Stretch> stretches(int64_t first, int64_t count, int64_t edge) {
  std::vector<Stretch> parts;
  for (const int64_t end = first + count; first < end;) {
    const int64_t cells = min(edge - first % edge, end - first);
    parts.push_back({first, cells == edge ? (end - first) / edge : 1, cells});
    first += parts.back().blocks * cells;
  }
  return parts;
}

std::vector<Mapping> volume_mappings(const StoredArray& stored, const PerAxis& origin,
                                     const ArrayShape& box) {
  const PerAxis& edge = stored.block;
  const int64_t cell_step[] = {edge[1] * edge[2], edge[2], 1};
  const int64_t block = edge[0] * cell_step[0];
  const int64_t row = stored.info.extents[2] / edge[2] * block;
  const int64_t block_step[] = {stored.info.extents[1] / edge[1] * row, row, block};
  std::vector<Mapping> mappings;
  for (const Stretch& z : stretches(origin[0], box.extents[0], edge[0])) {
    for (const Stretch& y : stretches(origin[1], box.extents[1], edge[1])) {
      for (const Stretch& x : stretches(origin[2], box.extents[2], edge[2])) {
        const Stretch part[] = {z, y, x};
        Mapping& mapping = mappings.emplace_back();
        for (const int axis : {2, 1, 0}) {
          const int64_t first = part[axis].first;
          mapping.start.cell += (first - origin[axis]) * box.strides[axis];
          mapping.start.source +=
              first / edge[axis] * block_step[axis] + first % edge[axis] * cell_step[axis];
          mapping.add(part[axis].cells, {box.strides[axis], cell_step[axis]});
        }
        for (const int axis : {2, 1, 0}) {
          mapping.add(part[axis].blocks, {box.strides[axis] * edge[axis], block_step[axis]});
        }
      }
    }
  }
  return mappings;
}

} // namespace

std::vector<Mapping> mappings_of(const StoredArray& stored, const PerAxis& origin,
                                 const ArrayShape& box) {
  if (box.span() == 0) {
    return {};
  }
  if (stored.kind == FileKind::volume) {
    return volume_mappings(stored, origin, box);
  }
  const ArrayShape whole = dense_shape(stored.info);
  Mapping mapping{{0, offset_of(whole, origin)}, 0, {}};
  for (int i = 0; i < box.rank; ++i) {
    const int axis = axis_from_fastest(i, box.rank, stored.info.order);
    mapping.add(box.extents[axis], {box.strides[axis], whole.strides[axis]});
  }
  return {mapping};
}

} // namespace blockwise::detail
