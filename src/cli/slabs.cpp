#include "cli/slabs.hpp"

#include "compress/format/box.hpp"

#include <numeric>

namespace blockwise::cli {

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
