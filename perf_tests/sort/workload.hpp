// The lists that the sort benchmarks work on, and the check of their results.
#pragma once

#include "peers/cub_sorts.hpp"
#include "spaces.hpp"

#include <blockwise/sort.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace bench {
// Or nvcc mixes up the lambdas of the files that include this, and calls a null pointer.
namespace {

enum class Pattern { random, sorted, reversed, few_valued };

struct Shape {
  int length; ///< of every list; zero for a power-law mix
  Pattern pattern = Pattern::random;
  int total = 0; ///< of keys, if not the usual

  [[nodiscard]] std::string name() const {
    const char* const patterns[] = {"", ", sorted", ", reversed", ", 4 values"};
    return (length > 0 ? std::to_string(length) : "mix") + patterns[int(pattern)] +
           (total > 0 ? ", " + std::to_string(total) + " keys" : "");
  }
};

/// Stands for a comparator of the user's, about which the sorts can assume nothing.
struct UserLess {
  template <class Key> KOKKOS_FUNCTION bool operator()(Key a, Key b) const { return a < b; }
};

template <class Exec, class Key> struct Workload {
  template <class T> using Array = Flat<Exec, T>;

  Workload(const Shape& shape, bool with_values) : length(shape.length), pattern(shape.pattern) {
    const int usual = blockwise::detail::runs_on_host<Exec> ? 1 << 22 : 1 << 27;
    const int wanted = options().small ? 1 << 15 : shape.total > 0 ? shape.total : usual;
    std::vector<int> starts{0};
    std::mt19937_64 random(1);
    while (starts.back() + std::max(length, 1) <= wanted) {
      // The share of lists longer than n is 4 / n, so each octave has the same number of keys.
      const auto drawn = [&] { return int(4 / std::uniform_real_distribution<>(4e-6, 1)(random)); };
      starts.push_back(std::min(wanted, starts.back() + (length > 0 ? length : drawn())));
    }
    count = int(starts.size()) - 1;
    total = starts.back();
    offsets = Array<int>("offsets", starts.size());
    Kokkos::deep_copy(offsets, Kokkos::View<int*, Kokkos::HostSpace>(starts.data(), starts.size()));
    keys = Array<Key>("keys", total);
    values = Array<int>("values", with_values ? total : 0);
  }

  [[nodiscard]] KOKKOS_FUNCTION Key original(int index) const {
    std::uint64_t mixed = std::uint64_t(index) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 29) * 0xD1342543DE82EF95U;
    mixed = (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15U;
    switch (pattern) {
    case Pattern::sorted:
      return Key(length > 0 ? index % length : index);
    case Pattern::reversed:
      return -Key(length > 0 ? index % length : index);
    case Pattern::few_valued:
      return Key(mixed >> 62);
    default:
      return Key(double(mixed >> 11) * 0x1p-52 - 1);
    }
  }

  void restore() const {
    const Workload self = *this;
    Kokkos::parallel_for(
        Kokkos::RangePolicy<Exec>(0, total), KOKKOS_LAMBDA(int i) {
          self.keys(i) = self.original(i);
          if (self.values.size() > 0) {
            self.values(i) = i;
          }
        });
    Exec().fence();
  }

  /// Every list must rise, and some spread over the array must equal what the host makes of them.
  void check() const {
    const Workload self = *this;
    int falls = 0;
    Kokkos::parallel_reduce(
        Kokkos::RangePolicy<Exec>(0, count),
        KOKKOS_LAMBDA(int list, int& sum) {
          for (int i = self.offsets(list) + 1;
               i < self.offsets(list + 1) && i < self.offsets(list) + 20000; ++i) {
            sum += int(self.keys(i) < self.keys(i - 1));
          }
        },
        falls);
    require(falls == 0, "a list is not sorted");
    for (const int list : std::set{0, count / 3, count / 2, count - 1}) {
      const auto bounds = part_of(offsets, list, list + 2);
      const int size = std::min(bounds(1) - bounds(0), 1 << 20);
      std::vector<int> order(bounds(1) - bounds(0));
      std::iota(order.begin(), order.end(), bounds(0));
      std::stable_sort(order.begin(), order.end(),
                       [&](int a, int b) { return original(a) < original(b); });
      const auto sorted = part_of(keys, bounds(0), bounds(0) + size);
      require(std::equal(order.begin(), order.begin() + size, sorted.data(),
                         [&](int i, Key key) { return original(i) == key; }),
              "the keys differ from the host's");
      require(values.size() == 0 || std::equal(order.begin(), order.begin() + size,
                                               part_of(values, bounds(0), bounds(0) + size).data()),
              "the values differ from the host's");
    }
  }

  /// The first contender is ours. Of peers with the same name, the fastest counts. `collect` brings
  /// our result to `keys`.
  void compare(
      Case& current, std::vector<Contender> contenders,
      const std::function<void()>& collect = [] {}) const {
    for (Contender& contender : contenders) {
      if (!contender.restore) {
        contender.restore = [this] { restore(); };
      }
    }
    constexpr bool on_host = blockwise::detail::runs_on_host<Exec>;
    const auto rates = current.rates(contenders, total / (on_host ? 1e6 : 1e9));
    collect();
    check();
    std::map<std::string, std::optional<double>> best;
    for (std::size_t i = 1; i < contenders.size(); ++i) {
      best[contenders[i].name] = std::max(best[contenders[i].name], rates[i]);
    }
    for (const auto& [name, rate] : best) {
      current.report(rates[0].value_or(0), name, rate, on_host ? "Mkey/s" : "Gkey/s");
    }
  }

  [[nodiscard]] DeviceLists<Key> for_cub() const {
    return {keys.data(), values.size() > 0 ? values.data() : nullptr, offsets.data(), count, total};
  }

  template <class T> static auto part_of(const Array<T>& array, int first, int end) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(),
                                               Kokkos::subview(array, std::pair(first, end)));
  }

  int length;
  Pattern pattern;
  int count = 0;
  int total = 0;
  Array<int> offsets;
  Array<Key> keys;
  Array<int> values;
};

} // namespace
} // namespace bench
