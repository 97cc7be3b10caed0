// Votes and exchanges among all or some of the GPU threads that run in lockstep.
#pragma once

#include <blockwise/detail/backend/device_lanes.hpp>

namespace blockwise::detail {

class Wave {
public:
  static constexpr int size = native_lane_width;

  BLOCKWISE_DEVICE explicit Wave(LaneMask members = all_lanes) : m_members(members) {}

  /// The lanes that happen to be here together.
  BLOCKWISE_DEVICE static Wave present() { return Wave(NativeWave::present()); }

  /// Whether these are all the lanes, and pass the same `subject`.
  BLOCKWISE_DEVICE bool all_agree_on(uint64_t subject) const {
    return m_members == all_lanes && Wave().ballot(subject != Wave().from(0, subject)) == 0;
  }

  /// Those of the lanes that pass the same `subject` as this one.
  BLOCKWISE_DEVICE Wave agreeing_on(uint64_t subject) const {
    Wave rest = *this;
    while (true) {
      const LaneMask same = rest.ballot(subject == rest.from(rest.first(), subject));
      if ((same >> lane() & 1) != 0) {
        return Wave(same);
      }
      rest.m_members &= ~same;
    }
  }

  BLOCKWISE_DEVICE static int lane() { return NativeWave::lane(); }
  BLOCKWISE_DEVICE static LaneMask lanes_below() { return low_bits<LaneMask>(lane()); }

  BLOCKWISE_DEVICE LaneMask members() const { return m_members; }
  BLOCKWISE_DEVICE int first() const { return trailing_zeros(m_members); }

  BLOCKWISE_DEVICE LaneMask ballot(bool vote) const { return NativeWave::ballot(m_members, vote); }

  /// The lanes whose `value` has the same lowest `bits` as this one's.
  BLOCKWISE_DEVICE LaneMask matching(uint32_t value, int bits) const {
    LaneMask same = m_members;
    BLOCKWISE_UNROLL
    for (int bit = 0; bit < bits; ++bit) {
      const bool set = (value >> bit & 1) != 0;
      const LaneMask ones = ballot(set);
      same &= set ? ones : ~ones;
    }
    return same;
  }

  template <class T> BLOCKWISE_DEVICE T from(int source, T value) const {
    return shuffle_among<Partner::at_lane, size>(m_members, value, source);
  }

  /// The sum over this lane and the lower ones, in a whole wave.
  BLOCKWISE_DEVICE int sum_through(int value) const {
    BLOCKWISE_UNROLL
    for (int distance = 1; distance < size; distance *= 2) {
      const int lower = from(lane() - distance, value);
      value += lane() >= distance ? lower : 0;
    }
    return value;
  }

  /// For a whole wave.
  BLOCKWISE_DEVICE static void barrier() { synchronise_among<size>(); }

private:
  LaneMask m_members;
};

/// A number that differs between waves, and from one moment to the next.
BLOCKWISE_DEVICE uint32_t arbitrary_number() {
  return (uint32_t(clock()) + blockIdx.x * 61 + threadIdx.y) * 0x9E3779B9U >> 16;
}

/// Where the vendor does not tell, some number that the team shares.
BLOCKWISE_DEVICE uint32_t multiprocessor_index() {
#if defined(__CUDACC__)
  uint32_t index;
  asm("mov.u32 %0, %%smid;" : "=r"(index));
  return index;
#else
  return blockIdx.x;
#endif
}

// Relaxed atomics; some Kokkos versions build theirs for 64 bits from a compare-and-swap loop.

BLOCKWISE_DEVICE uint64_t fetch_add(uint64_t* word, uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), amount);
}
BLOCKWISE_DEVICE void exchange(uint64_t* word, uint64_t value) {
  atomicExch(reinterpret_cast<unsigned long long*>(word), value);
}
BLOCKWISE_DEVICE void fetch_or(uint64_t* word, uint64_t bits) {
  atomicOr(reinterpret_cast<unsigned long long*>(word), bits);
}
BLOCKWISE_DEVICE uint32_t fetch_or(uint32_t* word, uint32_t bits) { return atomicOr(word, bits); }

/// Passes by the multiprocessor's own cache, which other multiprocessors do not update.
BLOCKWISE_DEVICE uint64_t load_afresh(const uint64_t* word) {
  return *static_cast<const volatile uint64_t*>(word);
}

} // namespace blockwise::detail
