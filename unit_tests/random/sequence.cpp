// Which sample lands where: known answers, layouts, boxes and resuming.
#include "support/arrays.hpp"
#include "support/host_targets.hpp"

#include <blockwise/inverse_erf.hpp>
#include <blockwise/random.hpp>

#include <cfenv>

namespace test {

using blockwise::Generator;
using blockwise::GlobalBox;
using blockwise::Normal;
using blockwise::Seed;
using Words = std::vector<std::uint32_t>;
using OneThread = Kokkos::RangePolicy<Exec>;

constexpr Seed some_seed = Seed{0x0123456789ABCDEF}.with_stream(0xFEDCBA9876543210);
constexpr Normal some_normal{-3.5, 0.3};

Words philox_in_kernel(const Words& counter, std::uint64_t key) {
  const auto words = to_space<Exec>(counter);
  Kokkos::parallel_for(
      OneThread(0, 1), KOKKOS_LAMBDA(int) {
        std::uint32_t block[1][4] = {{words(0), words(1), words(2), words(3)}};
        blockwise::detail::scalar::philox(block, blockwise::detail::RoundKeys(key));
        for (int i = 0; i < 4; ++i) {
          words(i) = block[0][i];
        }
      });
  return to_vector(words);
}

/// Each thread starts a generator of its own, and draws seven samples.
template <class T> std::vector<T> normals_in_kernel(Seed seed, int threads) {
  const auto samples = to_space<Exec>(std::vector<T>(7 * threads));
  const Normal normal = some_normal;
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, threads), KOKKOS_LAMBDA(int thread) {
        Generator<T> generator(seed.advanced(7 * thread));
        for (int i = 0; i < 7; ++i) {
          samples(7 * thread + i) = generator.normal(normal);
        }
      });
  return to_vector(samples);
}

template <class T, class Law, class Bits>
std::vector<T> samples_of_bits(const Law& law, const std::vector<Bits>& bits) {
  const auto source = to_space<Exec>(bits);
  const auto samples = to_space<Exec>(std::vector<T>(bits.size()));
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, bits.size()),
      KOKKOS_LAMBDA(int i) { samples(i) = blockwise::detail::scalar::sample(law, source(i)); });
  return to_vector(samples);
}

namespace {

/// Cell by cell on the host, from the definition of a cell's number.
template <class T>
Array<T> expected_box(Seed seed, const Extents& extents, const GlobalBox& box, bool normal) {
  Array<T> array(extents);
  const auto& global = box.global_extents;
  const auto& origin = box.origin;
  array.for_each_index([&](int i, int j, int k) {
    const auto number = ((origin[0] + i) * global[1] + origin[1] + j) * global[2] + origin[2] + k;
    Generator<T> generator(seed.advanced(number));
    array(i, j, k) = normal ? generator.normal(some_normal) : generator.uniform();
  });
  return array;
}

template <class Space, class T>
void check_box(Seed seed, const Extents& extents, const GlobalBox& box) {
  for (const bool normal : {false, true}) {
    const Array<T> expected = expected_box<T>(seed, extents, box, normal);
    for (const Layout layout : all_layouts) {
      CAPTURE(seed.offset(), extents, box.global_extents, box.origin, normal, layout);
      const Placed<T, Space> placed(Array<T>(extents), layout);
      normal ? blockwise::fill_normal(Space(), placed.view(), seed, some_normal, box)
             : blockwise::fill_uniform(Space(), placed.view(), seed, box);
      CHECK(same_bits(placed.fetch().values, expected.values));
    }
  }
}

template <class Space, class T> void check_whole(Seed seed, const Extents& extents) {
  check_box<Space, T>(seed, extents, {{extents.begin(), extents.end()}, {0, 0, 0}});
}

template <class T>
std::vector<T> filled(Seed seed, std::size_t count, Normal normal = some_normal) {
  const auto samples = to_space<Exec>(std::vector<T>(count));
  blockwise::fill_normal(Exec(), samples, seed, normal);
  return to_vector(samples);
}

template <class T> std::vector<T> drawn(Seed seed, std::size_t count) {
  std::vector<T> samples(count);
  Generator<T> generator(seed);
  std::generate(samples.begin(), samples.end(), [&] { return generator.normal(some_normal); });
  return samples;
}

} // namespace

