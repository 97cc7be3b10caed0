/// Sorts inside kernels, and of many segments from the host. All work in place.
///
/// Each has four forms: plain, `_by_key` (values move with their keys), `stable_` (ties keep their
/// order, alike on every back end) and both. Keys and values are of any trivially copyable type, in
/// Views of any stride. `less(a, b)` says whether `a` goes first; one that is inconsistent gives
/// some order of the same keys.
#pragma once

#include <blockwise/detail/sort/calls.hpp>

namespace blockwise {

// One thread, in a kernel or on the host.

template <detail::sorting::AnyView Keys, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void thread_sort(const Keys& keys, const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::any_order>(detail::sorting::segment_of(keys), less);
}

template <class Key, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void thread_sort(Key* first, Key* last, const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::any_order>(detail::sorting::range_of(first, last),
                                                         less);
}

template <detail::sorting::AnyView Keys, class Values, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void thread_sort_by_key(const Keys& keys, const Values& values,
                                                    const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::any_order>(detail::sorting::segment_of(keys, values),
                                                         less);
}

template <class Key, class Value, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void thread_sort_by_key(Key* first, Key* last, Value* values,
                                                    const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::any_order>(
      detail::sorting::range_of(first, last, values), less);
}

template <detail::sorting::AnyView Keys, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_thread_sort(const Keys& keys, const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::keep_order>(detail::sorting::segment_of(keys), less);
}

template <class Key, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_thread_sort(Key* first, Key* last, const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::keep_order>(detail::sorting::range_of(first, last),
                                                          less);
}

template <detail::sorting::AnyView Keys, class Values, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_thread_sort_by_key(const Keys& keys, const Values& values,
                                                           const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::keep_order>(detail::sorting::segment_of(keys, values),
                                                          less);
}

template <class Key, class Value, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_thread_sort_by_key(Key* first, Key* last, Value* values,
                                                           const Less& less = {}) {
  detail::sorting::in_thread<detail::sorting::keep_order>(
      detail::sorting::range_of(first, last, values), less);
}

// The vector lanes of one thread of a team. All of them call with the same arguments, outside any
// ThreadVectorRange. The team's other threads may sort other lists, or none.

template <class Member, class Keys, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void vector_sort(const Member& member, const Keys& keys,
                                             const Less& less = {}) {
  detail::sorting::in_vector<detail::sorting::any_order>(member, detail::sorting::segment_of(keys),
                                                         less);
}

template <class Member, class Keys, class Values, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void vector_sort_by_key(const Member& member, const Keys& keys,
                                                    const Values& values, const Less& less = {}) {
  detail::sorting::in_vector<detail::sorting::any_order>(
      member, detail::sorting::segment_of(keys, values), less);
}

template <class Member, class Keys, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_vector_sort(const Member& member, const Keys& keys,
                                                    const Less& less = {}) {
  detail::sorting::in_vector<detail::sorting::keep_order>(member, detail::sorting::segment_of(keys),
                                                          less);
}

template <class Member, class Keys, class Values, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_vector_sort_by_key(const Member& member, const Keys& keys,
                                                           const Values& values,
                                                           const Less& less = {}) {
  detail::sorting::in_vector<detail::sorting::keep_order>(
      member, detail::sorting::segment_of(keys, values), less);
}

// A whole team. All its threads and vector lanes call with the same arguments. The call begins and
// ends with a team barrier.

template <class Member, class Keys, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void team_sort(const Member& member, const Keys& keys,
                                           const Less& less = {}) {
  detail::sorting::in_team<detail::sorting::any_order>(member, detail::sorting::segment_of(keys),
                                                       less);
}

template <class Member, class Keys, class Values, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void team_sort_by_key(const Member& member, const Keys& keys,
                                                  const Values& values, const Less& less = {}) {
  detail::sorting::in_team<detail::sorting::any_order>(
      member, detail::sorting::segment_of(keys, values), less);
}

template <class Member, class Keys, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_team_sort(const Member& member, const Keys& keys,
                                                  const Less& less = {}) {
  detail::sorting::in_team<detail::sorting::keep_order>(member, detail::sorting::segment_of(keys),
                                                        less);
}

template <class Member, class Keys, class Values, class Less = Ascending>
KOKKOS_FORCEINLINE_FUNCTION void stable_team_sort_by_key(const Member& member, const Keys& keys,
                                                         const Values& values,
                                                         const Less& less = {}) {
  detail::sorting::in_team<detail::sorting::keep_order>(
      member, detail::sorting::segment_of(keys, values), less);
}

/// The team scratch that makes a sort of up to `length` keys fastest; at most 32 KiB.
template <class Key, class Value = void>
constexpr std::size_t team_sort_scratch(std::int64_t length) {
  return detail::sorting::scratch_bytes<detail::sorting::any_order, Key, Value>(length);
}

template <class Key, class Value = void>
constexpr std::size_t stable_team_sort_scratch(std::int64_t length) {
  return detail::sorting::scratch_bytes<detail::sorting::keep_order, Key, Value>(length);
}

/// Takes the place of `member` in any number of team sorts, which then use its scratch.
template <class Member> struct TeamWithScratch {
  /// Claims this much of the team's level-0 scratch. If there is less left, the sorts do without.
  KOKKOS_FORCEINLINE_FUNCTION TeamWithScratch(const Member& team, std::size_t size)
      : member(team), scratch(static_cast<char*>(team.team_scratch(0).get_shmem(size))),
        bytes(scratch != nullptr ? std::int64_t(size) : 0) {}

  const Member& member;
  char* scratch;
  std::int64_t bytes;
};

/// Keeps the working memory of the calls below from one to the next. Pass it as their `where`, in
/// place of the execution space instance.
template <class Exec> class SortWorkspace {
public:
  explicit SortWorkspace(const Exec& exec) : m_arena(exec) {}
  [[nodiscard]] std::size_t bytes() const { return m_arena.bytes(); }

private:
  template <class Space>
  friend detail::sorting::Arena<Space>& detail::sorting::arena_of(SortWorkspace<Space>&);
  detail::sorting::Arena<Exec> m_arena;
};

// Segment `i` runs from `offsets(i)` to before `offsets(i + 1)`. A call waits until it has checked
// the offsets, and throws before it moves a key if they decrease or lie outside the keys. It need
// not wait for the sort.

template <class Where, class Keys, class Offsets, class Less = Ascending>
void sort_segments(Where&& where, const Keys& keys, const Offsets& offsets, const Less& less = {}) {
  detail::sorting::of_segments<detail::sorting::any_order>(
      __func__, where, keys, detail::sorting::Nothing(), offsets, less);
}

template <class Where, class Keys, class Values, class Offsets, class Less = Ascending>
void sort_segments_by_key(Where&& where, const Keys& keys, const Values& values,
                          const Offsets& offsets, const Less& less = {}) {
  detail::sorting::of_segments<detail::sorting::any_order>(__func__, where, keys, values, offsets,
                                                           less);
}

template <class Where, class Keys, class Offsets, class Less = Ascending>
void stable_sort_segments(Where&& where, const Keys& keys, const Offsets& offsets,
                          const Less& less = {}) {
  detail::sorting::of_segments<detail::sorting::keep_order>(
      __func__, where, keys, detail::sorting::Nothing(), offsets, less);
}

template <class Where, class Keys, class Values, class Offsets, class Less = Ascending>
void stable_sort_segments_by_key(Where&& where, const Keys& keys, const Values& values,
                                 const Offsets& offsets, const Less& less = {}) {
  detail::sorting::of_segments<detail::sorting::keep_order>(__func__, where, keys, values, offsets,
                                                            less);
}

// Each row `keys(i, ALL)` of a View of rank 2.

template <class Where, class Keys, class Less = Ascending>
void sort_rows(Where&& where, const Keys& keys, const Less& less = {}) {
  detail::sorting::of_rows<detail::sorting::any_order>(__func__, where, keys,
                                                       detail::sorting::Nothing(), less);
}

template <class Where, class Keys, class Values, class Less = Ascending>
void sort_rows_by_key(Where&& where, const Keys& keys, const Values& values,
                      const Less& less = {}) {
  detail::sorting::of_rows<detail::sorting::any_order>(__func__, where, keys, values, less);
}

template <class Where, class Keys, class Less = Ascending>
void stable_sort_rows(Where&& where, const Keys& keys, const Less& less = {}) {
  detail::sorting::of_rows<detail::sorting::keep_order>(__func__, where, keys,
                                                        detail::sorting::Nothing(), less);
}

template <class Where, class Keys, class Values, class Less = Ascending>
void stable_sort_rows_by_key(Where&& where, const Keys& keys, const Values& values,
                             const Less& less = {}) {
  detail::sorting::of_rows<detail::sorting::keep_order>(__func__, where, keys, values, less);
}

} // namespace blockwise
