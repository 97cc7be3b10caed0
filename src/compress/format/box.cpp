#include "compress/format/box.hpp"

#include <blockwise/error.hpp>

#include <algorithm>

namespace blockwise::detail {
namespace {

std::array<int, 3> edges_of(BlockForm form, int value_bytes) {
  switch (form) {
  case BlockForm::cube:
    return {32, value_bytes == 4 ? CubeShape<float>::y : CubeShape<double>::y, 32};
  case BlockForm::sheet:
    return {SheetShape::x, 1, SheetShape::z};
  default:
    return {SheetShape::cells, 1, 1};
  }
}

/// The cells of all tiles, used or not, which is what coding the box costs.
double tile_cells(const Box& box, int value_bytes) {
  const auto edges = edges_of(box.form, value_bytes);
  double cells = 1;
  for (int i = 0; i < 3; ++i) {
    cells *= double(ceil_div(box.extent[i], edges[i]) * edges[i]);
  }
  return cells;
}

} // namespace

bool complete_box(Box& box, int value_bytes) {
  const auto edges = edges_of(box.form, value_bytes);
  const bool empty = std::count(box.extent, box.extent + 3, 0) > 0;
  uint32_t identity[8] = {uint32_t(value_bytes), box.descriptor()};
  int64_t blocks = 1;
  for (int i = 0; i < 3; ++i) {
    const int64_t count = empty ? 0 : (box.extent[i] - 1) / edges[i] + 1;
    if (count > most_blocks || blocks * count > most_blocks) {
      return false;
    }
    blocks *= count;
    box.edge[i] = edges[i];
    box.count[i] = uint32_t(count);
    write_value(&identity[2 + 2 * i], box.extent[i]);
  }
  box.order = BlockOrder(box.count);
  box.seed = checksum(identity, std::size(identity));
  return true;
}

template <class T> Box choose_box(const FieldRef<const T>& field) {
  const auto order = field.memory_order();
  const auto extent = [&](int i) { return field.extents[order[i]]; };
  const auto arranged = [&](BlockForm form, std::array<int, 3> picks) {
    Box box{};
    box.form = form;
    for (int i = 0; i < 3; ++i) {
      box.extent[i] = extent(picks[i]);
      box.axis[i] = box.extent[i] == 1 ? no_axis : uint8_t(order[picks[i]]);
    }
    return box;
  };
  int thinnest = 2;
  int longest = 0;
  for (int i = 0; i < 3; ++i) {
    thinnest = extent(2 - i) < extent(thinnest) ? 2 - i : thinnest;
    longest = extent(i) > extent(longest) ? i : longest;
  }
  const auto faster_other = [](int axis) { return axis == 0 ? 1 : 0; };
  const auto slower_other = [](int axis) { return axis == 2 ? 1 : 2; };
  const std::array across_thinnest{faster_other(thinnest), thinnest, slower_other(thinnest)};
  // Groups are one cell wide along y, so a short axis wastes least there. The fastest axis has to
  // be very short to be worth moving.
  const bool thin = extent(thinnest) < (thinnest == 0 ? 8 : 32);
  const Box candidates[] = {
      arranged(BlockForm::cube, thin ? across_thinnest : std::array{0, 1, 2}),
      arranged(BlockForm::sheet, across_thinnest),
      arranged(BlockForm::run, {longest, faster_other(longest), slower_other(longest)})};

  // More axes compress better, which is worth up to eight times the work.
  const auto cost = [](const Box& box) { return tile_cells(box, sizeof(T)); };
  const double least = std::min({cost(candidates[0]), cost(candidates[1]), cost(candidates[2])});
  const int axes = int(extent(1) > 1) + int(extent(2) > 1);
  Box box = *std::find_if(candidates + 2 - axes, candidates + 2,
                          [&](const Box& candidate) { return cost(candidate) <= 8 * least; });
  if (!complete_box(box, sizeof(T))) {
    fail("compress", "the field is too large: it needs more than ", most_blocks, " blocks");
  }
  return box;
}

template Box choose_box(const FieldRef<const float>&);
template Box choose_box(const FieldRef<const double>&);

} // namespace blockwise::detail
