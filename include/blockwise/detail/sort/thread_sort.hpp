// Sorts in one thread.
#pragma once

#include <blockwise/detail/sort/scratch.hpp>

#if defined(BLOCKWISE_DEVICE_PASS)
#include <blockwise/detail/backend/device_memory.hpp>
#endif

namespace blockwise::detail::sorting {

#if defined(BLOCKWISE_DEVICE_PASS)
// Threads in lockstep share the path through a network, but not that through a quicksort.
inline constexpr int longest_in_registers = 32;
inline constexpr int longest_by_network = 1024;
#else
inline constexpr int longest_in_registers = 16;
inline constexpr int longest_by_network = 0;
#endif

template <class Order>
inline constexpr int thread_tile =
    fitting_registers(sizeof(typename Order::Item), Order::total ? longest_in_registers : 16);

// On a short array, GCC warns of the branches for longer ones.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

/// Copies between a column and `field(i)`, for `i < count <= Size`. Neighbouring GPU threads
/// work on different cache lines, so each should move as much at once as it can.
template <int Size, bool Write, class Column, class Field>
BLOCKWISE_INLINE void copy_column(const Column& column, int count, const Field& field) {
  const auto copy = [&](auto& stored, int i) {
    if constexpr (Write) {
      stored = field(i);
    } else {
      field(i) = stored;
    }
  };
#if defined(BLOCKWISE_DEVICE_PASS)
  using T = ElementOf<Column>;
  if constexpr (std::is_pointer_v<Column> && std::is_arithmetic_v<T> && sizeof(T) >= 4 &&
                Size * sizeof(T) >= 16) {
    if ((reinterpret_cast<std::uintptr_t>(column) | count * sizeof(T)) % 16 == 0) {
      BLOCKWISE_UNROLL
      for (int first = 0; first < Size; first += Packet<T>::size) {
        if (first < count) {
          auto& stored = *reinterpret_cast<Packet<T>*>(column + first);
          Packet<T> packet = Write ? Packet<T>() : stored;
          BLOCKWISE_UNROLL
          for (int i = 0; i < Packet<T>::size; ++i) {
            copy(packet.values[i], first + i);
          }
          if constexpr (Write) {
            stored = packet;
          }
        }
      }
      return;
    }
  }
#endif
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Size; ++i) {
    if (i < count) {
      copy(column[i], i);
    }
  }
}

template <bool Write, class List, int Size>
BLOCKWISE_INLINE void copy_entries(const List& list, int count,
                                   typename List::Entry (&entries)[Size]) {
  copy_column<Size, Write>(list.keys, count, [&](int i) -> auto& { return entries[i].key; });
  if constexpr (!is_nothing<typename List::Value>) {
    copy_column<Size, Write>(list.values, count, [&](int i) -> auto& { return entries[i].tag; });
  }
}

template <Network Kind, int Size, class Order, class List>
BLOCKWISE_INLINE void run_network_on(const Order& order, const List& list, int count) {
  typename Order::Entry entries[Size];
  typename Order::Item items[Size];
  BLOCKWISE_ALWAYS_UNROLL
  for (auto& entry : entries) {
    entry = Order::filler_entry(list);
  }
  copy_entries<false>(list, count, entries);
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Size; ++i) {
    items[i] = Order::item(entries[i], i);
  }
  run_network<Kind>(order, items, count);
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Size; ++i) {
    entries[i] = Order::entry(items[i], list, i < count);
  }
  copy_entries<true>(list, count, entries);
}

#pragma GCC diagnostic pop

template <class Order, class List>
BLOCKWISE_INLINE void sort_each_tile(const Order& order, const List& list, int64_t size) {
  constexpr int tile = thread_tile<Order>;
  for (int64_t first = 0; first + 1 < size; first += tile) {
    const int count = int(min<int64_t>(size - first, tile));
    with_power_of_two<4, tile>(count, [&](auto length) {
      run_network_on<Network::sort, decltype(length)::value>(order, list + first, count);
    });
  }
}

template <class Order, class List>
BLOCKWISE_INLINE void network_sort(const Order& order, const List& list, int size) {
  constexpr int tile = thread_tile<Order>;
  sort_each_tile(order, list, size);
  if constexpr (longest_by_network > tile) {
    merge_tiles<tile>(Alone(), order, ItemsIn<Order, List>{list}, size, tile, [&] {
      for (int first = 0; first < size; first += tile) {
        run_network_on<Network::clean, tile>(order, list + first, min(size - first, tile));
      }
    });
  }
}

template <class Order, class List>
BLOCKWISE_INLINE void heapsort(const Order& order, const List& list, int64_t size) {
  const ItemsIn<Order, List> items{list};
  for (int64_t unheaped = size / 2; size > 1;) {
    if (unheaped > 0) {
      --unheaped;
    } else {
      list.swap(0, --size);
    }
    for (int64_t parent = unheaped, child = 0; (child = 2 * parent + 1) < size; parent = child) {
      child += int(child + 1 < size && order.before(items.get(child), items.get(child + 1)));
      if (!order.before(items.get(parent), items.get(child))) {
        break;
      }
      list.swap(parent, child);
    }
  }
}

