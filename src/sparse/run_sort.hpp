// Sorts runs by key: a radix sort that looks only at the bits in which the keys differ.
#pragma once

#include <blockwise/detail/sparse/store.hpp>

namespace blockwise::detail::sparse {

/// Runs in the stripes of a log, or else in one piece.
struct RunList {
  static constexpr int tile_size = 2048;

  Run* runs;
  int64_t count;
  const Stripe* stripes = nullptr;
  uint32_t stripe_length = 0;
  uint32_t tiles_per_stripe = 0;
  uint32_t tile_count = uint32_t(ceil_div(count, tile_size));

  static RunList of(const EditLog& log, const Tally& tally) {
    const uint32_t tiles = ceil_div(tally.most_runs, tile_size);
    return {log.runs, tally.runs, log.stripes, log.stripe_length, tiles, tiles * tally.stripes};
  }

  struct Tile {
    const Run* runs;
    int count;
  };

  [[nodiscard]] BLOCKWISE_INLINE Tile tile(uint32_t index) const {
    int64_t first = int64_t(index) * tile_size;
    int64_t end = count;
    if (stripes != nullptr) {
      const uint32_t stripe = index / tiles_per_stripe;
      const int64_t base = int64_t(stripe) * stripe_length;
      first = base + int64_t(index % tiles_per_stripe) * tile_size;
      end = base + int64_t(stripes[stripe].filled(stripe_length) >> 32);
    }
    return {runs + first, int(clamp<int64_t>(end - first, 0, tile_size))};
  }
};

struct Digit {
  int shift;
  int bits;

  BLOCKWISE_INLINE uint32_t operator()(uint64_t key) const {
    return uint32_t(key >> shift) & low_bits(bits);
  }
};

/// Whether sorted run `i` is the first of its block.
struct StartsBlock {
  const Run* runs;
  BLOCKWISE_INLINE bool operator()(int64_t i) const {
    return i == 0 || runs[i].key != runs[i - 1].key;
  }
};

inline constexpr int most_device_digit_bits = 8;

#if defined(BLOCKWISE_ENABLE_DEVICE)

void sort_by_digit(const DeviceSpace& exec, const RunList& list, Digit digit, Run* target,
                   uint32_t* counters);
#endif

template <class Exec> struct RunSort {
  static int64_t counters_needed(const Exec& exec, const RunList& list);

  /// Leaves the runs in one piece, in the list's memory or in `spare`, and returns which.
  static Run* sort(const Exec& exec, const RunList& list, uint64_t varying_bits, Run* spare,
                   uint32_t* counters);
};

} // namespace blockwise::detail::sparse
