#pragma once

#include <blockwise/detail/backend/annotations.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace blockwise::detail {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

template <class T> using UnsignedOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
template <class T> using SignedOf = std::make_signed_t<UnsignedOf<T>>;

/// Like `std::bit_cast`, which a kernel cannot call.
template <class To, class From> BLOCKWISE_INLINE constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

template <class Word> BLOCKWISE_INLINE int count_ones(Word word) {
#if defined(__CUDA_ARCH__)
  return sizeof(Word) <= 4 ? __popc(uint32_t(word)) : __popcll(word);
#else
  return sizeof(Word) <= 4 ? __builtin_popcount(uint32_t(word)) : __builtin_popcountll(word);
#endif
}

/// The word must not be zero.
template <class Word> BLOCKWISE_INLINE int trailing_zeros(Word word) {
#if defined(__CUDA_ARCH__)
  const bool in_low = sizeof(Word) <= 4 || uint32_t(word) != 0;
  return __clz(__brev(in_low ? uint32_t(word) : uint32_t(uint64_t(word) >> 32))) +
         (in_low ? 0 : 32);
#else
  return sizeof(Word) <= 4 ? __builtin_ctz(uint32_t(word)) : __builtin_ctzll(word);
#endif
}

/// The number of bits that hold the word; zero for zero.
template <class Word> BLOCKWISE_INLINE int bit_width(Word word) {
#if defined(__CUDA_ARCH__)
  return sizeof(Word) <= 4 ? 32 - __clz(uint32_t(word)) : 64 - __clzll(word);
#else
  return 64 - __builtin_clzll(uint64_t(word) | 1) - int(word == 0);
#endif
}

/// Bits `shift` to `shift + 31` of the pair; only the low five bits of `shift` count.
BLOCKWISE_INLINE uint32_t funnel_right(uint32_t low, uint32_t high, uint32_t shift) {
#if defined(__CUDA_ARCH__)
  return __funnelshift_r(low, high, shift);
#else
  return uint32_t((uint64_t(high) << 32 | low) >> (shift & 31));
#endif
}

/// The high word of the pair after a shift to the left, by the low five bits of `shift`.
BLOCKWISE_INLINE uint32_t funnel_left(uint32_t low, uint32_t high, uint32_t shift) {
#if defined(__CUDA_ARCH__)
  return __funnelshift_l(low, high, shift);
#else
  return uint32_t((uint64_t(high) << 32 | low) << (shift & 31) >> 32);
#endif
}

/// A word with its `count` lowest bits set; `count` is less than its width.
template <class Word = uint32_t> BLOCKWISE_INLINE constexpr Word low_bits(int count) {
  return (Word(1) << count) - 1;
}

template <class T> BLOCKWISE_INLINE constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> BLOCKWISE_INLINE constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> BLOCKWISE_INLINE constexpr T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

template <class T, class U> BLOCKWISE_INLINE constexpr T ceil_div(T count, U divisor) {
  return (count + T(divisor) - 1) / T(divisor);
}

} // namespace blockwise::detail
