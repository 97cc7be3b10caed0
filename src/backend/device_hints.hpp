// Hints to the device compiler and the GPU's caches. None changes a result.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>

#include <cstdint>

namespace blockwise::detail {

/// In a rare branch, keeps the compiler from computing it always and selecting the result.
BLOCKWISE_DEVICE void keep_branch() { asm volatile(""); }

/// The bytes that a cache moves at a time.
inline constexpr int sector_bytes = 32;

/// Brings a sector into the multiprocessor's own cache, without waiting for it. A prefetch stops at
/// the last level, so this copies a word to `sink`, in team storage. Call `finish_fetches` before
/// the thread ends.
BLOCKWISE_DEVICE void fetch_to_nearest([[maybe_unused]] const void* cell,
                                       [[maybe_unused]] std::uint32_t* sink) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(unsigned(__cvta_generic_to_shared(sink))),
      "l"(cell));
#endif
}

BLOCKWISE_DEVICE void finish_fetches() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;");
#endif
}

/// Leaves what was fetched in that cache.
BLOCKWISE_DEVICE void store_past_nearest(float* cell, float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("st.global.L1::no_allocate.f32 [%0], %1;" ::"l"(cell), "f"(value));
#else
  *cell = value;
#endif
}

} // namespace blockwise::detail
