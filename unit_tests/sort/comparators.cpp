// Every call, with a user's comparator that has state.
#include "sort/sorter.hpp"

using namespace test;

namespace {

constexpr int first_key = 1000;

enum Mode { by_table, or_equal, always, never, by_hash, by_chance };

/// Keys are indices into a table, as in a sort of neighbours by distance.
struct Lookup {
  Mode mode;
  Vector<int> table;
  Vector<unsigned> counters; ///< of calls by chance, and of arguments that were no keys

  // Inlined at each comparison of a network, this would take minutes to compile.
  __attribute__((noinline)) KOKKOS_FUNCTION bool operator()(int a, int b) const {
    if (unsigned(a - first_key) >= table.size() || unsigned(b - first_key) >= table.size()) {
      Kokkos::atomic_fetch_add(&counters(1), 1U);
      return false;
    }
    const int x = table(a - first_key);
    const int y = table(b - first_key);
    if (mode == by_hash || mode == by_chance) {
      const unsigned drawn = mode == by_chance ? Kokkos::atomic_fetch_add(&counters(0), 1U)
                                               : unsigned(a) * 7919U + unsigned(b);
      return ((drawn * 0x9E3779B1U ^ drawn >> 3) * 0x85EBCA6BU >> 31) != 0;
    }
    return mode == by_table ? x < y : mode == or_equal ? x <= y : mode == always;
  }
};

struct Indices {
  explicit Indices(const std::vector<int>& lengths) {
    std::mt19937 random(3);
    lists = lists_of<int>(lengths, [&](int /*i*/) {
      const int extremes[] = {std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
      table.push_back(random() % 4 == 0 ? extremes[random() % 2] : int(random() % 500));
      return first_key + int(table.size()) - 1;
    });
  }

  [[nodiscard]] Lookup comparator(Mode mode) const { return {mode, to_space(table), counters}; }
  [[nodiscard]] auto reference() const {
    return [this](int a, int b) { return table[a - first_key] < table[b - first_key]; };
  }
  [[nodiscard]] unsigned calls_without_keys() const {
    std::vector<unsigned> counts(2);
    copy_back(counters, counts);
    return counts[1];
  }

  std::vector<int> table;
  Lists<int> lists;
  Vector<unsigned> counters{"counters", 2};
};

} // namespace

TEMPLATE_TEST_CASE("A comparator with state sorts indices at every length", "[sort]", ALL_CALLS) {
  for (const auto& lengths : {telling_lengths(TestType::level == in_thread ? 2048 : 16384),
                              {0, 0, 3, 0, 1, 0},
                              {0, 40, 0, 0, 1, 17}}) {
    const Indices indices(lengths);
    check_sort<TestType>(indices.lists, indices.comparator(by_table), indices.reference());
    CHECK(indices.calls_without_keys() == 0);
  }
}

TEMPLATE_TEST_CASE("An inconsistent comparator loses no key", "[sort]", ALL_CALLS) {
  const Indices indices(
      {0, 1, 2, 5, 17, 33, 101, 300, 513, 1100, TestType::level == over_segments ? 40000 : 4500});
  for (const Mode mode : {or_equal, always, never, by_hash, by_chance}) {
    INFO("mode " << mode);
    for (const Launch& launch : usual_launches(TestType::level)) {
      require_nothing_lost(TestType::form, indices.lists,
                           sorted_by<TestType>(indices.lists, indices.comparator(mode), launch));
    }
  }
  CHECK(indices.calls_without_keys() == 0);
}

TEMPLATE_TEST_CASE("Odd teams sort with a comparator", "[sort]", (Call<in_team, by_key>),
                   (Call<in_team, stable_by_key>)) {
  const Indices indices({0, 1, 7, 101, 600, 1100});
  check_sort<TestType>(indices.lists, indices.comparator(by_table), indices.reference(),
                       {{1, 1, 600}, {5, 4, 0}, {33, 1, 0}, {100, 1, 1000}, {1024, 1, 2500}});
}

namespace {

struct PlainLess {
  KOKKOS_FUNCTION bool operator()(float a, float b) const { return a < b; }
};

} // namespace

TEST_CASE("A segment that confuses the comparator spoils no other", "[sort]") {
  std::mt19937 random(10);
  Lists<float> lists;
  lists.add(60000, [&](int /*i*/) { return random() % 3 == 0 ? NAN : float(random()); });
  lists.add(60000, [&](int /*i*/) { return float(random()); });
  const auto result = sorted_by<Call<over_segments, plain>>(lists, PlainLess(), {});
  require_nothing_lost(plain, lists, result);
  CHECK(std::is_sorted(result.keys.begin() + 60000, result.keys.end()));
}

namespace {

/// McIlroy's adversary: it fixes the keys only as they are compared, so that every pivot is bad.
struct Adversary {
  int* fixed;
  int* state; ///< the count of fixed keys, the likely pivot, and the count of comparisons

  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    constexpr int open = 1 << 30;
    ++state[2];
    if (a != b && fixed[a] == open && fixed[b] == open) {
      fixed[a == state[1] ? a : b] = state[0]++;
    }
    state[1] = fixed[a] == open ? a : fixed[b] == open ? b : state[1];
    return fixed[a] < fixed[b];
  }
};

struct SortAgainst {
  Vector<int> keys;
  Adversary adversary;
  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    blockwise::thread_sort(keys.data(), keys.data() + keys.size(), adversary);
  }
};

} // namespace

TEST_CASE("A quicksort killer cannot make one thread quadratic", "[sort]") {
  constexpr int size = 65536;
  std::vector<int> keys(size);
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<int> fixed(size, 1 << 30);
  std::vector<int> state(3);
  const auto views = std::array{to_space(keys), to_space(fixed), to_space(state)};
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 1),
                       SortAgainst{views[0], {views[1].data(), views[2].data()}});
  copy_back(views[0], keys);
  copy_back(views[1], fixed);
  copy_back(views[2], state);
  CHECK(state[2] < 6 * size * 16);
  CHECK(
      std::is_sorted(keys.begin(), keys.end(), [&](int a, int b) { return fixed[a] < fixed[b]; }));
  std::sort(keys.begin(), keys.end());
  CHECK(std::adjacent_find(keys.begin(), keys.end()) == keys.end());
}
