// Choices between values of any trivially copyable type, without a branch. Given `?:`, a GPU
// compiler chooses between addresses, which moves both values to memory, and a CPU compiler
// branches.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

template <class T, class Word> struct WordsOf {
  static constexpr int count = ceil_div(sizeof(T), sizeof(Word));
  Word at[count] = {};

  BLOCKWISE_INLINE explicit WordsOf(const T& value) { __builtin_memcpy(at, &value, sizeof(T)); }
  BLOCKWISE_INLINE void copy_to(T& value) const {
    __builtin_memcpy(static_cast<void*>(&value), at, sizeof(T));
  }
};

#if defined(__CUDACC__)
static __constant__ uint32_t unknown_one = 1;
#endif

template <class Word> BLOCKWISE_INLINE Word chosen(bool due, Word yes, Word no) {
#if defined(BLOCKWISE_DEVICE_PASS)
  return due ? yes : no;
#else
  return no ^ ((yes ^ no) & -Word(due));
#endif
}

/// On NVIDIA GPUs, comparisons and selections queue for one unit while the multiplier idles. A
/// product that the compiler cannot see through moves the word there.
template <class Word> BLOCKWISE_INLINE void move_if(bool due, Word& word, Word other) {
#if defined(__CUDA_ARCH__)
  asm("{ .reg .pred p; setp.ne.b32 p, %1, 0; @p mul.lo.u32 %0, %2, %3; }"
      : "+r"(word)
      : "r"(int(due)), "r"(other), "r"(unknown_one));
#else
  word = chosen(due, other, word);
#endif
}

#if defined(BLOCKWISE_DEVICE_PASS)
template <class T> using NativeWordsOf = WordsOf<T, uint32_t>;
#else
template <class T>
using NativeWordsOf = WordsOf<T, std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>>;
#endif

template <class T> BLOCKWISE_INLINE void swap_if(bool due, T& a, T& b) {
  NativeWordsOf<T> first(a);
  NativeWordsOf<T> second(b);
  BLOCKWISE_UNROLL
  for (int i = 0; i < first.count; ++i) {
    const auto old = first.at[i];
    first.at[i] = chosen(due, second.at[i], old);
    move_if(due, second.at[i], old);
  }
  first.copy_to(a);
  second.copy_to(b);
}

template <class T> BLOCKWISE_INLINE void replace_if(bool due, T& value, const T& other) {
  NativeWordsOf<T> words(value);
  const NativeWordsOf<T> others(other);
  BLOCKWISE_UNROLL
  for (int i = 0; i < words.count; ++i) {
    move_if(due, words.at[i], others.at[i]);
  }
  words.copy_to(value);
}

} // namespace blockwise::detail
