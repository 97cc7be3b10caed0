// Sorts in a Kokkos team or among the vector lanes of one of its threads, on any back end.
#pragma once

#include <blockwise/detail/backend/thread_groups.hpp>
#include <blockwise/detail/sort/scratch.hpp>
#include <blockwise/detail/sort/thread_sort.hpp>

#if defined(BLOCKWISE_DEVICE_PASS)
#include <blockwise/detail/sort/device_team_sort.hpp>
#endif

namespace blockwise::detail::sorting {

/// Each CPU thread sorts one piece, and then has one piece of each round of merges.
template <class Team, class Order, class List>
BLOCKWISE_FUNCTION void sort_in_host_team(const Team& team, const Order& order, const List& list,
                                          int64_t size, Buffer<char> scratch) {
  constexpr int64_t worth_a_thread = 256;
  const int64_t piece = max(ceil_div(size, team.size()), worth_a_thread);
  const int64_t first = min(team.rank() * piece, size);
  scratch.size /= ceil_div(max(size, piece), piece);
  scratch.data += first < size ? scratch.size * team.rank() : 0;
  sort_alone(order, list + first, min(piece, size - first), scratch);
  for (int64_t run = piece; run < size; run *= 2) {
    Runs own{first, 0, 0};
    cut_merges(team, order.less, list, size, run, piece,
               [&](const Runs& runs) { own = runs.first == first ? runs : own; });
    merge_alone(order.less, list, own, buffer_in<typename List::Entry>(scratch));
  }
}

template <class Member, class Order, class List>
BLOCKWISE_INLINE void sort_in_team(const Member& member, const Order& order, const List& list,
                                   int64_t size, Buffer<char> scratch) {
  const WholeTeam<Member> team{member};
  team.barrier();
#if defined(BLOCKWISE_DEVICE_PASS)
  const auto slots = buffer_in<Slot<Order>>(scratch);
  if (team.size() >= native_lane_width) {
    device_team_sort<Order::per_lane>(team, Lanes<native_lane_width>(), order)
        .sort(list, size, slots);
  } else {
    // Such a team leaves most of the GPU idle anyway, so it gets the shortest code.
    const Lanes<any_width> lanes(1 << (bit_width(unsigned(team.size())) - 1));
    device_team_sort<2>(team, lanes, order).sort(list, size, slots);
  }
#else
  sort_in_host_team(team, order, list, size, scratch);
#endif
  team.barrier();
}

template <class Order, class List>
BLOCKWISE_INLINE void sort_in_vector(const Order& order, const List& list, int64_t size) {
#if defined(BLOCKWISE_DEVICE_PASS)
  const auto lanes = Lanes<any_width>::of_vector();
  lanes.barrier();
  device_team_sort<Order::per_lane>(lanes, lanes, order).sort(list, size, {});
  lanes.barrier();
#else
  sort_alone(order, list, size);
#endif
}

} // namespace blockwise::detail::sorting
