// A wave of 64 lanes made of two NVIDIA warps, with the calls of `VendorWave`. It is slow, and
// serves to test at AMD's width. The warps talk through team storage, and poll: a named barrier
// would wait for whole warps, but any subset of a wave may take part.
#pragma once

#include <blockwise/detail/backend/device_memory.hpp>
#include <blockwise/detail/backend/vendor_wave.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "BLOCKWISE_EMULATE_64_LANES needs threads that are scheduled independently: Volta or later."
#endif

namespace blockwise::detail {

class PairedWarps {
  using Warp = VendorWave;

public:
  static constexpr int size = 2 * Warp::size;
  using Mask = uint64_t;

  BLOCKWISE_DEVICE static int lane() { return thread() % size; }

  /// The two warps count as together if they come within a short time of each other, from
  /// whichever call. So every call must be followed by the same exchanges.
  __device__ __noinline__ static Mask present() {
    const uint32_t own = Warp::present();
    const int leader = trailing_zeros(own);
    uint32_t other = 0;
    if (Warp::lane() == leader) {
      other = is_upper() ? answer_offer(own) : make_offer(own);
    }
    return joined(own, Warp::from<Warp::size>(own, other, leader));
  }

  BLOCKWISE_DEVICE static Mask ballot(Mask members, bool vote) {
    const uint32_t own = Warp::ballot(own_half(members), vote);
    const Mask others = members & joined(0, ~0U);
    return joined(own, others == 0 ? 0 : from_either(members, own, trailing_zeros(others)));
  }

  template <int Width> BLOCKWISE_DEVICE static void barrier(Mask members) {
    if constexpr (Width < size) {
      Warp::barrier<Width>(own_half(members));
    } else {
      meet(members);
    }
  }

  template <int Width>
  BLOCKWISE_DEVICE static uint32_t from(Mask members, uint32_t word, int source) {
    if constexpr (Width < size) {
      return Warp::from<Width>(own_half(members), word, source);
    } else {
      return from_either(members, word, source & (size - 1));
    }
  }

  template <int Width>
  BLOCKWISE_DEVICE static uint32_t across(Mask members, uint32_t word, int bits) {
    return from<Width>(members, word, lane() ^ bits);
  }

private:
  // Nothing clears team storage before a user's kernel. So a signal is an unlikely number, which is
  // always taken away again, and anything else is silence.
  static constexpr uint32_t knock = 0x7FB5C3A9;
  static constexpr uint32_t offered = 0x7FA61D47;
  static constexpr uint32_t answered = 0x7F9E82B3;
  static constexpr int most_polls = 256;
  static constexpr int most_threads = 1024;

  struct Mailbox {
    unsigned long long offer;   ///< a signal, and the lanes of the warp that gave it
    std::uint16_t halves[size]; ///< whole words would leave the compressor too little storage
    uint32_t doors[Warp::size]; ///< by the first lane of a group
  };
  struct Mailboxes {
    Mailbox of_wave[most_threads / size];
  };

  BLOCKWISE_DEVICE static int thread() {
    return int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
  }
  BLOCKWISE_DEVICE static bool is_upper() { return lane() >= Warp::size; }
  BLOCKWISE_DEVICE static volatile Mailbox& mailbox() {
    return team_storage<Mailboxes>().of_wave[thread() / size];
  }

  BLOCKWISE_DEVICE static uint64_t pair(uint32_t high, uint32_t low) {
    return uint64_t(high) << 32 | low;
  }
  BLOCKWISE_DEVICE static Mask joined(uint32_t own, uint32_t other) {
    return is_upper() ? pair(own, other) : pair(other, own);
  }
  BLOCKWISE_DEVICE static uint32_t own_half(Mask lanes) {
    return uint32_t(is_upper() ? lanes >> 32 : lanes);
  }

  /// The lower warp knocks, and waits until the upper one has heard it.
  __device__ __noinline__ static void meet(Mask members) {
    const uint32_t own = own_half(members);
    Warp::barrier<Warp::size>(own);
    if (members != joined(own, 0) && Warp::lane() == trailing_zeros(own)) {
      volatile uint32_t& door = mailbox().doors[trailing_zeros(members)];
      const uint32_t for_these = knock ^ uint32_t(members >> 32);
      __threadfence_block();
      if (is_upper()) {
        while (door != for_these) {
        }
        door = knock;
      } else {
        door = for_these;
        while (door == for_these) {
        }
      }
      __threadfence_block();
    }
    Warp::barrier<Warp::size>(own);
  }

  __device__ __noinline__ static uint32_t from_either(Mask members, uint32_t word, int source) {
    for (int half = 0; half < 2; ++half) {
      mailbox().halves[lane()] = std::uint16_t(word);
      meet(members);
      word = word >> 16 | uint32_t(mailbox().halves[source]) << 16;
      meet(members);
    }
    return word;
  }

  BLOCKWISE_DEVICE static bool replace_offer(uint64_t expected, uint64_t next) {
    return atomicCAS(const_cast<unsigned long long*>(&mailbox().offer), expected, next) == expected;
  }

  /// Returns the lanes of the upper warp that answer, if any do.
  BLOCKWISE_DEVICE static uint32_t make_offer(uint32_t own) {
    const uint64_t before = mailbox().offer;
    const uint64_t offer = pair(offered, own);
    if (before >> 32 == offered || before >> 32 == answered || !replace_offer(before, offer)) {
      return 0;
    }
    for (int poll = 0; poll < most_polls && mailbox().offer == offer; ++poll) {
    }
    if (replace_offer(offer, 0)) {
      return 0;
    }
    const uint64_t answer = mailbox().offer;
    mailbox().offer = 0;
    return uint32_t(answer);
  }

  /// Returns the lanes of the lower warp that offer, if any do.
  BLOCKWISE_DEVICE static uint32_t answer_offer(uint32_t own) {
    for (int poll = 0; poll < most_polls; ++poll) {
      const uint64_t offer = mailbox().offer;
      if (offer >> 32 == offered && replace_offer(offer, pair(answered, own))) {
        return uint32_t(offer);
      }
    }
    return 0;
  }
};

} // namespace blockwise::detail
