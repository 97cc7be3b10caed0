// How a sort lays out its scratch memory.
#pragma once

#include <blockwise/detail/sort/merge.hpp>

namespace blockwise::detail::sorting {

/// Holds an item during the sort, and then its entry.
template <class Order> union Slot {
  typename Order::Item item;
  typename Order::Entry entry;
  BLOCKWISE_INLINE Slot() {}
};

template <class Order> struct ItemsInSlots {
  Slot<Order>* slots;

  [[nodiscard]] BLOCKWISE_INLINE auto get(int index) const { return slots[index].item; }
  BLOCKWISE_INLINE void set(int index, const typename Order::Item& item) const {
    slots[index].item = item;
  }
  BLOCKWISE_INLINE ItemsInSlots operator+(int count) const { return {slots + count}; }
};

/// The target may be the source.
template <class Team, class Order, class List>
BLOCKWISE_INLINE void write_from_slots(const Team& team, Slot<Order>* slots, const List& source,
                                       const List& target, int size) {
  team.barrier();
  if constexpr (Order::ranked) {
    constexpr int batch = 4; // of loads that overlap
    for (int first = team.rank(); first < size; first += batch * team.size()) {
      typename Order::Entry entries[batch];
      BLOCKWISE_UNROLL
      for (int i = 0; i < batch; ++i) {
        const int index = first + i * team.size();
        entries[i] = Order::entry(slots[index < size ? index : first].item, source);
      }
      BLOCKWISE_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (const int index = first + i * team.size(); index < size) {
          slots[index].entry = entries[i];
        }
      }
    }
    team.barrier();
  }
  for (int i = team.rank(); i < size; i += team.size()) {
    if constexpr (Order::ranked) {
      target.set(i, slots[i].entry);
    } else {
      target.set(i, Order::entry(slots[i].item, source));
    }
  }
}

/// What Kokkos grants a team on every GPU, rounded down to a power of two.
inline constexpr int most_scratch_bytes = 32 << 10;

/// As many `T` as the bytes hold, after aligning them.
template <class T> BLOCKWISE_INLINE Buffer<T> buffer_in(Buffer<char> bytes) {
  const auto skipped = int64_t(-reinterpret_cast<std::uintptr_t>(bytes.data) % alignof(T));
  return {reinterpret_cast<T*>(bytes.data + skipped),
          int64_t(uint64_t(max<int64_t>(bytes.size - skipped, 0)) / sizeof(T))};
}

} // namespace blockwise::detail::sorting
