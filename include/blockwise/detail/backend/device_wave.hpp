// Votes and exchanges among all or some of the GPU threads that run in lockstep.
#pragma once

#include <blockwise/detail/backend/choice.hpp>
#include <blockwise/detail/backend/device_lanes.hpp>

namespace blockwise::detail {

using LaneMask = std::conditional_t<native_lane_width == 32, uint32_t, uint64_t>;

class Wave {
public:
  static constexpr int size = native_lane_width;

  BLOCKWISE_DEVICE explicit Wave(LaneMask members = ~LaneMask(0)) : m_members(members) {}

  /// Whether all lanes happen to be here together and pass the same `subject`.
  BLOCKWISE_DEVICE static bool all_agree_on(uint64_t subject) {
    return present() == ~LaneMask(0) && Wave().ballot(subject != Wave().from(0, subject)) == 0;
  }

  /// The lanes that happen to be here together and pass the same `subject`.
  BLOCKWISE_DEVICE static Wave agreeing_on(uint64_t subject) {
    Wave rest(present());
    while (true) {
      const LaneMask same = rest.ballot(subject == rest.from(rest.first(), subject));
      if ((same >> lane() & 1) != 0) {
        return Wave(same);
      }
      rest.m_members &= ~same;
    }
  }

  BLOCKWISE_DEVICE static int lane() {
#if defined(__CUDACC__)
    int lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
#else
    return int(__lane_id());
#endif
  }
  BLOCKWISE_DEVICE static LaneMask lanes_below() { return low_bits<LaneMask>(lane()); }

  BLOCKWISE_DEVICE LaneMask members() const { return m_members; }
  BLOCKWISE_DEVICE int first() const { return trailing_zeros(m_members); }

  BLOCKWISE_DEVICE LaneMask ballot(bool vote) const {
#if defined(__CUDACC__)
    return __ballot_sync(m_members, vote);
#else
    return LaneMask(__ballot(vote)) & m_members;
#endif
  }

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
    WordsOf<T, uint32_t> words(value);
    BLOCKWISE_UNROLL
    for (uint32_t& word : words.at) {
#if defined(__CUDACC__)
      word = __shfl_sync(m_members, word, source);
#else
      word = __shfl(word, source & (size - 1));
#endif
    }
    words.copy_to(value);
    return value;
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
  BLOCKWISE_DEVICE static LaneMask present() {
#if defined(__CUDACC__)
    return __activemask();
#else
    return LaneMask(__ballot(1));
#endif
  }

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
