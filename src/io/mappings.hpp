// Where the cells of a box lie in a file.
#pragma once

#include "io/stored_array.hpp"
#include "rows/rows.hpp"

namespace blockwise::detail {

/// Cells in a file, and their places in memory. Offsets count values: `cell` in memory, and
/// `source` in the file. The axes go from the fastest in the file to the slowest.
struct Mapping {
  Offsets start;
  int rank = 0;
  std::array<Axis, highest_view_rank> axes;

  void add(int64_t extent, const Offsets& step) {
    if (extent > 1) {
      axes[rank++] = {extent, step};
    }
  }

  /// Of the axes from `first` on. `step` gives the `source` side.
  template <class Step> [[nodiscard]] Rows rows(int first, const Step& step) const {
    ArrayShape shape{rank - first};
    PerAxis source_strides{};
    for (int i = first; i < rank; ++i) {
      const Offsets offsets = step(i);
      shape.extents[i - first] = axes[i].extent;
      shape.strides[i - first] = offsets.cell;
      source_strides[i - first] = offsets.source;
    }
    return {shape, source_strides};
  }
};

/// Together they cover the box that starts at `origin`. Only a volume needs more than one.
std::vector<Mapping> mappings_of(const StoredArray& stored, const PerAxis& origin,
                                 const ArrayShape& box);

} // namespace blockwise::detail
