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
    } else {
      m_lists[m_count] = list;
      m_words[m_count++] = {m_memory.words.data + std::exchange(m_used, m_used + size), size};
    }
  }

  void finish() {
    if constexpr (in_place) {
      sort_words(m_words, m_count, encoding_of<Key>(), m_memory.vectors);
    } else if constexpr (copies && Order::ranked) {
      for_each_key([](const Key& key, Word& word) { word = tying_ordinal_of(key); });
      bool exact[most_lists_at_once] = {};
      for (int i = 0; i < m_count; ++i) {
        exact[i] = append_ranks(m_words[i]);
      }
      sort_words(m_words, m_count, Encoding<Word>(), m_memory.vectors);
      for (int i = 0; i < m_count; ++i) {
        follow_ranks(m_lists[i], m_words[i]);
        if (!exact[i]) {
          sort_near_ties(m_lists[i], m_words[i]);
        }
      }
    } else if constexpr (copies) {
      for_each_key([](const Key& key, Word& word) { word = ordinal_of(key); });
      sort_words(m_words, m_count, Encoding<Word>(), m_memory.vectors);
      for_each_key([](Key& key, Word word) { key = key_of<Key>(word); });
    }
    m_count = 0;
    m_used = 0;
  }

private:
  /// Strided lists may share their cache lines, so several take turns with a few keys each.
  template <class Visit> void for_each_key(const Visit& visit) const {
    constexpr bool strided = !std::is_pointer_v<decltype(List::keys)>;
    constexpr int together = strided ? 16 : 1;
    for (int group = 0; group < m_count; group += together) {
      const int group_end = min(group + together, m_count);
      int64_t longest = 0;
      for (int i = group; i < group_end; ++i) {
        longest = max(longest, m_words[i].size);
      }
      const int64_t turn = strided ? 8 : longest;
      for (int64_t first = 0; first < longest; first += turn) {
        for (int i = group; i < group_end; ++i) {
          const auto keys = m_lists[i].keys;
          const Buffer<Word> words = m_words[i];
          for (int64_t k = first; k < min(first + turn, words.size); ++k) {
            visit(keys[k], words.data[k]);
          }
        }
      }
    }
  }

  static int rank_bits(const Buffer<Word>& words) { return bit_width(words.size - 1); }

  /// Returns false if wide keys lost their last bits to the ranks.
  static bool append_ranks(Buffer<Word> words) {
    Word lowest = ~largest<int32_t>;
    Word highest = largest<int32_t>;
    if constexpr (sizeof(Key) > 4) {
      lowest = highest = words.data[0];
      for (int64_t i = 0; i < words.size; ++i) {
        lowest = min(lowest, words.data[i]);
        highest = max(highest, words.data[i]);
      }
    }
    const int shift = rank_bits(words);
    const int lost = max(bit_width(uint64_t(highest) - uint64_t(lowest)) + shift - 63, 0);
    for (int64_t i = 0; i < words.size; ++i) {
      words.data[i] = Word((uint64_t(words.data[i]) - uint64_t(lowest)) >> lost << shift) | i;
    }
    return lost == 0;
  }

  void follow_ranks(List list, Buffer<Word> words) const {
    const Word mask = low_bits<Word>(rank_bits(words));
    auto* entries = buffer_in<typename List::Entry>(m_memory.scratch).data;
    copy_out(list, words.size, entries);
    for (int64_t i = 0; i < words.size; ++i) {
      list.set(i, entries[words.data[i] & mask]);
    }
  }

  /// Keys that differ only in their lost bits are still in their first order.
  void sort_near_ties(const List& list, const Buffer<Word>& words) const {
    const int shift = rank_bits(words);
    for (int64_t first = 0, end = 1; first < words.size; first = end++) {
      bool falls = false;
      for (; end < words.size && (words.data[end] ^ words.data[first]) >> shift == 0; ++end) {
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
  List m_lists[most_lists_at_once];
  int m_count = 0;
  int64_t m_used = 0;
};

} // namespace blockwise::detail::sorting
