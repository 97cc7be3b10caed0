// What a sorting network holds in its registers, and how it compares them.
#pragma once

#include <blockwise/detail/backend/choice.hpp>
#include <blockwise/detail/sort/comparators.hpp>
#include <blockwise/detail/sort/sequence.hpp>

namespace blockwise::detail::sorting {

enum Ties { any_order, keep_order };

inline constexpr int most_per_lane = 16;

/// How many values of this size fit the registers that a thread gives to a sort.
constexpr int fitting_registers(std::size_t size, int most) {
  return most > 2 && most * size > 128 ? fitting_registers(size, most / 2) : most;
}

// Field by field, so that padding takes no registers.

template <class Key, class Tag>
BLOCKWISE_INLINE void swap_items_if(bool due, Tagged<Key, Tag>& a, Tagged<Key, Tag>& b) {
  swap_if(due, a.key, b.key);
  if constexpr (!is_nothing<Tag>) {
    swap_if(due, a.tag, b.tag);
  }
}

template <class Key, class Tag>
BLOCKWISE_INLINE void replace_item_if(bool due, Tagged<Key, Tag>& item,
                                      const Tagged<Key, Tag>& other) {
  replace_if(due, item.key, other.key);
  if constexpr (!is_nothing<Tag>) {
    replace_if(due, item.tag, other.tag);
  }
}

/// An entry is a key and its value, as the caller stores them. An item is what stands for it
/// during the sort.
template <class Key, class Value, class Less, Ties Rule> struct Order {
  static constexpr bool numeric = std::is_same_v<Less, Ascending> && has_ordinal<Key>;
  /// Items carry their first position, which breaks ties. Equal integers cannot be told apart.
  static constexpr bool ranked =
      Rule == Ties::keep_order && !(numeric && std::is_integral_v<Key> && is_nothing<Value>);
  /// Items that tie are identical, and fillers go after all. With any other order, fillers must lie
  /// at the end, and be left there.
  static constexpr bool total = numeric && (ranked || is_nothing<Value>);

  using Entry = Tagged<Key, Value>;
  using Item = Tagged<std::conditional_t<numeric, Ordinal<Key>, Key>,
                      std::conditional_t<ranked, int32_t, Value>>;
  static constexpr int per_lane = fitting_registers(sizeof(Item), most_per_lane);

  Less less;

  BLOCKWISE_INLINE static Item item(const Entry& entry, [[maybe_unused]] int rank = 0) {
    if constexpr (numeric && ranked) {
      return {tying_ordinal_of(entry.key), rank};
    } else if constexpr (numeric) {
      return {ordinal_of(entry.key), entry.get_tag()};
    } else if constexpr (ranked) {
      return {entry.key, rank};
    } else {
      return entry;
    }
  }

  /// A ranked item reads from the `source` of its entry, which must still be intact.
  template <class Source>
  BLOCKWISE_INLINE static Entry entry(const Item& item, [[maybe_unused]] const Source& source,
                                      [[maybe_unused]] bool present = true) {
    if constexpr (ranked) {
      Entry entry;
      __builtin_memset(static_cast<void*>(&entry), 0, sizeof(Entry));
      if constexpr (!is_nothing<Value>) {
        if (present) {
          entry.tag = source.get(item.tag).tag;
        }
      }
      if constexpr (numeric) {
        entry.key = key_of_tying<Key>(item.key);
        if (present && is_shared<Key>(item.key)) {
          entry.key = source.get(item.tag).key;
        }
      } else {
        entry.key = item.key;
      }
      return entry;
    } else if constexpr (numeric) {
      return {key_of<Key>(item.key), item.get_tag()};
    } else {
      return item;
    }
  }

  /// What fills the registers past the end of a source that is not empty. A comparator may look up
  /// its arguments, so it gets only real keys.
  template <class Source> BLOCKWISE_INLINE static Entry filler_entry(const Source& source) {
    if constexpr (total) {
      Entry entry;
      __builtin_memset(static_cast<void*>(&entry), 0, sizeof(Entry));
      entry.key = last_key<Key>();
      return entry;
    } else {
      return source.get(0);
    }
  }
  template <class Store, class Index>
  BLOCKWISE_INLINE static Item filler_item(const Store& store, [[maybe_unused]] Index present) {
    if constexpr (total) {
      return item(filler_entry(store), largest<int32_t>);
    } else {
      return store.get(present);
    }
  }

  [[nodiscard]] BLOCKWISE_INLINE bool before(const Item& a, const Item& b) const {
    if constexpr (numeric && ranked && sizeof(Key) <= 4) {
      const auto joined = [](const Item& item) {
        return int64_t(uint64_t(uint32_t(item.key)) << 32 | uint32_t(item.tag));
      };
      return joined(a) < joined(b);
    } else if constexpr (numeric && ranked) {
      return (a.key < b.key) | ((a.tag < b.tag) & (a.key <= b.key));
    } else if constexpr (numeric) {
      return a.key < b.key;
    } else if constexpr (ranked) {
      const bool rises = less(a.key, b.key);
      const bool falls = less(b.key, a.key);
      return rises | ((a.tag < b.tag) & !falls);
    } else {
      return less(a.key, b.key);
    }
  }

  /// One comparison decides for both, so no comparator can make it lose an item.
  BLOCKWISE_INLINE void exchange(Item& low, Item& high, [[maybe_unused]] bool present) const {
    if constexpr (total && sizeof(Item) == 4) {
      const auto first = low.key;
      low.key = scalar::smaller(first, high.key);
      high.key = scalar::larger(first, high.key);
    } else {
      const bool falls = before(high, low);
      swap_items_if((total || present) && falls, low, high);
    }
  }
};

template <Ties Rule, class List, class Less> BLOCKWISE_INLINE auto order_of(const Less& less) {
  return Order<typename List::Key, typename List::Value, decltype(callable(less)), Rule>{
      callable(less)};
}

/// A sequence, read and written as items that carry no rank.
template <class Order, class List> struct ItemsIn {
  List list;

  template <class Index> [[nodiscard]] BLOCKWISE_INLINE auto get(Index index) const {
    return Order::item(list.get(index));
  }
  template <class Index>
  BLOCKWISE_INLINE void set(Index index, const typename Order::Item& item) const {
    list.set(index, Order::entry(item, list));
  }
  BLOCKWISE_INLINE ItemsIn operator+(int64_t count) const { return {list + count}; }
};

} // namespace blockwise::detail::sorting
