// Keys other than float.
#include "sort/sorter.hpp"
#include "support/host_targets.hpp"

using namespace test;

namespace {

/// Random bits, with many ties and many of the type's extremes.
template <class Key> Lists<Key> awkward(const std::vector<int>& lengths) {
  using Limits = std::numeric_limits<Key>;
  const Key special[] = {
      Limits::lowest(),         Limits::max(), Key(0), Key(-Key(0)), Key(1), Limits::infinity(),
      Key(-Limits::quiet_NaN())};
  std::mt19937_64 random(4);
  return lists_of<Key>(lengths, [&](int /*i*/) {
    const std::uint64_t bits = random();
    Key key;
    std::memcpy(&key, &bits, sizeof(Key));
    return random() % 3 == 0 ? special[random() % std::size(special)] : key;
  });
}

/// Has no `<`. Only the first byte counts.
template <int Size> struct Record {
  Record() = default;
  explicit Record(std::mt19937& random) {
    for (auto& byte : bytes) {
      byte = std::uint8_t(random());
    }
  }
  std::uint8_t bytes[Size];
};

struct ByFirstByte {
  template <class Key> KOKKOS_FUNCTION bool operator()(const Key& a, const Key& b) const {
    return a.bytes[0] < b.bytes[0];
  }
};

template <class Which, int Size> void check_records(const std::vector<int>& lengths) {
  std::mt19937 random(5);
  check_sort<Which>(
      lists_of<Record<Size>>(lengths, [&](int /*i*/) { return Record<Size>(random); }),
      ByFirstByte(), ByFirstByte());
}

struct Day {
  explicit Day(int count) : number(count) {}
  KOKKOS_FUNCTION bool operator<(const Day& other) const { return number < other.number; }
  int number;
};

[[maybe_unused]] bool falls(int a, int b) { return a > b; }

} // namespace

TEMPLATE_TEST_CASE("Segments of each kind of number sort, with every instruction set", "[sort]",
                   float, double, std::int8_t, std::uint16_t, std::uint32_t, std::int64_t) {
  const auto lists = awkward<TestType>(telling_lengths(16384));
  // Sixteen of a length fill the vectors.
  std::vector<int> alike;
  for (const int length : {5, 16, 513, 4096}) {
    alike.insert(alike.end(), 17, length);
  }
  for_each_host_target([&] {
    check_sort<Call<over_segments, plain>>(lists);
    check_sort<Call<over_segments, plain>>(awkward<TestType>(alike));
  });
}

TEST_CASE("Other numbers sort in kernels and by key", "[sort]") {
  const auto lengths = telling_lengths(4096);
  check_sort<Call<in_thread, plain>>(awkward<double>(lengths));
  check_sort<Call<in_thread, stable_by_key>>(awkward<std::uint64_t>(lengths));
  check_sort<Call<in_vector, stable>>(awkward<int>(lengths));
  check_sort<Call<in_team, plain>>(awkward<std::uint64_t>(lengths));
  check_sort<Call<in_team, stable_by_key>>(awkward<double>(lengths));
  check_sort<Call<in_team, stable_by_key>>(awkward<std::int8_t>(lengths));
  check_sort<Call<over_segments, stable_by_key>>(awkward<double>(lengths));
  check_sort<Call<over_segments, by_key>>(awkward<std::uint16_t>(lengths));
}

TEST_CASE("The extremes of a type sort in a partly filled tile, with a comparator", "[sort]") {
  check_sort<Call<in_team, by_key>>(awkward<int>(telling_lengths(1024)), std::greater<>(),
                                    std::greater<>());
}

TEST_CASE("Wide keys that differ only in their last bits sort by key", "[sort]") {
  std::mt19937 random(9);
  check_sort<Call<over_segments, stable_by_key>>(
      lists_of<double>(telling_lengths(4096), [&](int /*i*/) {
        return (random() % 2 == 0 ? 1e300 : -1.0) * (1 + 0x1p-52 * double(random() % 100));
      }));
}

#if !defined(BLOCKWISE_ENABLE_DEVICE)
TEST_CASE("A function is a comparator, and long double is a number", "[sort]") {
  std::vector<int> counts{1, 3, 2};
  blockwise::thread_sort(counts.data(), counts.data() + 3, falls);
  CHECK(counts == std::vector{3, 2, 1});
  std::vector<long double> reals{3, NAN, 1e4000L, 1};
  blockwise::thread_sort(reals.data(), reals.data() + 4);
  CHECK(std::isnan(reals.back()));
  reals.pop_back();
  CHECK(reals == std::vector<long double>{1, 3, 1e4000L});
}
#endif

TEST_CASE("Keys need no default constructor", "[sort]") {
  std::vector<Day> days{Day(3), Day(1), Day(2)};
  blockwise::stable_thread_sort(days.data(), days.data() + 3);
  CHECK(std::vector{days[0].number, days[1].number, days[2].number} == std::vector{1, 2, 3});
}

TEST_CASE("Records of any size sort", "[sort]") {
  const std::vector<int> lengths{0, 1, 2, 9, 33, 101, 700, 3000};
  check_records<Call<in_thread, stable>, 3>(lengths);
  check_records<Call<in_team, by_key>, 3>(lengths);
  check_records<Call<in_team, stable>, 40>(lengths);
  check_records<Call<over_segments, stable_by_key>, 20>(lengths);
  check_records<Call<over_segments, plain>, 260>(lengths);
}

TEST_CASE("Segments past the first 2^32 keys sort", "[.][large]") {
  constexpr std::int64_t first = (std::int64_t(1) << 32) + 5;
  const auto lists = awkward<std::int8_t>({3, 101, 2000, 50000});
  const Vector<std::int8_t> all("all", first + lists.keys.size());
  const auto keys = Kokkos::subview(all, std::pair<std::int64_t, std::int64_t>(first, all.size()));
  Kokkos::deep_copy(keys, to_space(lists.keys));
  auto offsets = lists.offsets;
  for (auto& offset : offsets) {
    offset += first;
  }
  blockwise::sort_segments(Exec(), all, to_space(offsets));
  Sorted<std::int8_t> result(lists);
  copy_back(keys, result.keys);
  require_sorted(plain, lists, result, NanLast());
}
