// Stable merging in place: rotations cut a merge into pieces that are small enough to finish.
#pragma once

#include <blockwise/detail/sort/network.hpp>

namespace blockwise::detail::sorting {

/// Two sorted runs that follow each other.
struct Runs {
  int64_t first;
  int64_t left;
  int64_t right;
};

/// How many of the first `count` merged keys come from the left run.
template <class Less, class Keys, class Index>
BLOCKWISE_INLINE Index left_share(const Less& less, const Keys& left, Index left_size,
                                  const Keys& right, Index right_size, Index count) {
  Index low = max<Index>(0, count - right_size);
  Index high = min(count, left_size);
  while (low < high) {
    const Index middle = (low + high) >> 1;
    if (less(right[count - 1 - middle], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

template <class Less, class Keys>
BLOCKWISE_INLINE int64_t left_share(const Less& less, const Keys& keys, const Runs& runs,
                                    int64_t count) {
  return left_share(less, keys + runs.first, runs.left, keys + (runs.first + runs.left), runs.right,
                    count);
}

template <class Team, class List>
BLOCKWISE_INLINE void reverse(const Team& team, const List& list, int64_t size) {
  for (int64_t i = team.rank(); i < size / 2; i += team.size()) {
    list.swap(i, size - 1 - i);
  }
}

/// Rotates until each `piece` of the runs holds the entries that belong there, and passes those
/// pieces that are still two runs to `finish`.
template <class Team, class Less, class List, class Finish>
BLOCKWISE_INLINE void cut_merge(const Team& team, const Less& less, const List& list, Runs runs,
                                int64_t piece, const Finish& finish) {
  struct {
    int64_t left, right;
  } waiting[40];
  int depth = 0;
  while (true) {
    const int64_t size = runs.left + runs.right;
    const bool mixed = runs.left > 0 && runs.right > 0;
    if (mixed && size > piece) {
      int64_t half = piece;
      while (2 * half < size) {
        half *= 2;
      }
      team.barrier();
      // One thread searches, since an inconsistent comparator could split the team.
      const int64_t left =
          team.broadcast(team.rank() == 0 ? left_share(less, list.keys, runs, half) : 0);
      const int64_t later = runs.left - left;
      const int64_t sooner = half - left;
      if (later > 0 && sooner > 0) {
        const List middle = list + (runs.first + left);
        reverse(team, middle, later);
        reverse(team, middle + later, sooner);
        team.barrier();
        reverse(team, middle, later + sooner);
      }
      waiting[depth++] = {later, runs.right - sooner};
      runs = {runs.first, left, sooner};
    } else {
      if (mixed) {
        finish(runs);
      }
      if (depth-- == 0) {
        return;
      }
      runs = {runs.first + size, waiting[depth].left, waiting[depth].right};
    }
  }
}

/// Cuts the merge of every two runs of this length.
template <class Team, class Less, class List, class Finish>
BLOCKWISE_INLINE void cut_merges(const Team& team, const Less& less, const List& list, int64_t size,
                                 int64_t run, int64_t piece, const Finish& finish) {
  for (int64_t first = 0; first + run < size; first += 2 * run) {
    cut_merge(team, less, list, {first, run, min(run, size - first - run)}, piece, finish);
  }
  team.barrier();
}

} // namespace blockwise::detail::sorting
