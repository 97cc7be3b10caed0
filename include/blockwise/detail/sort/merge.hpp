// Stable merging through a buffer, in one thread.
#pragma once

#include <blockwise/detail/sort/rotation.hpp>

namespace blockwise::detail::sorting {

/// Memory that a sort may overwrite.
template <class T> struct Buffer {
  T* data = nullptr;
  int64_t size = 0;
};

/// A merge from a copy of two runs back to their list.
template <class Entry> class Merger {
public:
  Merger() = default;
  /// `copy` holds the entries of the runs, from their first on.
  BLOCKWISE_INLINE Merger(const Entry* copy, const Runs& runs)
      : m_left(copy), m_left_end(copy + runs.left), m_right(m_left_end),
        m_right_end(m_right + runs.right), m_target(runs.first) {}

  [[nodiscard]] BLOCKWISE_INLINE int64_t size() const {
    return (m_left_end - m_left) + (m_right_end - m_right);
  }

  /// Splits off the merge that makes the next `count` entries.
  template <class Less> BLOCKWISE_INLINE Merger take_front(const Less& less, int64_t count) {
    const int64_t share = left_share(less, Keys{m_left}, int64_t(m_left_end - m_left),
                                     Keys{m_right}, int64_t(m_right_end - m_right), count);
    Merger front = *this;
    front.m_left_end = m_left += share;
    front.m_right_end = m_right += count - share;
    m_target += count;
    return front;
  }

  template <class Less, class List> BLOCKWISE_INLINE void run(const Less& less, const List& list) {
    // Each step of a merge waits for the one before, so the parts of a long one advance in turn.
    constexpr int count = 4;
    if (size() < 64 * count) {
      return finish(less, list);
    }
    Merger parts[count];
    BLOCKWISE_ALWAYS_UNROLL
    for (int part = 0; part < count; ++part) {
      parts[part] = take_front(less, size() / (count - part));
    }
    for (int64_t steps = largest<int64_t>; steps > 0;) {
      BLOCKWISE_ALWAYS_UNROLL
      for (const Merger& part : parts) {
        steps = min<int64_t>(steps,
                             min(part.m_left_end - part.m_left, part.m_right_end - part.m_right));
      }
      for (int64_t i = 0; i < steps; ++i) {
        BLOCKWISE_ALWAYS_UNROLL
        for (Merger& part : parts) {
          part.step(less, list);
        }
      }
    }
    BLOCKWISE_ALWAYS_UNROLL
    for (Merger& part : parts) {
      part.finish(less, list);
    }
  }

private:
  struct Keys {
    const Entry* entries;
    BLOCKWISE_INLINE const auto& operator[](int64_t index) const { return entries[index].key; }
  };

  template <class Less, class List> BLOCKWISE_INLINE void step(const Less& less, const List& list) {
    const bool from_right = less(m_right->key, m_left->key);
    Entry next = *m_left;
    replace_item_if(from_right, next, *m_right);
    list.set(m_target++, next);
    m_left += int(!from_right);
    m_right += int(from_right);
  }

  template <class Less, class List>
  BLOCKWISE_INLINE void finish(const Less& less, const List& list) {
    while (m_left < m_left_end && m_right < m_right_end) {
      step(less, list);
    }
    while (m_left < m_left_end) {
      list.set(m_target++, *m_left++);
    }
    while (m_right < m_right_end) {
      list.set(m_target++, *m_right++);
    }
  }

  const Entry* m_left = nullptr;
  const Entry* m_left_end = nullptr;
  const Entry* m_right = nullptr;
  const Entry* m_right_end = nullptr;
  int64_t m_target = 0;
};

template <class List>
BLOCKWISE_INLINE void copy_out(const List& list, int64_t size, typename List::Entry* copy) {
  for (int64_t i = 0; i < size; ++i) {
    copy[i] = list.get(i);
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
    if (less(list.keys[middle], list.keys[middle - 1])) {
      copy_out(list + piece.first, piece.left + piece.right, buffer.data);
      Merger<typename List::Entry>(buffer.data, piece).run(less, list);
    }
  });
}

} // namespace blockwise::detail::sorting
