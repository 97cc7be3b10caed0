// One CPU thread's part in a sort of many segments.
#pragma once

#include <blockwise/detail/sort/simd_sort.hpp>
#include <blockwise/detail/sort/thread_sort.hpp>

namespace blockwise::detail::sorting {

template <class Order> struct WorkerMemory {
  using Word = std::conditional_t<sizeof(typename Order::Item) <= 4, int32_t, int64_t>;
  WidestVector* vectors = nullptr;
  Buffer<Word> words;
  Buffer<char> scratch; ///< a slot for each key of the longest segment
};

/// Takes segments one by one. It keeps those of numbers until it has enough to fill the vectors.
template <class Order, class List> class HostWorker {
  using Word = typename WorkerMemory<Order>::Word;
  using Key = typename List::Key;

public:
  static constexpr bool in_place = Order::total && !Order::ranked && sizeof(Key) == sizeof(Word) &&
                                   std::is_pointer_v<decltype(List::keys)>;
  /// Other numbers are copied to words, and back.
  static constexpr bool copies = Order::total && !in_place;

  HostWorker(const Order& order, const WorkerMemory<Order>& memory)
      : m_order(order), m_memory(memory) {}

  void add(const List& list, int64_t size) {
    if (size < 2) {
      return;
    }
    if (!Order::total || (Order::ranked && size > largest<int32_t>)) {
      return sort_alone(m_order, list, size, m_memory.scratch);
    }
    if (m_count == most_lists_at_once || (copies && m_used + size > m_memory.words.size)) {
      finish();
    }
    if constexpr (in_place) {
      m_words[m_count++] = {reinterpret_cast<Word*>(list.keys), size};
    } else if constexpr (copies) {
      m_words[m_count] = {m_memory.words.data + std::exchange(m_used, m_used + size), size};
      m_copied[m_count] = {list, copy(list, m_words[m_count])};
      ++m_count;
    }
  }

  void finish() {
    if constexpr (in_place) {
      sort_words(m_words, m_count, encoding_of<Key>(), m_memory.vectors);
    } else if constexpr (copies) {
      sort_words(m_words, m_count, Encoding<Word>(), m_memory.vectors);
      for (int i = 0; i < m_count; ++i) {
        copy_back(m_words[i], m_copied[i]);
      }
    }
    m_count = 0;
    m_used = 0;
  }

private:
  struct Copied {
    List list;
    bool exact;
  };

  /// A ranked word is a key above its rank. Returns false if wide keys lost their last bits to
  /// that.
  static bool copy(const List& list, const Buffer<Word>& words) {
    Word lowest = sizeof(Key) <= 4 ? ~largest<int32_t> : largest<Word>;
    Word highest = ~lowest;
    for (int64_t i = 0; i < words.size; ++i) {
      const Word ordinal = Order::item(list.get(i)).key;
      words.data[i] = ordinal;
      if constexpr (sizeof(Key) > 4) {
        lowest = min(lowest, ordinal);
        highest = max(highest, ordinal);
      }
    }
    if constexpr (Order::ranked) {
      const int rank_bits = bit_width(words.size - 1);
      const int lost = max(bit_width(uint64_t(highest) - uint64_t(lowest)) + rank_bits - 63, 0);
      for (int64_t i = 0; i < words.size; ++i) {
        words.data[i] = Word((uint64_t(words.data[i]) - uint64_t(lowest)) >> lost << rank_bits) | i;
      }
      return lost == 0;
    }
    return true;
  }

  void copy_back(const Buffer<Word>& words, const Copied& copied) const {
    const List& list = copied.list;
    if constexpr (Order::ranked) {
      const int rank_bits = bit_width(words.size - 1);
      auto* entries = buffer_in<typename List::Entry>(m_memory.scratch).data;
      copy_out(list, words.size, entries);
      for (int64_t i = 0; i < words.size; ++i) {
        list.set(i, entries[words.data[i] & low_bits<Word>(rank_bits)]);
      }
      if (!copied.exact) {
        sort_near_ties(list, words, rank_bits);
      }
    } else {
      for (int64_t i = 0; i < words.size; ++i) {
        list.keys[i] = key_of<Key>(words.data[i]);
      }
    }
  }

  /// Keys that differ only in their lost bits are still in their first order.
  void sort_near_ties(const List& list, const Buffer<Word>& words, int rank_bits) const {
    for (int64_t first = 0, end = 1; first < words.size; first = end++) {
      bool falls = false;
      for (; end < words.size && (words.data[end] ^ words.data[first]) >> rank_bits == 0; ++end) {
        falls |= m_order.less(list.keys[end], list.keys[end - 1]);
      }
      if (falls) {
        sort_alone(m_order, list + first, end - first, m_memory.scratch);
      }
    }
  }

  const Order& m_order;
  WorkerMemory<Order> m_memory;
  Buffer<Word> m_words[most_lists_at_once];
  Copied m_copied[most_lists_at_once];
  int m_count = 0;
  int64_t m_used = 0;
};

} // namespace blockwise::detail::sorting
