// A stream is a sequence of little-endian 32-bit words. Wider values take two, the low one first.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Blockwise needs a little-endian host.");

inline constexpr int word_bytes = 4;
template <class T> inline constexpr int words_of = int(sizeof(T)) / word_bytes;

template <class T> BLOCKWISE_INLINE void write_value(uint32_t* words, T value) {
  const auto bits = bit_cast<UnsignedOf<T>>(value);
  words[0] = uint32_t(bits);
  if constexpr (words_of<T> == 2) {
    words[1] = uint32_t(bits >> 32);
  }
}

template <class T> BLOCKWISE_INLINE T read_value(const uint32_t* words) {
  UnsignedOf<T> bits = words[0];
  if constexpr (words_of<T> == 2) {
    bits |= uint64_t(words[1]) << 32;
  }
  return bit_cast<T>(bits);
}

} // namespace blockwise::detail
