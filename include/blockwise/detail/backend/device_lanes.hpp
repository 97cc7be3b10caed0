// Exchanges among the GPU threads that run in lockstep.
#pragma once

#include <blockwise/config.hpp>
#include <blockwise/detail/backend/choice.hpp>
#include <blockwise/detail/backend/vendor_wave.hpp>

#if defined(BLOCKWISE_EMULATE_64_LANES)
#include <blockwise/detail/backend/paired_warps.hpp>
#endif

namespace blockwise::detail {

#if defined(BLOCKWISE_EMULATE_64_LANES)
using NativeWave = PairedWarps;
#else
using NativeWave = VendorWave;
#endif

inline constexpr int native_lane_width = NativeWave::size;
using LaneMask = NativeWave::Mask;
inline constexpr LaneMask all_lanes = ~LaneMask(0);

/// How a shuffle names its source: by its lane, or by the bits in which that differs from this one.
enum class Partner { at_lane, across_bits };

/// The value that another of the `members` passes, within this thread's aligned group of `Width`.
template <Partner How, int Width, class T>
BLOCKWISE_DEVICE T shuffle_among(LaneMask members, T value, int partner) {
  WordsOf<T, uint32_t> words(value);
  BLOCKWISE_UNROLL
  for (uint32_t& word : words.at) {
    if constexpr (How == Partner::at_lane) {
      word = NativeWave::from<Width>(members, word, partner);
    } else {
      word = NativeWave::across<Width>(members, word, partner);
    }
  }
  words.copy_to(value);
  return value;
}

/// The aligned group of `width` lanes that holds `lane`.
BLOCKWISE_DEVICE LaneMask group_around(int lane, int width) {
  return width < native_lane_width
             ? low_bits<LaneMask>(width) << (lane & -width & (native_lane_width - 1))
             : all_lanes;
}

/// The value that lane `source % Width` of the group passes. Other groups need not take part.
template <int Width, class T> BLOCKWISE_DEVICE T exchange_among(const T& value, int source) {
  return shuffle_among<Partner::at_lane, Width>(group_around(threadIdx.y, Width), value, source);
}

template <int Width> BLOCKWISE_DEVICE void synchronise_among() {
  NativeWave::barrier<Width>(group_around(threadIdx.y, Width));
}

} // namespace blockwise::detail
