// Runs any of the sorts on many lists, and checks the result against std::stable_sort.
#pragma once

#include "support/arrays.hpp"

#include <blockwise/sort.hpp>

#include <cmath>
#include <numeric>

namespace test {

enum Level { in_thread, in_vector, in_team, over_segments };
enum Form { plain, by_key, stable, stable_by_key };

constexpr bool is_stable(Form form) { return form == stable || form == stable_by_key; }
constexpr bool has_values(Form form) { return form == by_key || form == stable_by_key; }

/// One of the sixteen calls.
template <Level Where, Form How> struct Call {
  static constexpr Level level = Where;
  static constexpr Form form = How;
};

#define ALL_FORMS(level)                                                                           \
  (Call<level, plain>), (Call<level, by_key>), (Call<level, stable>), (Call<level, stable_by_key>)
#define ALL_CALLS                                                                                  \
  ALL_FORMS(in_thread), ALL_FORMS(in_vector), ALL_FORMS(in_team), ALL_FORMS(over_segments)

/// Sizes are cut to what the execution space allows.
struct Launch {
  int team_size = 32;
  int vector_length = 1;
  int scratch_for = 0; ///< keys
};

/// What a call should be tried with, if the test is not about that.
inline std::vector<Launch> usual_launches(Level level) {
  if (level == in_team) {
    return {{64, 1, 0}, {64, 1, 3000}};
  }
  return {{8, level == in_vector ? 8 : 1}};
}

template <class Key> struct Lists {
  std::vector<Key> keys;
  std::vector<std::int64_t> offsets{0};

  /// Key `i` is `make(i)`.
  template <class Make> void add(int length, Make make) {
    for (int i = 0; i < length; ++i) {
      keys.push_back(make(i));
    }
    offsets.push_back(std::int64_t(keys.size()));
  }
};

template <class Key, class Make> Lists<Key> lists_of(const std::vector<int>& lengths, Make make) {
  Lists<Key> lists;
  for (const int length : lengths) {
    lists.add(length, make);
  }
  return lists;
}

/// Every length up to 300, and those around each power of two up to `longest`.
inline std::vector<int> telling_lengths(int longest) {
  std::vector<int> lengths(301);
  std::iota(lengths.begin(), lengths.end(), 0);
  for (int power = 512; power <= longest; power *= 2) {
    lengths.insert(lengths.end(), {power * 3 / 4 + 5, power - 1, power, power + 1});
  }
  return lengths;
}

template <class T> using Vector = Kokkos::View<T*, Exec::memory_space>;

template <class T> Vector<T> to_space(const std::vector<T>& values) {
  Vector<T> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "copy"), values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class View, class T> void copy_back(const View& view, std::vector<T>& values) {
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
}

#define CALL_IN_FORM(plain_name, stable_name, before, after)                                       \
  if constexpr (Which::form == plain) {                                                            \
    blockwise::plain_name(before, after);                                                          \
  } else if constexpr (Which::form == by_key) {                                                    \
    blockwise::plain_name##_by_key(before, values, after);                                         \
  } else if constexpr (Which::form == stable) {                                                    \
    blockwise::stable_name(before, after);                                                         \
  } else {                                                                                         \
    blockwise::stable_name##_by_key(before, values, after);                                        \
  }
#define BOTH(a, b) a, b

template <class Which, class Keys, class Values, class Less> struct SortKernel {
  using Policy = Kokkos::TeamPolicy<Exec>;
  Keys all_keys;
  Values all_values;
  Vector<std::int64_t> offsets;
  Less less;
  std::size_t scratch = 0;

  KOKKOS_FUNCTION void operator()(const Policy::member_type& member) const {
    const int list = Which::level == in_team
                         ? member.league_rank()
                         : member.league_rank() * member.team_size() + member.team_rank();
    if (list + 1 >= int(offsets.size())) {
      return;
    }
    const auto range = Kokkos::make_pair(offsets(list), offsets(list + 1));
    const auto keys = Kokkos::subview(all_keys, range);
    [[maybe_unused]] const auto values = Kokkos::subview(all_values, range);
    if constexpr (Which::level == in_thread) {
      CALL_IN_FORM(thread_sort, stable_thread_sort, keys, less)
    } else if constexpr (Which::level == in_vector) {
      CALL_IN_FORM(vector_sort, stable_vector_sort, BOTH(member, keys), less)
    } else {
      const blockwise::TeamWithScratch team(member, scratch);
      CALL_IN_FORM(team_sort, stable_team_sort, BOTH(team, keys), less)
    }
  }

  void run(const Launch& launch) {
    using Key = typename Keys::value_type;
    using Value = std::conditional_t<has_values(Which::form), typename Values::value_type, void>;
    if (launch.scratch_for > 0) {
      scratch = is_stable(Which::form)
                    ? blockwise::stable_team_sort_scratch<Key, Value>(launch.scratch_for)
                    : blockwise::team_sort_scratch<Key, Value>(launch.scratch_for);
    }
    const auto policy = [&](int teams, int size) {
      return Policy(teams, size, std::min(launch.vector_length, Policy::vector_length_max()))
          .set_scratch_size(0, Kokkos::PerTeam(scratch));
    };
    const int size =
        std::min(launch.team_size, policy(1, 1).team_size_max(*this, Kokkos::ParallelForTag()));
    const int lists = int(offsets.size()) - 1;
    Kokkos::parallel_for(policy(Which::level == in_team ? lists : (lists + size - 1) / size, size),
                         *this);
  }
};

template <class Which, class Keys, class Values, class Less>
void run_sort(const Keys& keys, const Values& values, const Vector<std::int64_t>& offsets,
              const Less& less, const Launch& launch) {
  if constexpr (Which::level == over_segments) {
    CALL_IN_FORM(sort_segments, stable_sort_segments, BOTH(Exec(), keys), BOTH(offsets, less))
  } else {
    SortKernel<Which, Keys, Values, Less>{keys, values, offsets, less}.run(launch);
  }
  Exec().fence();
}

/// Values are the first positions of their keys.
template <class Key> struct Sorted {
  std::vector<Key> keys;
  std::vector<int> values;

  explicit Sorted(const Lists<Key>& lists) : keys(lists.keys), values(keys.size()) {
    std::iota(values.begin(), values.end(), 0);
  }
};

template <class Which, class Key, class Less>
Sorted<Key> sorted_by(const Lists<Key>& lists, const Less& less, const Launch& launch) {
  Sorted<Key> result(lists);
  const auto keys = to_space(result.keys);
  const auto values = to_space(result.values);
  run_sort<Which>(keys, values, to_space(lists.offsets), less, launch);
  copy_back(keys, result.keys);
  copy_back(values, result.values);
  return result;
}

template <class Key> int compare_bytes(const Key& a, const Key& b) {
  return std::memcmp(reinterpret_cast<const char*>(&a), reinterpret_cast<const char*>(&b),
                     sizeof(Key));
}

/// The default order, written apart from the library's.
struct NanLast {
  template <class Key> bool operator()(Key a, Key b) const {
    return a < b || (std::isnan(b) && !std::isnan(a));
  }
};

/// Each list must hold the keys that it had, bit for bit, each with its value.
template <class Key>
void require_nothing_lost(Form form, const Lists<Key>& lists, Sorted<Key> result) {
  Sorted<Key> given(lists);
  std::size_t strays = 0;
  for (std::size_t i = 0; has_values(form) && i < result.keys.size(); ++i) {
    strays += compare_bytes(lists.keys.at(result.values[i]), result.keys[i]) != 0 ? 1 : 0;
  }
  REQUIRE(strays == 0);
  for (std::size_t list = 0; list + 1 < lists.offsets.size(); ++list) {
    const auto first = lists.offsets[list];
    const auto end = lists.offsets[list + 1];
    if (has_values(form)) {
      std::sort(result.values.begin() + first, result.values.begin() + end);
    } else {
      for (auto* keys : {&given.keys, &result.keys}) {
        std::sort(keys->begin() + first, keys->begin() + end,
                  [](const Key& a, const Key& b) { return compare_bytes(a, b) < 0; });
      }
    }
  }
  REQUIRE((has_values(form) ? given.values == result.values : same_bits(given.keys, result.keys)));
}

template <class Key, class Less>
void require_sorted(Form form, const Lists<Key>& lists, const Sorted<Key>& result,
                    const Less& less) {
  std::vector<int> order = Sorted<Key>(lists).values;
  for (std::size_t list = 0; list + 1 < lists.offsets.size(); ++list) {
    const auto first = lists.offsets[list];
    const auto end = lists.offsets[list + 1];
    std::stable_sort(order.begin() + first, order.begin() + end,
                     [&](int a, int b) { return less(lists.keys[a], lists.keys[b]); });
    for (auto i = first; i < end; ++i) {
      const Key& expected = lists.keys[order[i]];
      const Key& actual = result.keys[i];
      const bool right = form == stable_by_key ? result.values[i] == order[i]
                         : form == stable      ? compare_bytes(expected, actual) == 0
                                               : !less(expected, actual) && !less(actual, expected);
      if (!right) {
        FAIL("position " << i - first << " of list " << list << ", of length " << end - first
                         << ", is wrong");
      }
    }
  }
  require_nothing_lost(form, lists, result);
}

/// `reference` is the same order as `less`, for the host.
template <class Which, class Key, class Less = blockwise::Ascending, class Reference = NanLast>
void check_sort(const Lists<Key>& lists, const Less& less = {}, const Reference& reference = {},
                const std::vector<Launch>& launches = usual_launches(Which::level)) {
  for (const Launch& launch : launches) {
    INFO("team of " << launch.team_size << " x " << launch.vector_length << ", scratch for "
                    << launch.scratch_for);
    require_sorted(Which::form, lists, sorted_by<Which>(lists, less, launch), reference);
  }
}

} // namespace test
