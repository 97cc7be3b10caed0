#include "cli/slabs.hpp"

#include "compress/format/box.hpp"

#include <numeric>

namespace blockwise::cli {

std::vector<int> coded_axes(const ArrayInfo& info) {
  constexpr std::int64_t long_enough = 16;
  const auto rank = int(info.extents.size());
  std::vector<int> axes(rank);
  for (int i = 0; i < rank; ++i) {
    axes[i] = detail::axis_from_fastest(i, rank, info.order);
  }
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) {
    return std::min(info.extents[a], long_enough) > std::min(info.extents[b], long_enough);
  });
  axes.resize(std::min(rank, 3));
  std::sort(axes.begin(), axes.end());
  return axes;
}

detail::PerAxis block_grain(const ArrayInfo& info) {
  const std::vector<int> axes = coded_axes(info);
  const auto spread =
      std::count_if(axes.begin(), axes.end(), [&](int axis) { return info.extents[axis] > 1; });
  detail::PerAxis grain = detail::single_cell;
  for (const int axis : axes) {
    grain[axis] = spread == 3   ? detail::CubeShape<float>::z
                  : spread == 2 ? detail::SheetShape::z
                                : detail::SheetShape::cells;
  }
  return grain;
}

Slabs::Slabs(const ArrayInfo& info, DType type, const detail::PerAxis& grain, int widest)
    : m_type(type), m_pieces(detail::dense_shape(info), info.order,
                             (64 << 20) / std::max(bytes_of(type), widest), grain),
      m_buffer(new char[m_pieces.largest().span() * bytes_of(type)]) {}

Slab Slabs::operator[](std::int64_t number) const {
  const detail::Piece piece = m_pieces[number];
  return {piece.origin, {m_buffer.get(), m_type, piece.shape}};
}

} // namespace blockwise::cli
