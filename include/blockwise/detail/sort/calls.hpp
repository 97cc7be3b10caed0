// From the arguments of the public calls to the algorithms.
#pragma once

#include <blockwise/detail/sort/host_segments.hpp>
#include <blockwise/detail/sort/team_sort.hpp>
#include <blockwise/detail/view_checks.hpp>

#if defined(BLOCKWISE_ENABLE_DEVICE)
#include <blockwise/detail/sort/device_segments.hpp>
#endif

namespace blockwise {

template <class Exec> class SortWorkspace;
template <class Member> struct TeamWithScratch;

namespace detail::sorting {

template <class T>
concept AnyView = Kokkos::is_view<T>::value;

/// Runs along the last index of a View of rank 1 or 2.
template <int Rank, class View> BLOCKWISE_INLINE auto column_of(const View& view) {
  if constexpr (is_nothing<View>) {
    return NoColumn();
  } else {
    static_assert(Kokkos::is_view<View>::value, "Blockwise takes its arrays as Kokkos Views.");
    static_assert(
        int(View::rank) == Rank,
        "The rows of a matrix take Views of rank 2; all other sorts take Views of rank 1.");
    using Layout = typename View::array_layout;
    if constexpr (std::is_same_v<Layout, Kokkos::LayoutRight> ||
                  (Rank == 1 && std::is_same_v<Layout, Kokkos::LayoutLeft>)) {
      return view.data();
    } else {
      return Strided<typename View::value_type>{view.data(), int64_t(view.stride(Rank - 1))};
    }
  }
}

template <class Keys, class Values = Nothing>
BLOCKWISE_INLINE auto segment_of(const Keys& keys, const Values& values = {}) {
  if constexpr (!is_nothing<Values>) {
    if (values.extent(0) != keys.extent(0)) {
      Kokkos::abort("blockwise: a sort by key needs as many values as keys");
    }
  }
  const auto list = sequence_of(column_of<1>(keys), column_of<1>(values));
  return Segment<std::decay_t<decltype(list)>>{list, int64_t(keys.extent(0))};
}

template <class Key, class Values = NoColumn>
BLOCKWISE_INLINE auto range_of(Key* first, Key* last, Values values = {}) {
  return Segment<Sequence<Key*, Values>>{{first, values}, last - first};
}

template <Ties Rule, class List, class Less>
BLOCKWISE_INLINE void in_thread(const Segment<List>& segment, const Less& less) {
  sort_alone(order_of<Rule, List>(less), segment.list, segment.size);
}

template <Ties Rule, class Member, class List, class Less>
BLOCKWISE_INLINE void in_vector(const Member& /*member*/, const Segment<List>& segment,
                                const Less& less) {
  sort_in_vector(order_of<Rule, List>(less), segment.list, segment.size);
}

template <Ties Rule, class Member, class List, class Less>
BLOCKWISE_INLINE void in_team(const Member& member, const Segment<List>& segment, const Less& less,
                              Buffer<char> scratch = {}) {
  sort_in_team(member, order_of<Rule, List>(less), segment.list, segment.size, scratch);
}

template <Ties Rule, class Member, class List, class Less>
BLOCKWISE_INLINE void in_team(const TeamWithScratch<Member>& team, const Segment<List>& segment,
                              const Less& less) {
  in_team<Rule>(team.member, segment, less, {team.scratch, team.bytes});
}

template <Ties Rule, class Key, class Value> constexpr std::size_t scratch_bytes(int64_t length) {
  using Tag = std::conditional_t<std::is_void_v<Value>, Nothing, Value>;
  union AnySlot {
    Slot<Order<Key, Tag, Ascending, Rule>> by_default;
    Slot<Order<Key, Tag, Nothing, Rule>> by_comparator;
  };
  // Scratch starts at a multiple of 8, and Kokkos 5 grants a CPU team not a byte over the most.
  constexpr std::size_t lead = alignof(AnySlot) > 8 ? alignof(AnySlot) : 0;
  const int64_t most = (most_scratch_bytes - lead) / sizeof(AnySlot);
  const auto slots = std::size_t(
      min(ceil_div(clamp<int64_t>(length, 0, most), most_per_lane) * most_per_lane, most));
  // Kokkos 3 hands out scratch in eights, but grants only what was asked for.
  return ceil_div(slots * sizeof(AnySlot) + lead, 8) * 8;
}

template <class Exec> Arena<Exec> arena_of(const Exec& exec) { return Arena<Exec>(exec); }
template <class Exec> Arena<Exec>& arena_of(SortWorkspace<Exec>& workspace) {
  return workspace.m_arena;
}

template <Ties Rule, class Exec, class Segments, class Less>
void sort_all(const char* function, Arena<Exec>& arena, const Segments& segments,
              const Less& less) {
  const ProfilingRegion region("blockwise::sort");
  const int64_t longest = longest_of(function, arena.exec(), segments);
  if (longest < 2) {
    return;
  }
  using List = typename Segments::List;
  if constexpr (runs_on_host<Exec>) {
    // With ranks, the vector units can sort numbers that have values.
    constexpr bool by_rank =
        decltype(order_of<Rule, List>(less))::numeric && !is_nothing<typename List::Value>;
    constexpr Ties rule = by_rank ? keep_order : Rule;
    const auto order = order_of<rule, List>(less);
    HostSegmentSort(arena, order, segments, longest).run();
  } else {
#if defined(BLOCKWISE_ENABLE_DEVICE)
    const auto order = order_of<Rule, List>(less);
    DeviceSegmentSort(arena, order, segments, longest).run();
#endif
  }
}

template <class Exec, class Keys, class Values>
void check_views(const char* function, const Arena<Exec>& /*arena*/, const Keys& keys,
                 const Values& values) {
  check_reachable<Exec, Keys>();
  if constexpr (!is_nothing<Values>) {
    check_reachable<Exec, Values>();
    for (int axis = 0; axis < int(Keys::rank); ++axis) {
      if (keys.extent(axis) != values.extent(axis)) {
        fail(function, "along index ", axis, " there are ", keys.extent(axis), " keys but ",
             values.extent(axis), " values");
      }
    }
  }
}

template <Ties Rule, class Where, class Keys, class Values, class Offsets, class Less>
void of_segments(const char* function, Where& where, const Keys& keys, const Values& values,
                 const Offsets& offsets, const Less& less) {
  static_assert(std::is_integral_v<typename Offsets::value_type>, "Offsets must be integers.");
  auto&& arena = arena_of(where);
  check_views(function, arena, keys, values);
  check_views(function, arena, offsets, Nothing());
  const auto all = segment_of(keys, values);
  auto column = column_of<1>(typename Offsets::const_type(offsets));
  sort_all<Rule>(function, arena,
                 Between<decltype(all.list), decltype(column)>{
                     all.list, column, int64_t(offsets.extent(0)) - 1, all.size},
                 less);
}

template <Ties Rule, class Where, class Keys, class Values, class Less>
void of_rows(const char* function, Where& where, const Keys& keys, const Values& values,
             const Less& less) {
  auto&& arena = arena_of(where);
  check_views(function, arena, keys, values);
  auto first = sequence_of(column_of<2>(keys), column_of<2>(values));
  Rows<decltype(first)> rows{first, int64_t(keys.stride(0)), 0, int64_t(keys.extent(0)),
                             int64_t(keys.extent(1))};
  if constexpr (!is_nothing<Values>) {
    rows.value_step = int64_t(values.stride(0));
  }
  sort_all<Rule>(function, arena, rows, less);
}

} // namespace detail::sorting
} // namespace blockwise
