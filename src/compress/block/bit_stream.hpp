// Bits fill each word from its low end. The unary code of n is n zeros and a one.
#pragma once

#include "compress/format/words.hpp"

namespace blockwise::detail {

/// Hands out the words of a block's payload, up to the size at which storing it raw is better.
class Payload {
public:
  BLOCKWISE_INLINE Payload(uint32_t* words, int used, int limit)
      : m_words(words), m_used(used), m_limit(limit) {}

  /// Collective. Zeroed words, or null from the moment that the payload is too large.
  template <class Team> BLOCKWISE_INLINE uint32_t* append(const Team& team, int count) {
    uint32_t* words = m_words + m_used;
    m_used += count;
    if (too_large()) {
      return nullptr;
    }
    BLOCKWISE_NO_UNROLL
    for (int i = team.rank(); i < count; i += Team::size) {
      words[i] = 0;
    }
    team.barrier();
    return words;
  }

  [[nodiscard]] BLOCKWISE_INLINE bool too_large() const { return m_used >= m_limit; }
  [[nodiscard]] BLOCKWISE_INLINE int size() const { return m_used; }

private:
  uint32_t* m_words;
  int m_used;
  int m_limit;
};

/// Writes into zeroed words, which other writers of the team may share.
template <class Team> class BitWriter {
public:
  BLOCKWISE_INLINE BitWriter(uint32_t* words, uint32_t position)
      : m_words(words), m_position(position) {}

  /// `count` is at most 32, and `bits` has no higher bit set.
  BLOCKWISE_INLINE void put(uint32_t bits, int count) {
    const uint32_t next = m_position + count;
    const bool full = (next ^ m_position) >= 32;
    m_pending |= funnel_left(0, bits, m_position);
    Team::merge_if(full, m_words + m_position / 32, m_pending);
    m_pending = full ? funnel_left(bits, 0, m_position) : m_pending;
    m_position = next;
  }

  BLOCKWISE_INLINE void put(uint64_t bits, int count) {
    put(uint32_t(bits), min(count, 32));
    put(uint32_t(bits >> 32), max(count - 32, 0));
  }

  /// Sets the bit at a position that is not before the last one set.
  BLOCKWISE_INLINE void set(uint32_t position) {
    const bool leaves = (position ^ m_position) >= 32;
    Team::merge_if(leaves, m_words + m_position / 32, m_pending);
    m_pending = (leaves ? 0 : m_pending) | funnel_left(0, 1, position);
    m_position = position;
  }

  BLOCKWISE_INLINE void finish() {
    Team::merge_if(m_pending != 0, m_words + m_position / 32, m_pending);
  }

private:
  uint32_t* m_words;
  uint32_t m_position;
  uint32_t m_pending = 0;
};

/// Reads anywhere in a payload of at least one word. It stops at the word after the payload (see
/// `words_read_past_box`), so no damage can lead it out of bounds.
struct BitReader {
  const uint32_t* words;
  uint32_t size;

  [[nodiscard]] BLOCKWISE_INLINE uint32_t word(uint32_t index) const {
    return words[min(index, size - 1)];
  }

  /// The 32 bits from `position` on.
  [[nodiscard]] BLOCKWISE_INLINE uint32_t peek(uint32_t position) const {
    const uint32_t* pair = words + min(position / 32, size - 1);
    return funnel_right(pair[0], pair[1], position);
  }

  /// `count` is less than the width of Word.
  template <class Word>
  [[nodiscard]] BLOCKWISE_INLINE Word take(uint32_t& position, int count) const {
    Word bits = peek(position);
    if constexpr (sizeof(Word) == 8) {
      bits |= uint64_t(peek(position + 32)) << 32;
    }
    position += count;
    return bits & low_bits<Word>(count);
  }

  /// Gives up, with a value of at least 128, on a longer code.
  [[nodiscard]] BLOCKWISE_INLINE int take_unary(uint32_t& position) const {
    int value = 0;
    uint32_t bits = peek(position);
    for (; bits == 0 && value < 128; bits = peek(position + value)) {
      value += 32;
    }
    value += trailing_zeros(bits | 1U << 31);
    position += value + 1;
    return value;
  }

  template <class T> [[nodiscard]] BLOCKWISE_INLINE T value(uint32_t index) const {
    const uint32_t pair[2] = {word(index), word(index + 1)};
    return read_value<T>(pair);
  }
};

} // namespace blockwise::detail
