// Merges sorted runs in a GPU team's scratch. Each thread searches for where its `PerLane` items of
// the result begin, and then takes them one by one. That is less work than a network.
#pragma once

#include <blockwise/detail/sort/scratch.hpp>

namespace blockwise::detail::sorting {

/// The order must be total: with an inconsistent one, two threads could take the same item. The
/// team's threads hold all items, and the slots have room for a multiple of `PerLane`.
template <int PerLane, class Team, class Order> class PathMerge {
public:
  using Item = typename Order::Item;
  using Items = Item[PerLane];

  BLOCKWISE_DEVICE PathMerge(const Team& team, const Order& order, Slot<Order>* slots, int size)
      : m_team(team), m_order(order), m_slots(slots), m_size(size) {}

  /// Thread t has the items from `t * PerLane` on, before and after. Runs of `run` are sorted.
  BLOCKWISE_DEVICE void merge(Items& items, int run) const {
    const int padded = (m_size + PerLane - 1) & -PerLane;
    BLOCKWISE_NO_UNROLL
    for (; run < m_size; run *= 2) {
      for_each_own([&](int i, Slot<Order>& slot) { slot.item = items[i]; });
      m_team.barrier();
      if (takes_part()) {
        const int left = first() & -(2 * run);
        take(items, left, min(left + run, padded), min(left + 2 * run, padded));
      }
      m_team.barrier();
    }
  }

  /// The target may be the source.
  template <class List>
  BLOCKWISE_DEVICE void write(const Items& items, const List& source, const List& target) const {
    // For all the compiler knows, the source lies in the slots, so no load can pass a store.
    constexpr int batch = min(PerLane, 4);
    typename Order::Entry entries[batch];
    for_each_own([&](int i, Slot<Order>& slot) {
      BLOCKWISE_UNROLL
      for (int next = i; i % batch == 0 && next < i + batch; ++next) {
        entries[next - i] = Order::entry(items[next], source, first() + next < m_size);
      }
      slot.entry = entries[i % batch];
    });
    m_team.barrier();
    for (int i = m_team.rank(); i < m_size; i += m_team.size()) {
      target.set(i, typename Order::Entry(m_slots[shuffled(i)].entry));
    }
  }

private:
  /// Keeps the threads out of one another's banks when each writes its items in a row.
  BLOCKWISE_DEVICE static int shuffled(int position) {
    return position ^ int(unsigned(position) / PerLane % PerLane);
  }

  BLOCKWISE_DEVICE int first() const { return m_team.rank() * PerLane; }
  BLOCKWISE_DEVICE bool takes_part() const { return first() < m_size; }

  template <class Visit> BLOCKWISE_DEVICE void for_each_own(const Visit& visit) const {
    if (takes_part()) {
      const int start = opaque(shuffled(first())); // or each address would keep a register
      BLOCKWISE_UNROLL
      for (int i = 0; i < PerLane; ++i) {
        visit(i, m_slots[start ^ i]);
      }
    }
  }

  struct Run {
    const Slot<Order>* slots;
    int start;
    BLOCKWISE_DEVICE Item operator[](int index) const {
      return slots[shuffled(start + index)].item;
    }
  };

  BLOCKWISE_DEVICE void take(Items& items, int begin, int middle, int end) const {
    const auto before = [&](const Item& a, const Item& b) { return m_order.before(a, b); };
    const int share = left_share(before, Run{m_slots, begin}, middle - begin, Run{m_slots, middle},
                                 end - middle, first() - begin);
    int left = begin + share;
    int right = middle + first() - left;
    const Run all{m_slots, 0};
    Item of_left = all[min(left, end - 1)];
    Item of_right = all[min(right, end - 1)];
    BLOCKWISE_UNROLL
    for (Item& item : items) {
      const bool from_right = (right < end) & ((left >= middle) | before(of_right, of_left));
      item = of_left;
      replace_item_if(from_right, item, of_right);
      if (from_right) {
        ++right;
      } else {
        ++left;
      }
      const Item next = all[min(from_right ? right : left, end - 1)];
      replace_item_if(from_right, of_right, next);
      replace_item_if(!from_right, of_left, next);
    }
  }

  const Team& m_team;
  const Order& m_order;
  Slot<Order>* m_slots;
  int m_size;
};

} // namespace blockwise::detail::sorting
