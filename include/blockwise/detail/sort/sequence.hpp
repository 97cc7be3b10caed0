// The keys that a sort works on, with the values that follow them.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <cstddef>

namespace blockwise::detail::sorting {

struct Nothing {};
template <class T> inline constexpr bool is_nothing = std::is_same_v<T, Nothing>;

/// Two equal words are aligned to move as one.
template <class Key, class Tag>
inline constexpr std::size_t tagged_alignment =
    sizeof(Key) == sizeof(Tag) && (sizeof(Key) == 4 || sizeof(Key) == 8)
        ? 2 * sizeof(Key)
        : max(alignof(Key), alignof(Tag));

/// The unions spare both types a default constructor.
template <class Key, class Tag> struct alignas(tagged_alignment<Key, Tag>) Tagged {
  union {
    Key key;
  };
  union {
    Tag tag;
  };
  BLOCKWISE_INLINE Tagged() {}
  BLOCKWISE_INLINE Tagged(const Key& own_key, const Tag& own_tag) : key(own_key), tag(own_tag) {}
  [[nodiscard]] BLOCKWISE_INLINE Tag get_tag() const { return tag; }
};

template <class Key> struct Tagged<Key, Nothing> {
  union {
    Key key;
  };
  BLOCKWISE_INLINE Tagged() {}
  BLOCKWISE_INLINE Tagged(const Key& own_key, Nothing /*tag*/) : key(own_key) {}
  [[nodiscard]] BLOCKWISE_INLINE Nothing get_tag() const { return {}; }
};

// A column is a pointer, or one of these two.

template <class T> struct Strided {
  T* data;
  int64_t stride = 1;

  BLOCKWISE_INLINE T& operator[](int64_t index) const { return data[index * stride]; }
  BLOCKWISE_INLINE Strided operator+(int64_t count) const { return {&(*this)[count], stride}; }
};

struct NoColumn {
  BLOCKWISE_INLINE Nothing operator[](int64_t /*index*/) const { return {}; }
  BLOCKWISE_INLINE NoColumn operator+(int64_t /*count*/) const { return {}; }
};

/// Moves a column by this many elements of memory, whatever its stride.
template <class T> BLOCKWISE_INLINE T* displaced_by(T* column, int64_t step) {
  return column + step;
}
template <class T>
BLOCKWISE_INLINE Strided<T> displaced_by(const Strided<T>& column, int64_t step) {
  return {column.data + step, column.stride};
}
BLOCKWISE_INLINE NoColumn displaced_by(NoColumn column, int64_t /*step*/) { return column; }

template <class T> BLOCKWISE_INLINE T*& start_of(T*& column) { return column; }
template <class T> BLOCKWISE_INLINE T*& start_of(Strided<T>& column) { return column.data; }

template <class Column>
using ElementOf = std::remove_reference_t<decltype(std::declval<Column>()[0])>;

template <class Keys, class Values> struct Sequence {
  using Key = ElementOf<Keys>;
  using Value = ElementOf<Values>;
  using Entry = Tagged<Key, Value>;
  static_assert(!std::is_const_v<Key> && !std::is_const_v<Value>,
                "A sort works in place, so its keys and values cannot be const.");
  static_assert(std::is_trivially_copyable_v<Key> && std::is_trivially_copyable_v<Value>,
                "Keys and values must be trivially copyable.");

  Keys keys;
  Values values;

  template <class Index> [[nodiscard]] BLOCKWISE_INLINE Entry get(Index index) const {
    return {keys[index], values[index]};
  }
  template <class Index> BLOCKWISE_INLINE void set(Index index, const Entry& entry) const {
    keys[index] = entry.key;
    if constexpr (!is_nothing<Value>) {
      values[index] = entry.tag;
    }
  }
  BLOCKWISE_INLINE void swap(int64_t a, int64_t b) const {
    const Entry first = get(a);
    set(a, get(b));
    set(b, first);
  }
  BLOCKWISE_INLINE Sequence operator+(int64_t count) const {
    return {keys + count, values + count};
  }
};

template <class Keys, class Values>
BLOCKWISE_INLINE Sequence<Keys, Values> sequence_of(const Keys& keys, const Values& values) {
  return {keys, values};
}

template <class List> struct Segment {
  List list;
  int64_t size;
};

} // namespace blockwise::detail::sorting
