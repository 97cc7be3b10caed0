// What the hardware offers to the GPU threads that run in lockstep. All `members` of a call must
// make it together. A lane deals only with those in its own aligned group of `Width`.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

namespace blockwise::detail {

#if defined(__CUDACC__)

struct VendorWave {
  static constexpr int size = 32;
  using Mask = uint32_t;

  BLOCKWISE_DEVICE static int lane() {
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
  }
  BLOCKWISE_DEVICE static Mask present() { return __activemask(); }
  BLOCKWISE_DEVICE static Mask ballot(Mask members, bool vote) {
    return __ballot_sync(members, vote);
  }
  template <int Width> BLOCKWISE_DEVICE static void barrier(Mask members) { __syncwarp(members); }
  template <int Width>
  BLOCKWISE_DEVICE static uint32_t from(Mask members, uint32_t word, int source) {
    return __shfl_sync(members, word, source, Width);
  }
  template <int Width>
  BLOCKWISE_DEVICE static uint32_t across(Mask members, uint32_t word, int bits) {
    return __shfl_xor_sync(members, word, bits);
  }
};

#else

struct VendorWave {
#if defined(__AMDGCN_WAVEFRONT_SIZE)
  static constexpr int size = __AMDGCN_WAVEFRONT_SIZE;
#else
  static constexpr int size = 64;
#endif
  using Mask = std::conditional_t<size == 32, uint32_t, uint64_t>;

  BLOCKWISE_DEVICE static int lane() { return int(__lane_id()); }
  BLOCKWISE_DEVICE static Mask present() { return Mask(__ballot(1)); }
  BLOCKWISE_DEVICE static Mask ballot(Mask members, bool vote) {
    return Mask(__ballot(vote)) & members;
  }
  template <int Width> BLOCKWISE_DEVICE static void barrier(Mask /*members*/) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "wavefront");
    __builtin_amdgcn_wave_barrier();
  }
  template <int Width>
  BLOCKWISE_DEVICE static uint32_t from(Mask /*members*/, uint32_t word, int source) {
    return __shfl(word, source & (Width - 1), Width);
  }
  template <int Width>
  BLOCKWISE_DEVICE static uint32_t across(Mask /*members*/, uint32_t word, int bits) {
    return __shfl_xor(word, bits);
  }
};

#endif

} // namespace blockwise::detail
