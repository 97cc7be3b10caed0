// Sorts in a GPU team: each group of lanes sorts tiles, which are then merged in memory.
#pragma once

#include <blockwise/detail/sort/device_path_merge.hpp>
#include <blockwise/detail/sort/lane_sort.hpp>
#include <blockwise/detail/sort/merge.hpp>
#include <blockwise/detail/sort/scratch.hpp>

namespace blockwise::detail::sorting {

template <int PerLane, class Team, class Group, class Order> class DeviceTeamSort {
public:
  /// The team's threads fall into whole groups like `lanes`; any that are left over only wait.
  BLOCKWISE_DEVICE DeviceTeamSort(const Team& team, const Group& lanes, const Order& order)
      : m_team(team), m_lanes(lanes), m_order(order) {}

  template <class List>
  BLOCKWISE_DEVICE void sort(const List& list, int64_t size, Buffer<Slot<Order>> scratch) const {
    if (size < 2) {
      return;
    }
    scratch.size &= -PerLane;
    if (PerLane > 2 && size <= tile() / 2) {
      if (m_team.rank() < m_lanes.size()) {
        with_power_of_two<2, max(PerLane / 2, 2)>(m_lanes.share_of(int(size)), [&](auto count) {
          sort_in_lanes<decltype(count)::value>(m_lanes, m_order, list, int(size));
        });
      }
    } else if constexpr (Order::ranked) {
      sort_in_pieces(list, size, scratch);
    } else if (size > tile() && size <= scratch.size) {
      sort_through(scratch.data, list, list, int(size));
    } else {
      sort_each_tile(list, size);
      merge(ItemsIn<Order, List>{list}, size);
    }
  }

  /// The target may be the source. The scratch has a multiple of `PerLane` slots. `Held` promises
  /// that the team has whole groups, and a thread for every `PerLane` keys.
  template <bool Held = false, class List>
  BLOCKWISE_DEVICE void sort_through(Slot<Order>* scratch, const List& source, const List& target,
                                     int size) const {
    Slot<Order>* slots = known_as_team_storage(scratch);
    if constexpr (Order::total && Group::width != any_width) {
      if (Held || (size <= m_team.size() * PerLane && m_team.size() % Group::width == 0)) {
        return sort_by_paths(slots, source, target, size);
      }
    }
    const ItemsInSlots<Order> items{slots};
    for_each_tile(size, [&](int first, int count) {
      Tile own(m_lanes, m_order, count);
      own.sort(source, first);
      own.write_items(items + first);
    });
    merge(items, size);
    write_from_slots(m_team, slots, source, target, size);
  }

private:
  using Tile = LaneTile<PerLane, Group, Order>;

  BLOCKWISE_DEVICE int tile() const { return PerLane * m_lanes.size(); }

  template <class List>
  BLOCKWISE_DEVICE void sort_by_paths(Slot<Order>* slots, const List& source, const List& target,
                                      int size) const {
    const int first = (m_team.rank() & -m_lanes.size()) * PerLane;
    Tile own(m_lanes, m_order, clamp(size - first, 0, tile()));
    own.sort_into_rows(source, first);
    const PathMerge<PerLane, Team, Order> paths(m_team, m_order, slots, size);
    paths.merge(own.row(), tile());
    paths.write(own.row(), addressed(source), target);
  }

  template <class Index, class Visit>
  BLOCKWISE_DEVICE void for_each_tile(Index size, const Visit& visit) const {
    const int grouped = m_team.size() & -m_lanes.size();
    if (m_team.rank() < grouped) {
      for (Index first = (m_team.rank() & -m_lanes.size()) * PerLane; first < size;
           first += grouped * PerLane) {
        visit(first, int(min<Index>(size - first, tile())));
      }
    }
  }

  template <class List> BLOCKWISE_DEVICE void sort_each_tile(const List& list, int64_t size) const {
    for_each_tile(size, [&](int64_t first, int count) {
      sort_in_lanes<PerLane>(m_lanes, m_order, list + first, count);
    });
  }

  template <class Store, class Index>
  BLOCKWISE_DEVICE void merge(const Store& store, Index size) const {
    merge_tiles<PerLane>(m_team, m_order, store, size, Index(tile()), [&] {
      for_each_tile(size, [&](Index first, int count) {
        const Store part = store + first;
        Tile own(m_lanes, m_order, count);
        own.read_items(part);
        own.clean();
        own.write_items(part);
      });
    });
  }

  /// Ranks exist only in registers and scratch, so what does not fit there is merged by rotations.
  template <class List>
  BLOCKWISE_DEVICE void sort_in_pieces(const List& list, int64_t size,
                                       Buffer<Slot<Order>> scratch) const {
    const bool use_scratch = min(size, scratch.size) > tile();
    const int64_t piece = use_scratch ? scratch.size : tile();
    for (int64_t run = piece;; run *= 2) {
      if (use_scratch) {
        for (int64_t first = 0; first < size; first += piece) {
          m_team.barrier();
          sort_through(scratch.data, list + first, list + first, int(min(piece, size - first)));
        }
      } else {
        sort_each_tile(list, size);
      }
      if (run >= size) {
        return;
      }
      cut_merges(m_team, m_order.less, list, size, run, piece, [](const Runs& /*piece*/) {});
    }
  }

  const Team& m_team;
  const Group& m_lanes;
  const Order& m_order;
};

template <int PerLane, class Team, class Group, class Order>
BLOCKWISE_DEVICE auto device_team_sort(const Team& team, const Group& lanes, const Order& order) {
  return DeviceTeamSort<PerLane, Team, Group, Order>(team, lanes, order);
}

} // namespace blockwise::detail::sorting
