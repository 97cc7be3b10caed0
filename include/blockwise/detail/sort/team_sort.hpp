// Sorts in a Kokkos team or among the vector lanes of one of its threads, on any back end.
#pragma once

#include <blockwise/detail/backend/thread_groups.hpp>
#include <blockwise/detail/sort/scratch.hpp>
#include <blockwise/detail/sort/thread_sort.hpp>

#if defined(BLOCKWISE_DEVICE_PASS)
#include <blockwise/detail/sort/device_team_sort.hpp>
#endif

namespace blockwise::detail::sorting {

/// Each CPU thread of a team sorts one piece, and then has one piece of each round of merges.
template <class Team, class List> class HostTeamSort {
public:
  BLOCKWISE_INLINE HostTeamSort(const Team& team, const List& list, int64_t size)
      : m_team(team), m_list(list), m_size(size),
        m_piece(max(ceil_div(size, team.size()), +worth_a_thread)),
        m_first(min(team.rank() * m_piece, size)) {}

  [[nodiscard]] BLOCKWISE_INLINE Segment<List> own_piece() const {
    return {m_list + m_first, min(m_piece, m_size - m_first)};
  }

  /// The scratch is this thread's own.
  template <class Less>
  BLOCKWISE_FUNCTION void merge_pieces(const Less& less, Buffer<char> scratch) const {
    for (int64_t run = m_piece; run < m_size; run *= 2) {
      Runs own{m_first, 0, 0};
      cut_merges(m_team, less, m_list, m_size, run, m_piece,
                 [&](const Runs& runs) { own = runs.first == m_first ? runs : own; });
      merge_alone(less, m_list, own, buffer_in<typename List::Entry>(scratch));
    }
  }

private:
  static constexpr int64_t worth_a_thread = 256;
  Team m_team;
  List m_list;
  int64_t m_size;
  int64_t m_piece;
  int64_t m_first;
};

template <class Member, class Order, class List>
BLOCKWISE_INLINE void sort_in_team(const Member& member, const Order& order, const List& list,
                                   int64_t size, Buffer<char> scratch) {
  const WholeTeam<Member> team{member};
  team.barrier();
#if defined(BLOCKWISE_DEVICE_PASS)
  if (team.size() >= native_lane_width) {
    device_team_sort<Order::per_lane>(team, Lanes<native_lane_width>(), order)
        .sort(list, size, buffer_in<Slot<Order>>(scratch));
  } else {
    // Such a team leaves most of the GPU idle anyway, so it gets the shortest code.
    const Lanes<any_width> lanes(1 << (bit_width(unsigned(team.size())) - 1));
    device_team_sort<2>(team, lanes, order).sort(list, size, {});
  }
#else
  scratch.size /= team.size();
  scratch.data += scratch.size * team.rank();
  const HostTeamSort shared(team, list, size);
  sort_alone(order, shared.own_piece().list, shared.own_piece().size, scratch);
  shared.merge_pieces(order.less, scratch);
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
