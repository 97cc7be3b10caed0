// Bits fill each word from its low end. The unary code of n is n zeros and a one.
#pragma once

#include "compress/format/words.hpp"

namespace blockwise::detail {

/// Hands out the words of a block's payload, up to the size at which storing it raw is better.
class Payload {
public:
  BLOCKWISE_INLINE Payload(uint32_t* words, int used, int limit) : m_words(words), m_used(used), m_limit(limit) {}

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
  BLOCKWISE_INLINE BitWriter(uint32_t* words, uint32_t position) : m_word(words + position / 32), m_count(int(position % 32)) {}

  /// `count` is at most 32, and `bits` has no higher bit set.
  BLOCKWISE_INLINE void put(uint32_t bits, int count) {
    const uint64_t shifted = uint64_t(bits) << m_count;
    m_pending |= uint32_t(shifted);
    m_count += count;
    if (m_count >= 32) {
      Team::merge(m_word++, m_pending);
      m_pending = uint32_t(shifted >> 32);
      m_count -= 32;
    }
  }

  BLOCKWISE_INLINE void put(uint64_t bits, int count) {
    put(uint32_t(bits), min(count, 32));
    put(uint32_t(bits >> 32), max(count - 32, 0));
  }

  BLOCKWISE_INLINE void put_unary(int value) {
    m_count += value;
    if (m_count >= 32) {
      finish();
      m_word += m_count / 32;
      m_count %= 32;
    }
    m_pending |= 1U << m_count;
    ++m_count;
    put(0U, 0);
  }

  BLOCKWISE_INLINE void finish() {
    if (m_pending != 0) {
      Team::merge(m_word, m_pending);
    }
    m_pending = 0;
  }

private:
  uint32_t* m_word;
  uint32_t m_pending = 0;
  int m_count;
};

/// Reads anywhere in a payload of at least one word. Past the end it repeats the last word, so no
/// damage can lead it out of bounds.
struct BitReader {
  const uint32_t* words;
  uint32_t size;

  [[nodiscard]] BLOCKWISE_INLINE uint32_t word(uint32_t index) const { return words[min(index, size - 1)]; }

  /// The 32 bits from `position` on.
  [[nodiscard]] BLOCKWISE_INLINE uint32_t peek(uint32_t position) const {
    return funnel_right(word(position / 32), word(position / 32 + 1), position);
  }

  /// `count` is less than the width of Word.
  template <class Word> [[nodiscard]] BLOCKWISE_INLINE Word take(uint32_t& position, int count) const {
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
