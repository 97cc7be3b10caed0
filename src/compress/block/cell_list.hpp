// A sorted list of cells of a tile in the Elias-Fano code, with a tag for each cell.
#pragma once

#include "compress/block/bit_stream.hpp"
#include "compress/block/block_ref.hpp"

namespace blockwise::detail {

/// The sections are the steps in the positions' high bits, in unary; their low bits, each followed
/// by a one-bit tag if `Signed`; and `ValueWords` words for each cell.
template <class Shape, bool Signed = false, int ValueWords = 0> class CellList {
public:
  BLOCKWISE_INLINE explicit CellList(int count)
      : m_count(count),
        m_low_bits(bit_width(uint32_t(Shape::cells - 1)) - bit_width(uint32_t(max(count, 1) - 1))) {
  }

  [[nodiscard]] BLOCKWISE_INLINE int words() const {
    return m_count == 0 ? 0 : bit_words() + m_count * ValueWords;
  }

  /// Collective. Appends the cells set in `masks`, a mask for each strip, and returns their number.
  /// `tag(strip, row)` gives a cell's bit or value.
  template <class Team, class Masks, class Tag>
  BLOCKWISE_INLINE static int write(Team& team, const Masks& masks, Payload& payload, Tag tag) {
    const Interval strips = share<Shape::parts>(team);
    int own = 0;
    for (int strip = strips.begin; strip < strips.end; ++strip) {
      own += count_ones(masks[strip]);
    }
    int count = 0;
    int index = team.scan(own, count);
    const CellList list(count);
    uint32_t* out = count > 0 ? payload.append(team, list.words()) : nullptr;
    if (out == nullptr || own == 0) {
      return count;
    }
    const int shift = list.m_low_bits;
    BitWriter<Team> highs(out, index + (strips.begin * 64 >> shift));
    BitWriter<Team> lows(out, list.low_position(index));
    for (int strip = strips.begin; strip < strips.end; ++strip) {
      for (uint64_t rest = masks[strip]; rest != 0; rest &= rest - 1, ++index) {
        const int row = trailing_zeros(rest);
        const int position = strip * 64 + row;
        highs.set(index + (position >> shift));
        uint32_t low = position & low_bits(shift);
        if constexpr (Signed) {
          low |= uint32_t(tag(strip, row)) << shift;
        }
        lows.put(low, shift + Signed);
        if constexpr (ValueWords > 0) {
          write_value(out + list.bit_words() + index * ValueWords, tag(strip, row));
        }
      }
    }
    highs.finish();
    lows.finish();
    return count;
  }

  /// Collective. Calls `visit(strip, row, tag)` for each cell, where the tag is its bit or the
  /// index of its first word. False, on some thread, if the list is malformed.
  template <class Team, class Visit>
  [[nodiscard]] BLOCKWISE_INLINE bool read(Team& team, const BitReader& in, uint32_t first_word,
                                           Visit visit) const {
    if (m_count == 0) {
      return true;
    }
    const Interval own = share(team, high_bits());
    const auto highs_from = [&](int bit) {
      const int left = own.end - bit;
      return in.peek(32 * first_word + bit) & (left < 32 ? low_bits(left) : ~0U);
    };
    int ones = 0;
    BLOCKWISE_NO_UNROLL
    for (int bit = own.begin; bit < own.end; bit += 32) {
      ones += count_ones(highs_from(bit));
    }
    int total = 0;
    int index = team.scan(ones, total);
    if (total != m_count) {
      return false;
    }
    uint32_t low_at = 32 * first_word + low_position(index);
    BLOCKWISE_NO_UNROLL
    for (int bit = own.begin; bit < own.end; bit += 32) {
      for (uint32_t rest = highs_from(bit); rest != 0; rest &= rest - 1, ++index) {
        const uint32_t high = bit + trailing_zeros(rest) - index;
        const auto low = in.take<uint32_t>(low_at, m_low_bits + Signed);
        const uint32_t position = high << m_low_bits | (low & low_bits(m_low_bits));
        visit(position / 64, position % 64,
              Signed ? low >> m_low_bits : first_word + bit_words() + index * ValueWords);
      }
    }
    return true;
  }

private:
  // One bit short of a step per value of the high bits, so no position can lie outside the tile.
  [[nodiscard]] BLOCKWISE_INLINE int high_bits() const {
    return m_count + (Shape::cells >> m_low_bits) - 1;
  }
  [[nodiscard]] BLOCKWISE_INLINE int low_position(int index) const {
    return high_bits() + index * (m_low_bits + Signed);
  }
  [[nodiscard]] BLOCKWISE_INLINE int bit_words() const {
    return ceil_div(low_position(m_count), 32);
  }

  int m_count; // at most the tile's cells
  int m_low_bits;
};

} // namespace blockwise::detail
