#include "cli/slabs.hpp"

namespace blockwise::cli {

Slabs::Slabs(const ArrayInfo& info, DType type, const detail::PerAxis& grain, int widest)
    : m_type(type), m_pieces(detail::dense_shape(info), info.order,
                             (64 << 20) / std::max(bytes_of(type), widest), grain),
      m_buffer(new char[m_pieces.largest().span() * bytes_of(type)]) {}

Slab Slabs::operator[](std::int64_t number) const {
  const detail::Piece piece = m_pieces[number];
  return {piece.origin, {m_buffer.get(), m_type, piece.shape}};
}

} // namespace blockwise::cli
