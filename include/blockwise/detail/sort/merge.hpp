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
template <class Less, class Keys>
BLOCKWISE_INLINE int64_t left_share(const Less& less, const Keys& keys, const Runs& runs,
                                    int64_t count) {
  int64_t low = max<int64_t>(0, count - runs.right);
  int64_t high = min(count, runs.left);
  while (low < high) {
    const int64_t middle = (low + high) >> 1;
    if (less(keys[runs.first + runs.left + count - 1 - middle], keys[runs.first + middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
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

/// Memory that a sort may overwrite.
template <class T> struct Buffer {
  T* data = nullptr;
  int64_t size = 0;
};

/// The progress of a merge from a buffer to a list.
template <class Entry> struct Cursor {
  const Entry* left;
  const Entry* left_end;
  const Entry* right;
  const Entry* right_end;
  int64_t target;

  [[nodiscard]] BLOCKWISE_INLINE int64_t safe_steps() const {
    return min(left_end - left, right_end - right);
  }

  template <class Less, class List> BLOCKWISE_INLINE void step(const Less& less, const List& list) {
    const bool from_right = less(right->key, left->key);
    Entry next = *left;
    replace_item_if(from_right, next, *right);
    list.set(target++, next);
    left += int(!from_right);
    right += int(from_right);
  }

  template <class Less, class List>
  BLOCKWISE_INLINE void finish(const Less& less, const List& list) {
    while (left < left_end && right < right_end) {
      step(less, list);
    }
    while (left < left_end) {
      list.set(target++, *left++);
    }
    while (right < right_end) {
      list.set(target++, *right++);
    }
  }
};

/// The buffer must hold both runs. Each step of a merge waits for the one before, so `Parts` of it
/// advance in turn.
template <int Parts, class Less, class List>
BLOCKWISE_INLINE void merge_through(const Less& less, const List& list, const Runs& runs,
                                    typename List::Entry* buffer) {
  const int64_t size = runs.left + runs.right;
  for (int64_t i = 0; i < size; ++i) {
    buffer[i] = list.get(runs.first + i);
  }
  Cursor<typename List::Entry> cursors[Parts];
  int64_t done = 0;
  int64_t share = 0;
  BLOCKWISE_UNROLL_ALL
  for (int part = 0; part < Parts; ++part) {
    const int64_t end = size * (part + 1) / Parts;
    // The shares of an inconsistent comparator could overlap.
    const int64_t next = clamp(left_share(less, list.keys, runs, end), share, share + end - done);
    cursors[part] = {buffer + share, buffer + next, buffer + runs.left + done - share,
                     buffer + runs.left + end - next, runs.first + done};
    done = end;
    share = next;
  }
  for (int64_t steps = Parts > 1 ? size : 0; steps > 0;) {
    for (const auto& cursor : cursors) {
      steps = min(steps, cursor.safe_steps());
    }
    for (int64_t i = 0; i < steps; ++i) {
      BLOCKWISE_UNROLL_ALL
      for (auto& cursor : cursors) {
        cursor.step(less, list);
      }
    }
  }
  BLOCKWISE_UNROLL_ALL
  for (auto& cursor : cursors) {
    cursor.finish(less, list);
  }
}

/// One thread's merge of `runs`, with a buffer of any size.
template <class Less, class List>
BLOCKWISE_FUNCTION void merge_alone(const Less& less, const List& list, const Runs& runs,
                                    Buffer<typename List::Entry> buffer) {
  constexpr int own_size = max<int>(1, 256 / sizeof(typename List::Entry));
  typename List::Entry own[own_size];
  if (buffer.size < own_size) {
    buffer = {own, own_size};
  }
  cut_merge(Alone(), less, list, runs, buffer.size, [&](const Runs& piece) {
    const int64_t middle = piece.first + piece.left;
    if (!less(list.keys[middle], list.keys[middle - 1])) {
      return;
    }
    if (piece.left + piece.right > 256) {
      merge_through<4>(less, list, piece, buffer.data);
    } else {
      merge_through<1>(less, list, piece, buffer.data);
    }
  });
}

} // namespace blockwise::detail::sorting
