/// Single bits of an integer, for masks and flags. Bit 0 is the lowest. None of these is atomic.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>

#include <type_traits>

namespace blockwise {

template <class Word> BLOCKWISE_INLINE constexpr bool get_bit(Word word, int bit) {
  return (std::make_unsigned_t<Word>(word) >> bit & 1U) != 0;
}

template <class Word> BLOCKWISE_INLINE constexpr void set_bit(Word& word, int bit) {
  word = Word(word | Word(std::make_unsigned_t<Word>(1) << bit));
}

template <class Word> BLOCKWISE_INLINE constexpr void clear_bit(Word& word, int bit) {
  word = Word(word & ~Word(std::make_unsigned_t<Word>(1) << bit));
}

} // namespace blockwise