// From the known-answer file of Random123, by the generator's authors.
TEST_CASE("Philox4x32-10 gives the published answers", "[random]") {
  CHECK(philox_in_kernel({0, 0, 0, 0}, 0) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox_in_kernel({~0U, ~0U, ~0U, ~0U}, ~0ULL) ==
        Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox_in_kernel({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("The counter holds the block and the stream, and the key the seed", "[random]") {
  const std::uint64_t block = 0x1122334455667788;
  const Words words =
      philox_in_kernel({0x55667788, 0x11223344, 0x76543210, 0xFEDCBA98}, some_seed.value());
  Generator<float> floats(some_seed.advanced(4 * block));
  CHECK(Words{floats.bits(), floats.bits(), floats.bits(), floats.bits()} == words);
  Generator<double> doubles(some_seed.advanced(2 * block));
  CHECK(doubles.bits() == (std::uint64_t(words[1]) << 32 | words[0]));
  CHECK(doubles.bits() == (std::uint64_t(words[3]) << 32 | words[2]));
}

TEMPLATE_TEST_CASE("Samples are quantiles of their bits, finite, and mirrored", "[random]", float,
                   double) {
  using T = TestType;
  using Bits = blockwise::detail::UnsignedOf<T>;
  constexpr int width = 8 * sizeof(T);
  std::mt19937_64 random(4);
  std::vector<Bits> lower{0, Bits(~Bits(0)) >> 1};
  for (int i = 0; i < 20000; ++i) {
    lower.push_back(Bits(random()) >> (1 + i % (width - 1)));
  }
  std::vector<Bits> upper(lower.size());
  std::transform(lower.begin(), lower.end(), upper.begin(), std::bit_not<>());

  const blockwise::detail::NormalLaw<T> normal{0, 1};
  const blockwise::detail::UniformLaw<T> uniform;
  const auto low = samples_of_bits<T>(normal, lower);
  const auto high = samples_of_bits<T>(normal, upper);
  const auto near_zero = samples_of_bits<T>(uniform, lower);
  const auto near_one = samples_of_bits<T>(uniform, upper);
  for (std::size_t i = 0; i < lower.size(); ++i) {
    CAPTURE(lower[i]);
    const T p = std::ldexp(T(lower[i] | 1), -width);
    REQUIRE(low[i] == blockwise::normal_quantile(p));
    REQUIRE(high[i] == -low[i]);
    REQUIRE(near_zero[i] > 0);
    REQUIRE(std::abs(near_zero[i] - p) <= std::numeric_limits<T>::epsilon() / 2);
    REQUIRE(near_one[i] == 1 - near_zero[i]);
    REQUIRE(near_one[i] < 1);
  }
  CHECK(high[0] > (sizeof(T) == 4 ? 6.2 : 9));
  CHECK(high[0] < blockwise::detail::normal_reach);
}

TEMPLATE_TEST_CASE("Every layout gets the same samples", "[random]", float, double) {
  for (const Extents& extents : {Extents{1, 1, 1},
                                 {4, 0, 3},
                                 {3, 5, 7},
                                 {1, 1, 5003},
                                 {2100, 1, 3},
                                 {500, 1, 15},
                                 {3, 1, 2100},
                                 {32, 8, 64},
                                 {37, 21, 130}}) {
    for (const int offset : {0, 1, 2, 3}) {
      check_whole<Exec, TestType>(some_seed.advanced(offset), extents);
    }
  }
}

TEMPLATE_TEST_CASE("A box gets its part of the global array", "[random]", float, double) {
  const std::int64_t huge = std::int64_t(1) << 20;
  for (const Extents& extents :
       {Extents{19, 6, 45}, {40, 33, 1}, {1, 1, 300}, {300, 1, 1}, {5, 70, 2}, {2, 3, 700}}) {
    for (const GlobalBox& box : {GlobalBox{{400, 100, 1024}, {8, 4, 16}},
                                 {{400, 101, 1001}, {7, 3, 5}},
                                 {{400, 99, 1002}, {0, 1, 302}},
                                 {{huge, huge, huge + 1}, {huge - 300, 77, 1}}}) {
      check_box<Exec, TestType>(some_seed, extents, box);
    }
  }
}

TEMPLATE_TEST_CASE("Large arrays get the same samples, in longer walks", "[random]", float,
                   double) {
  using T = TestType;
  const Extents extents{130, 125, 403};
  for (const GlobalBox& box :
       {GlobalBox{{200, 200, 501}, {1, 2, 3}}, {{200, 200, 500}, {1, 2, 4}}}) {
    const Array<T> expected = expected_box<T>(some_seed, extents, box, true);
    for (const Layout layout : {Layout::right_with_halo, Layout::left}) {
      const Placed<T> placed(Array<T>(extents), layout);
      blockwise::fill_normal(Exec(), placed.view(), some_seed, some_normal, box);
      CHECK(same_bits(placed.fetch().values, expected.values));
    }
  }
  CHECK(same_bits(filled<T>(some_seed, 7000001), drawn<T>(some_seed, 7000001)));
}

TEMPLATE_TEST_CASE("Every instruction set gives the same samples", "[random]", float, double) {
  for_each_host_target([] {
    check_whole<Host, TestType>(some_seed, {20, 3, 520});
    check_box<Host, TestType>(some_seed, {300, 2, 35}, {{301, 5, 41}, {1, 2, 3}});
  });
}

TEST_CASE("Views of rank 0 and 8 are filled with the last index fastest", "[random]") {
  using Memory = Exec::memory_space;
  const Kokkos::View<float********, Kokkos::LayoutLeft, Memory> left("left", 2, 3, 2, 3, 2, 3, 2,
                                                                     5);
  blockwise::fill_normal(Exec(), left, some_seed, some_normal);
  const auto memory = to_space<Exec>(std::vector<float>(left.size()));
  Kokkos::deep_copy(Kokkos::View<float********, Kokkos::LayoutRight, Memory>(memory.data(), 2, 3, 2,
                                                                             3, 2, 3, 2, 5),
                    left);
  const auto expected = drawn<float>(some_seed, left.size());
  CHECK(same_bits(to_vector(memory), expected));

  blockwise::fill_normal(Exec(), Kokkos::subview(memory, 5), some_seed, some_normal);
  CHECK(to_vector(memory)[5] == expected[0]);
}

TEMPLATE_TEST_CASE("Generators in a kernel draw what a fill gives", "[random]", float, double) {
  CHECK(
      same_bits(normals_in_kernel<TestType>(some_seed, 3000), filled<TestType>(some_seed, 21000)));
}

TEMPLATE_TEST_CASE("An offset resumes a sequence", "[random]", float, double) {
  using T = TestType;
  Generator<T> generator(some_seed);
  for (int i = 0; i < 25; ++i) {
    generator.uniform();
    generator.normal();
  }
  CHECK(generator.position().offset() == 50);
  auto halves = filled<T>(some_seed, 50);
  const auto second = filled<T>(generator.position(), 50);
  halves.insert(halves.end(), second.begin(), second.end());
  CHECK(same_bits(halves, filled<T>(some_seed, 100)));
}

TEMPLATE_TEST_CASE("Counters carry, and nothing repeats before 2^64", "[random]", float, double) {
  using T = TestType;
  const auto start = filled<T>(some_seed, 100);
  for (const int power : {32, 33, 34, 63, 64}) {
    CAPTURE(power);
    const Seed there = some_seed.advanced(power < 64 ? std::uint64_t(1) << power : 0);
    CHECK(same_bits(filled<T>(there, 100), start) == (power == 64));
    for (const int before : {600, 601}) {
      for (const Extents& extents : {Extents{20, 2, 41}, {16, 2, 40}, {400, 1, 3}}) {
        check_whole<Exec, T>(there.advanced(-before), extents);
      }
    }
  }
}

TEST_CASE("A fill ignores the caller's rounding mode", "[random]") {
  const auto expected = drawn<float>(some_seed, 1000);
  std::fesetround(FE_DOWNWARD);
  const auto samples = filled<float>(some_seed, 1000);
  std::fesetround(FE_TONEAREST);
  CHECK(same_bits(samples, expected));
}

TEST_CASE("Bad deviations, means and boxes are refused", "[random]") {
  const auto with = [](Normal normal) { return filled<float>(some_seed, 3, normal); };
  CHECK_THROWS_WITH(with({0, -1}),
                    "blockwise::fill_normal: the deviation must be zero or more, but is -1");
  CHECK_THROWS_AS(with({0, NAN}), blockwise::Error);
  CHECK_THROWS_AS(filled<float>(some_seed, 0, {0, -1}), blockwise::Error);
  for (const Normal normal :
       {Normal{NAN, 1}, {-INFINITY, 1}, {0, INFINITY}, {0, 1e38}, {1e39, 0}}) {
    CHECK_THROWS_WITH(with(normal), ContainsSubstring("not finite"));
  }
  CHECK(with({2, 0}) == std::vector<float>{2, 2, 2});

  const Kokkos::View<double**, Exec::memory_space> view("view", 4, 5);
  const auto in = [&](const GlobalBox& box) {
    blockwise::fill_uniform(Exec(), view, some_seed, box);
  };
  CHECK_NOTHROW(in({{10, 10}, {6, 5}}));
  CHECK_THROWS_WITH(in({{10, 10}, {6, 6}}), ContainsSubstring("along index 1, 5 cells from 6"));
  CHECK_THROWS_WITH(in({{10, 10}, {-1, 0}}), ContainsSubstring("along index 0"));
  CHECK_THROWS_WITH(in({{10, -10}, {0, 0}}), ContainsSubstring("extent of -10"));
  CHECK_THROWS_WITH(in({{10, 10}, {0}}), ContainsSubstring("rank 2"));
  CHECK_THROWS_WITH(in({{1LL << 40, 1LL << 40}, {0, 0}}), ContainsSubstring("2^62"));
}

TEST_CASE("A View of more than 2^31 cells is filled and inverted", "[.][large]") {
  const std::int64_t size = (std::int64_t(1) << 31) + 1001;
  const Kokkos::View<float*, Exec::memory_space> view("view", size);
  blockwise::fill_uniform(Exec(), view, some_seed);
  blockwise::normal_quantile(Exec(), view, view);
  for (const std::int64_t first : {std::int64_t(0), size / 4 - 50, size / 2 - 50, size - 100}) {
    Generator<float> generator(some_seed.advanced(first));
    for (const float value : to_vector(Kokkos::subview(view, std::pair(first, first + 100)))) {
      REQUIRE(value == blockwise::normal_quantile(generator.uniform()));
    }
  }
}

} // namespace test
