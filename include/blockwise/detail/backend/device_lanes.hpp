// Exchanges among the GPU threads that run in lockstep.
#pragma once

#include <blockwise/config.hpp>
#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

#if defined(__AMDGCN_WAVEFRONT_SIZE)
inline constexpr int native_lane_width = __AMDGCN_WAVEFRONT_SIZE;
#elif defined(BLOCKWISE_ENABLE_HIP)
inline constexpr int native_lane_width = 64;
#else
inline constexpr int native_lane_width = 32;
#endif

/// The lanes of this thread's aligned group of `Width`.
template <int Width> BLOCKWISE_DEVICE unsigned lanes_among() {
  if constexpr (Width >= 32) {
    return ~0U;
  } else {
    return low_bits(Width) << (threadIdx.y % 32 / Width * Width);
  }
}

/// The value that lane `source % Width` of the group passes. Other groups need not take part.
template <int Width, class T> BLOCKWISE_DEVICE T exchange_among(const T& value, int source) {
  struct Words {
    uint32_t at[sizeof(T) / 4];
  };
  auto words = bit_cast<Words>(value);
  BLOCKWISE_UNROLL
  for (uint32_t& word : words.at) {
#if defined(BLOCKWISE_ENABLE_CUDA)
    word = __shfl_sync(lanes_among<Width>(), word, source, Width);
#else
    word = __shfl(word, source & (Width - 1), Width);
#endif
  }
  return bit_cast<T>(words);
}

template <int Width> BLOCKWISE_DEVICE void synchronise_among() {
#if defined(BLOCKWISE_ENABLE_CUDA)
  __syncwarp(lanes_among<Width>());
#else
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "wavefront");
  __builtin_amdgcn_wave_barrier();
#endif
}

} // namespace blockwise::detail
