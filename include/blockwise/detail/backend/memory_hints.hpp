// Advice to the caches and the system, which changes no result.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <sys/mman.h>

namespace blockwise::detail {

BLOCKWISE_INLINE void fetch_early([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif !defined(BLOCKWISE_DEVICE_PASS)
  __builtin_prefetch(address);
  asm volatile(""); // or GCC takes a caller that only fetches for one without effect, and drops it
#endif
}

BLOCKWISE_INLINE void fetch_early(const void* start, int64_t bytes) {
  BLOCKWISE_NO_UNROLL
  for (int64_t done = 0; done < bytes; done += 64) {
    fetch_early(static_cast<const char*>(start) + done);
  }
}

// One access of 16 aligned bytes. A GPU compiler would split it at the members.

template <class T> BLOCKWISE_INLINE T load_whole(const T* source) {
#if defined(__CUDA_ARCH__)
  return bit_cast<T>(*reinterpret_cast<const uint4*>(source));
#else
  return *source;
#endif
}

template <class T> BLOCKWISE_INLINE void store_whole(T* target, const T& value) {
#if defined(__CUDA_ARCH__)
  *reinterpret_cast<uint4*>(target) = bit_cast<uint4>(value);
#else
  *target = value;
#endif
}

/// Spares random accesses to host memory most of their page walks.
inline void prefer_huge_pages([[maybe_unused]] char* start, [[maybe_unused]] std::size_t size) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t page = std::size_t(2) << 20;
  if (size >= 2 * page) {
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % page;
    madvise(start + lead, (size - lead) / page * page, MADV_HUGEPAGE);
  }
#endif
}

} // namespace blockwise::detail
