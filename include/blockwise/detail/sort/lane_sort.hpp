// Sorts a tile that lies in the registers of GPU threads in lockstep, `PerLane` items in each.
#pragma once

#include <blockwise/detail/backend/thread_groups.hpp>
#include <blockwise/detail/sort/network.hpp>

namespace blockwise::detail::sorting {

/// The same source or target, at addresses that take one instruction each.
template <class Other> BLOCKWISE_DEVICE Other addressed(const Other& other) { return other; }
template <class Keys, class Values> BLOCKWISE_DEVICE auto addressed(Sequence<Keys, Values> list) {
  start_of(list.keys) = opaque(start_of(list.keys));
  if constexpr (!std::is_same_v<Values, NoColumn>) {
    start_of(list.values) = opaque(start_of(list.values));
  }
  return list;
}

/// Never called. nvcc refuses a host function here; in code for both sides it only warns, and drops
/// the call.
template <class Less, class Key>
BLOCKWISE_DEVICE bool comparator_must_be_a_kokkos_function(const Less& less, const Key& key) {
  return less(key, key);
}

/// A tile of an order that is not total must have a key to read, even if its size is zero.
template <int PerLane, class Group, class Order> class LaneTile {
public:
  using Item = typename Order::Item;

  BLOCKWISE_DEVICE LaneTile(const Group& lanes, const Order& order, int size)
      : m_lanes(lanes.afresh()), m_order(order), m_size(size) {
    (void)&comparator_must_be_a_kokkos_function<decltype(order.less), decltype(Order::Entry::key)>;
  }

  /// Position `i` gets `source.get(index_of(i))`, ranked by that index.
  template <class Source, class IndexOf>
  BLOCKWISE_DEVICE void read_entries(const Source& source, const IndexOf& index_of,
                                     int first_rank = 0) {
    // All loads start before the first is needed.
    typename Order::Entry entries[PerLane];
    const Source own = addressed(source);
    fill(entries, Order::filler_entry(own));
    for_each_present([&](int i, int position) { entries[i] = own.get(index_of(position)); });
    BLOCKWISE_UNROLL
    for (int i = 0; i < PerLane; ++i) {
      m_items[i] = Order::item(entries[i], first_rank + index_of(first_position() + offset(i)));
    }
  }

  template <class Store> BLOCKWISE_DEVICE void read_items(const Store& store) {
    fill(m_items, Order::filler_item(store, 0));
    for_each_present([&](int i, int position) { m_items[i] = store.get(position); });
  }

  template <class List> BLOCKWISE_DEVICE void read_items(const ItemsIn<Order, List>& store) {
    read_entries(store.list, [](int position) { return position; });
  }

  /// Reads and sorts the entries from `first` on.
  template <class List> BLOCKWISE_DEVICE void sort(const List& source, int first) {
    sort_into_rows(source, first);
    transpose();
  }

  BLOCKWISE_DEVICE auto& row() { return m_items; }

  /// Like `sort`, but each lane is left with a `row` of neighbouring positions.
  template <class List> BLOCKWISE_DEVICE void sort_into_rows(const List& source, int first) {
    // With rows, most steps need no other lane. A lane may start with any items, and reads those
    // that lie beside its neighbours'.
    const int lane = m_lanes.rank();
    const int count = clamp(m_size - lane * PerLane, 0, PerLane);
    if (Order::total || is_full()) {
      read_entries(source + first, [](int position) { return position; }, first);
    } else {
      const List own = addressed(source);
      BLOCKWISE_UNROLL
      for (int i = 0; i < PerLane; ++i) {
        const int index =
            first + i * int(unsigned(m_size) / PerLane) + min(i, m_size & (PerLane - 1)) + lane;
        m_items[i] = Order::item(own.get(i < count ? index : first), index);
      }
    }
    run_network<Network::sort>(m_order, m_items, count);
    BLOCKWISE_UNROLL_BY(unrolling)
    for (int half = 1; half < m_lanes.size(); half *= 2) {
      exchange_across<true>(half, count);
      exchange_below(half, count);
      run_network<Network::clean>(m_order, m_items, count);
    }
  }

  /// Sorts what was read, which must fall and then rise, or be a rotation of such.
  BLOCKWISE_DEVICE void clean() {
    const int count = m_lanes.share_of(m_size - m_lanes.rank());
    run_network<Network::clean>(m_order, m_items, count);
    exchange_below(m_lanes.size(), count);
  }

  template <class Store> BLOCKWISE_DEVICE void write_items(const Store& store) const {
    for_each_present([&](int i, int position) { store.set(position, m_items[i]); });
  }

  /// The target may be the source.
  template <class Source, class List>
  BLOCKWISE_DEVICE void write_entries(const Source& source, const List& target) const {
    const Source from = addressed(source);
    typename Order::Entry entries[PerLane];
    BLOCKWISE_UNROLL
    for (int i = 0; i < PerLane; ++i) {
      entries[i] = Order::entry(m_items[i], from, is_present(i));
    }
    m_lanes.barrier();
    const List to = addressed(target);
    for_each_present([&](int i, int position) { to.set(position, entries[i]); });
  }

  template <class List> BLOCKWISE_DEVICE void write_items(const ItemsIn<Order, List>& store) const {
    write_entries(store.list, store.list);
  }

private:
  BLOCKWISE_DEVICE bool is_full() const { return m_size == PerLane * m_lanes.size(); }

  // Item `i` has the position `first_position() + offset(i)`.
  BLOCKWISE_DEVICE int traded_bits() const { return min(+most_traded, m_lanes.size()) - 1; }
  BLOCKWISE_DEVICE int first_position() const {
    const int lane = m_lanes.rank();
    return m_transposed ? (lane & ~traded_bits()) * PerLane + (lane & traded_bits()) : lane;
  }
  BLOCKWISE_DEVICE int offset(int i) const {
    return m_transposed ? i + (i & (most_traded - 1) & traded_bits()) * (PerLane - 1)
                        : i * m_lanes.size();
  }
  BLOCKWISE_DEVICE bool is_present(int i) const {
    return offset(i) <= m_size - 1 - first_position();
  }

  /// Calls `visit(i, position)` for the items before the end.
  template <class Visit> BLOCKWISE_DEVICE void for_each_present(const Visit& visit) const {
    const int first = first_position();
    const auto visit_before = [&](int end) {
      BLOCKWISE_UNROLL
      for (int i = 0; i < PerLane; ++i) {
        if (offset(i) <= end) {
          visit(i, first + offset(i));
        }
      }
    };
    if (Group::width == native_lane_width && is_full()) {
      visit_before(largest<int>);
    } else {
      visit_before(m_size - 1 - first);
    }
  }

  template <class T> BLOCKWISE_DEVICE static void fill(T (&values)[PerLane], const T& filler) {
    BLOCKWISE_UNROLL
    for (T& value : values) {
      value = filler;
    }
  }

  BLOCKWISE_DEVICE Item across(Item item, int mask) const {
    item.key = m_lanes.across(item.key, mask);
    if constexpr (!is_nothing<decltype(item.get_tag())>) {
      item.tag = m_lanes.across(item.tag, mask);
    }
    return item;
  }

  /// A step of a merge between lanes whose ranks differ first in the bit `distance`. The first step
  /// is mirrored: it pairs each position with the one as far from the other end.
  template <bool Mirrored> BLOCKWISE_DEVICE void exchange_across(int distance, int count) {
    const int mask = Mirrored ? 2 * distance - 1 : distance;
    const bool upper = (m_lanes.rank() & distance) != 0;
    // The items go in batches, from both ends, each batch holding the partners of its own.
    constexpr int batch = min(PerLane, Order::total ? 2 : 4);
    const auto index = [](int turn) { return turn % 2 == 0 ? turn / 2 : PerLane - 1 - turn / 2; };
    const auto partner = [](int i) { return Mirrored ? PerLane - 1 - i : i; };
    const uint32_t upper_present =
        Order::total ? 0 : m_lanes.across(uint32_t(low_bits<uint64_t>(count)), mask);
    BLOCKWISE_UNROLL
    for (int first = 0; first < PerLane; first += batch) {
      Item others[batch];
      uint32_t verdicts = 0; // by the index in the upper lane
      BLOCKWISE_UNROLL
      for (int turn = 0; turn < batch; ++turn) {
        const int i = index(first + turn);
        others[turn] = across(m_items[partner(i)], mask);
        if (!Order::total && m_order.before(others[turn], m_items[i])) {
          verdicts |= 1U << partner(i);
        }
      }
      if constexpr (!Order::total) {
        // The lower lane decides for both, since an inconsistent comparator could split them.
        verdicts = m_lanes.across(verdicts & upper_present, upper ? mask : 0);
        verdicts = Mirrored && !upper ? reversed_bits(verdicts) >> (32 - PerLane) : verdicts;
      }
      BLOCKWISE_UNROLL
      for (int turn = 0; turn < batch; ++turn) {
        const int i = index(first + turn);
        const bool takes = Order::total ? m_order.before(others[turn], m_items[i]) != upper
                                        : (verdicts & 1U << i) != 0;
        replace_item_if(takes, m_items[i], others[turn]);
      }
    }
  }

  BLOCKWISE_DEVICE void exchange_below(int lanes, int count) {
    BLOCKWISE_UNROLL_BY(unrolling)
    for (int distance = lanes >> 1; distance > 0; distance >>= 1) {
      exchange_across<false>(distance, count);
    }
  }

  /// Trades the low bits of lane and register, so that neighbouring lanes write neighbours.
  BLOCKWISE_DEVICE void transpose() {
    BLOCKWISE_UNROLL
    for (int bit = 1; bit < most_traded; bit *= 2) {
      if (bit < m_lanes.size()) {
        const bool upper = (m_lanes.rank() & bit) != 0;
        BLOCKWISE_UNROLL
        for (int i = 0; i < PerLane; ++i) {
          if ((i & bit) == 0) {
            Item other = m_items[i + bit];
            replace_item_if(upper, other, m_items[i]);
            other = across(other, bit);
            replace_item_if(upper, m_items[i], other);
            replace_item_if(!upper, m_items[i + bit], other);
          }
        }
      }
    }
    m_transposed = true;
  }

  /// Longer code would not stay in the instruction cache, and would be slow to compile.
  static constexpr int unrolling =
      Group::width != any_width && Order::total && sizeof(Item[PerLane]) <= 64 ? 8 : 1;
  /// Enough for each write to fill 32 bytes, the least that a GPU moves.
  static constexpr int most_traded = min(PerLane, sizeof(Order::Entry::key) <= 4 ? 8 : 4);

  Group m_lanes;
  const Order& m_order;
  int m_size;
  bool m_transposed = false;
  Item m_items[PerLane];
};

template <int PerLane, class Group, class Order, class List>
BLOCKWISE_DEVICE void sort_in_lanes(const Group& lanes, const Order& order, const List& list,
                                    int size) {
  LaneTile<PerLane, Group, Order> tile(lanes, order, size);
  tile.sort(list, 0);
  tile.write_entries(list, list);
}

} // namespace blockwise::detail::sorting
