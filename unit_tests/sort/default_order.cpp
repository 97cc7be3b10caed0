// Every call, on floats in the default order.
#include "sort/sorter.hpp"

#include <cfenv>

using namespace test;

namespace {

float from_bits(std::uint32_t bits) { return blockwise::detail::bit_cast<float>(bits); }

/// Many ties, and every kind of special value.
Lists<float> awkward_floats(const std::vector<int>& lengths, unsigned seed = 1) {
  const std::uint32_t special[] = {0x00000000, 0x80000000, 0x7F800000, 0xFF800000, 0x7FC00000,
                                   0xFFC00000, 0x7F800001, 0xFF800001, 0x7FFFFFFF, 0xFFFFFFFF,
                                   0x00000001, 0x80000001, 0x7F7FFFFF, 0xFF7FFFFF};
  std::mt19937 random(seed);
  return lists_of<float>(lengths, [&](int /*i*/) {
    const auto kind = random() % 4;
    return kind == 0   ? from_bits(special[random() % std::size(special)])
           : kind == 1 ? float(random() % 9) - 4
                       : from_bits(random());
  });
}

} // namespace

TEMPLATE_TEST_CASE("Floats sort like std::stable_sort at every length", "[sort]", ALL_CALLS) {
  check_sort<TestType>(
      awkward_floats(telling_lengths(TestType::level == in_thread ? 4096 : 32768)));
}

TEMPLATE_TEST_CASE("Ordered, equal and organ-pipe keys sort", "[sort]", ALL_CALLS) {
  Lists<float> lists;
  for (const int length : {0, 1, 33, 101, 5000}) {
    lists.add(length, [](int i) { return float(i); });
    lists.add(length, [](int i) { return float(50 - i); });
    lists.add(length, [](int /*i*/) { return 7.0F; });
    lists.add(length, [](int i) { return i % 2 == 0 ? 0.0F : -0.0F; });
    lists.add(length, [=](int i) { return float(std::min(i, length - i)); });
    lists.add(length, [](int i) { return float(i % 37); });
  }
  check_sort<TestType>(lists);
}

TEMPLATE_TEST_CASE("Teams of any size and vector length sort, with any scratch", "[sort]",
                   ALL_FORMS(in_team)) {
  const auto short_lists = awkward_floats({0, 1, 2, 5, 31, 33, 101, 257});
  const auto lists = awkward_floats({0, 1, 2, 31, 33, 101, 257, 512, 513, 1500, 4097, 9000});
  for (const int scratch_for : {0, 100, 700, 100000}) {
    check_sort<TestType>(
        short_lists, {}, {},
        {{1, 1, scratch_for}, {3, 1, scratch_for}, {1, 2, scratch_for}, {5, 4, scratch_for}});
    for (const int size : {32, 33, 96, 100, 1024}) {
      check_sort<TestType>(lists, {}, {}, {{size, 1, scratch_for}});
    }
    check_sort<TestType>(lists, {}, {}, {{13, 8, scratch_for}, {3, 32, scratch_for}});
  }
}

TEMPLATE_TEST_CASE("Vectors of any length sort lists of different lengths side by side", "[sort]",
                   ALL_FORMS(in_vector)) {
  auto lengths = telling_lengths(1024);
  std::shuffle(lengths.begin(), lengths.end(), std::mt19937(2));
  check_sort<TestType>(awkward_floats(lengths), {}, {},
                       {{7, 1}, {7, 2}, {16, 4}, {5, 16}, {3, 32}, {2, 64}});
}

TEMPLATE_TEST_CASE("Seeded random mixes of segments sort", "[sort]", ALL_FORMS(over_segments)) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    INFO("seed " << seed);
    std::mt19937 random(seed);
    // Every longest length has its own path, and with few long segments the short ones are binned.
    std::vector<int> lengths(1 + random() % 3000);
    for (int& length : lengths) {
      length =
          int(random() % (1 + (2U << seed) / (1 + random() % (1 + lengths.size() * seed / 16))));
    }
    lengths[random() % lengths.size()] = 2 << seed;
    check_sort<TestType>(awkward_floats(lengths, seed));
  }
}

TEMPLATE_TEST_CASE("A segment of a million keys sorts among short ones", "[sort]",
                   (Call<over_segments, plain>), (Call<over_segments, stable_by_key>)) {
  check_sort<TestType>(awkward_floats({0, 1, 33, 1000003, 5000, 0, 70000}));
}

TEMPLATE_TEST_CASE("One thread sorts 65536 keys", "[sort]", ALL_FORMS(in_thread)) {
  Lists<float> lists = awkward_floats({65536});
  lists.add(65536, [](int i) { return float(std::min(i, 65536 - i)); });
  check_sort<TestType>(lists);
}

TEMPLATE_TEST_CASE("Sorts raise no floating-point exception", "[sort]", (Call<in_thread, plain>),
                   (Call<over_segments, stable_by_key>)) {
  const auto lists = awkward_floats({10, 1000});
  std::feclearexcept(FE_ALL_EXCEPT);
  const auto result = sorted_by<TestType>(lists, blockwise::Ascending(), {1});
  CHECK(std::fetestexcept(FE_INVALID) == 0);
  require_sorted(TestType::form, lists, result, NanLast());
}