/// The position of the median of three keys, or of three such medians in a long list.
template <class Order, class Items>
BLOCKWISE_INLINE int64_t choose_pivot(const Order& order, const Items& items, int64_t size) {
  const auto median = [&](int64_t a, int64_t b, int64_t c) {
    const bool rises = order.before(items.get(a), items.get(b));
    const int64_t outer = order.before(items.get(a), items.get(c)) == rises ? c : a;
    return order.before(items.get(b), items.get(c)) == rises ? b : outer;
  };
  const int64_t step = size / 9;
  if (size < 128) {
    return median(step, size / 2, 8 * step);
  }
  return median(median(0, step, 2 * step), median(3 * step, 4 * step, 5 * step),
                median(6 * step, 7 * step, 8 * step));
}

/// Moves the entries that go first before the first entry, without a branch. Returns its new place.
template <class List, class GoesFirst>
BLOCKWISE_INLINE int64_t partition(const List& list, int64_t size, const GoesFirst& goes_first) {
  int64_t boundary = 1;
  for (int64_t i = 1; i < size; ++i) {
    const auto entry = list.get(i);
    list.set(i, list.get(boundary));
    list.set(boundary, entry);
    boundary += int(goes_first(entry));
  }
  list.swap(0, boundary - 1);
  return boundary - 1;
}

/// Every loop is bounded by positions, never by a comparison alone.
template <class Order, class List>
BLOCKWISE_INLINE void introsort(const Order& order, const List& list, int64_t size) {
  constexpr int leaf = max(thread_tile<Order>, longest_by_network);
  const ItemsIn<Order, List> items{list};
  struct Part {
    int64_t first;
    int64_t size : 56;
    int64_t splits_left : 8;
  };
  Part waiting[40];
  int depth = 0;
  Part part{0, size, 2 * bit_width(uint64_t(size))};
  while (true) {
    const List own = list + part.first;
    if (part.size > leaf && part.splits_left > 0) {
      own.swap(0, choose_pivot(order, items + part.first, part.size));
      const auto pivot = items.get(part.first);
      // A pivot that ties with an earlier one is the least here; all its ties are then in place.
      const bool least = part.first > 0 && !order.before(items.get(part.first - 1), pivot);
      const int64_t place = least ? partition(own, part.size,
                                              [&](const auto& entry) {
                                                return !order.before(pivot, Order::item(entry));
                                              })
                                  : partition(own, part.size, [&](const auto& entry) {
                                      return order.before(Order::item(entry), pivot);
                                    });
      const Part lower{part.first, least ? 0 : place, part.splits_left - 1};
      const Part upper{part.first + place + 1, part.size - place - 1, part.splits_left - 1};
      waiting[depth++] = lower.size < upper.size ? upper : lower;
      part = lower.size < upper.size ? lower : upper;
    } else {
      if (part.size > leaf) {
        heapsort(order, own, part.size);
      } else {
        network_sort(order, own, int(part.size));
      }
      if (depth == 0) {
        return;
      }
      part = waiting[--depth];
    }
  }
}

template <class Order> struct ByItem {
  const Order& order;
  BLOCKWISE_INLINE bool operator()(const Slot<Order>& a, const Slot<Order>& b) const {
    return order.before(a.item, b.item);
  }
};

/// With their ranks no items tie, so any sort is stable; a quicksort is faster than merging.
template <class Ranked, class List>
BLOCKWISE_FUNCTION void sort_by_ranks(const Ranked& order, const List& list, int size,
                                      Slot<Ranked>* slots) {
  for (int i = 0; i < size; ++i) {
    slots[i].item = Ranked::item(list.get(i), i);
  }
  introsort(Order<Slot<Ranked>, Nothing, ByItem<Ranked>, any_order>{{order}},
            sequence_of(slots, NoColumn()), size);
  write_from_slots(Alone(), slots, list, list, size);
}

template <class Order, class List>
BLOCKWISE_INLINE void merge_pieces_alone(const Order& order, const List& list, int64_t size,
                                         int64_t piece, Buffer<char> scratch) {
  for (int64_t run = piece; run < size; run *= 2) {
    for (int64_t first = 0; first + run < size; first += 2 * run) {
      merge_alone(order.less, list, {first, run, min(run, size - first - run)},
                  buffer_in<typename List::Entry>(scratch));
    }
  }
}

template <class Order, class List>
BLOCKWISE_INLINE void sort_alone(const Order& order, const List& list, int64_t size) {
  if constexpr (Order::ranked) {
    sort_each_tile(order, list, size);
    merge_pieces_alone(order, list, size, thread_tile<Order>, {});
  } else {
    introsort(order, list, size);
  }
}

/// The same, but a stable sort is faster with scratch.
template <class Order, class List>
BLOCKWISE_FUNCTION void sort_alone(const Order& order, const List& list, int64_t size,
                                   [[maybe_unused]] Buffer<char> scratch) {
  if constexpr (Order::ranked) {
    const auto slots = buffer_in<Slot<Order>>(scratch);
    if (const int64_t piece = min<int64_t>(slots.size, largest<int32_t>);
        min(size, piece) > thread_tile<Order>) {
      for (int64_t first = 0; first < size; first += piece) {
        sort_by_ranks(order, list + first, int(min(piece, size - first)), slots.data);
      }
      return merge_pieces_alone(order, list, size, piece, scratch);
    }
  }
  sort_alone(order, list, size);
}

} // namespace blockwise::detail::sorting
