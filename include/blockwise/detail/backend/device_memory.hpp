// How a GPU thread reaches memory.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

/// Values that move to or from team storage in one instruction.
template <class T, int Count = 16 / sizeof(T)> struct alignas(Count * sizeof(T)) Packet {
  static constexpr int size = Count;
  T values[Count];
};

template <class Storage> BLOCKWISE_DEVICE Storage& team_storage() {
  __shared__ Storage storage;
  return storage;
}

/// The same pointer, which must be into team storage. Kokkos hides that from the compiler, which
/// would then use wider addresses and slower instructions.
template <class T> BLOCKWISE_DEVICE T* known_as_team_storage(T* pointer) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(__isShared(pointer));
#endif
  return pointer;
}

/// The same value, from which the compiler can move no computation out of a loop.
BLOCKWISE_DEVICE int opaque(int value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// The same pointer. The compiler cannot fold its offset into those that follow, which would take
/// four instructions for each address instead of one.
template <class T> BLOCKWISE_DEVICE T* opaque(T* pointer) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+l"(pointer));
#endif
  return pointer;
}

/// Whether `displaced` can take this step.
BLOCKWISE_INLINE bool is_short_step(int64_t step) { return step < int64_t(1) << 31; }

/// `base + count * step` in one instruction. Left to itself, the compiler keeps the offsets of a
/// whole line in registers from one block to the next, and spills the line instead.
template <class T> BLOCKWISE_DEVICE T* displaced(T* base, int count, int step) {
#if defined(__CUDA_ARCH__)
  T* result;
  asm volatile("mad.wide.s32 %0, %1, %2, %3;"
               : "=l"(result)
               : "r"(step), "r"(count * int(sizeof(T))), "l"(base));
  __builtin_assume(__isGlobal(result));
  return result;
#else
  return base + int64_t(count) * step;
#endif
}

/// `base + step` for any step, and as opaque to the compiler as `displaced`.
template <class T> BLOCKWISE_DEVICE T* advanced(T* base, int64_t step) {
  base += step;
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+l"(base));
  __builtin_assume(__isGlobal(base));
#endif
  return base;
}

/// For memory that will not be touched again soon, which should leave the caches first.
template <class T> BLOCKWISE_DEVICE T load_once(const T* cell) {
#if defined(__CUDA_ARCH__)
  return __ldcs(cell);
#else
  return *cell;
#endif
}

template <class T> BLOCKWISE_DEVICE void store_once(T* cell, T value) {
#if defined(__CUDA_ARCH__)
  __stcs(cell, value);
#else
  *cell = value;
#endif
}

} // namespace blockwise::detail
