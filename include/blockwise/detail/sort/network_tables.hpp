// Which pairs a sorting network compares. Every pair puts its smaller item first, so a network
// also sorts fewer items if it skips the pairs that reach past them.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <utility>

namespace blockwise::detail::sorting {

enum class Network {
  sort,  ///< Batcher's odd-even merge sort
  merge, ///< of two ascending halves
  clean  ///< of items that fall and then rise, or any rotation of such
};

struct Pairs {
  int count = 0;
  int low[192] = {};
  int high[192] = {};

  constexpr void add(int a, int b) {
    low[count] = a;
    high[count++] = b;
  }
};

constexpr Pairs sorting_pairs(int size) {
  Pairs pairs;
  for (int run = 1; run < size; run *= 2) {
    for (int distance = run; distance > 0; distance /= 2) {
      for (int i = 0; i + distance < size; ++i) {
        const bool same_merge = i / (2 * run) == (i + distance) / (2 * run);
        if (same_merge && i / distance % 2 == (distance == run ? 0 : 1)) {
          pairs.add(i, i + distance);
        }
      }
    }
  }
  return pairs;
}

constexpr Pairs bitonic_pairs(int size, bool mirrored) {
  Pairs pairs;
  for (int distance = size / 2; distance > 0; distance /= 2) {
    for (int i = 0; i < size; ++i) {
      if ((i & distance) == 0) {
        pairs.add(i, mirrored && distance == size / 2 ? size - 1 - i : i + distance);
      }
    }
  }
  return pairs;
}

template <Network Kind, int Size> struct PairsOf {
  static constexpr Pairs all =
      Kind == Network::sort ? sorting_pairs(Size) : bitonic_pairs(Size, Kind == Network::merge);
  using Indices = std::make_integer_sequence<int, all.count>;
  template <int Index> static constexpr int low = all.low[Index];
  template <int Index> static constexpr int high = all.high[Index];
};

/// A group of one, with the interface of those in thread_groups.hpp.
struct Alone {
  BLOCKWISE_INLINE static int rank() { return 0; }
  BLOCKWISE_INLINE static int size() { return 1; }
  BLOCKWISE_INLINE static void barrier() {}
  template <class T> BLOCKWISE_INLINE static T broadcast(T value) { return value; }
};

} // namespace blockwise::detail::sorting
