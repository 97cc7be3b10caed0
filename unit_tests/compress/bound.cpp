#include "compress/round_trip.hpp"

#include <limits>

namespace test {

TEMPLATE_TEST_CASE("Every shape and layout keeps the bound", "[compress]", float, double) {
  const std::vector<Extents> shapes{{1},           {5},           {129},         {16385},
                                    {50001},       {1, 1},        {129, 255},    {3, 20000},
                                    {20000, 2},    {1, 1, 1},     {3, 5, 7},     {32, 32, 32},
                                    {33, 65, 47},  {1, 1, 40000}, {200, 2, 150}, {2, 17000, 3},
                                    {140, 1, 130}, {0},           {4, 0},        {0, 5, 6}};
  for (const Extents& extents : shapes) {
    for (const Layout layout : all_layouts) {
      check_bound(waves<TestType>(extents, 3000), 1e-3, layout);
    }
  }
}

TEMPLATE_TEST_CASE("Smooth fields shrink, in every form of block", "[compress]", float, double) {
  for (const Extents& extents : shapes_of_each_form()) {
    CHECK(check_bound(waves<TestType>(extents), 1e-2) > 20);
    CHECK(check_bound(Array<TestType>(extents, 3), 1e-9) > 800);
  }
  CHECK(check_bound(waves<TestType>({1, 1, 40000}), 1e-2) > 20);
}

TEST_CASE("Thin and small fields compress about as well as large ones", "[compress]") {
  const double large = check_bound(noise<float>({64, 64, 64}), 1e-3);
  for (const Extents& extents : {Extents{4, 128, 128}, {128, 128, 5}, {2, 300, 300}, {1000}}) {
    CHECK(check_bound(noise<float>(extents), 1e-3) > 0.8 * large);
  }
}

TEMPLATE_TEST_CASE("Bounds from far above the range to below one ulp are kept", "[compress]", float,
                   double) {
  for (const Extents& extents : shapes_of_each_form()) {
    const auto field = scaled(waves<TestType>(extents, 100), 1, 2.5);
    const auto random = noise<TestType>(extents);
    for (int exponent = 3; exponent > -std::numeric_limits<TestType>::digits - 4;
         exponent -= sizeof(TestType) / 2) {
      check_bound(field, std::ldexp(1.1, exponent));
      CHECK(check_bound(random, std::ldexp(1.0, exponent)) > 0.99);
    }
    check_bound(field, 0);
    check_bound(field, std::numeric_limits<double>::max());
  }
}

TEMPLATE_TEST_CASE("The largest and smallest magnitudes keep the bound", "[compress]", float,
                   double) {
  using Limits = std::numeric_limits<TestType>;
  for (const double scale :
       {double(Limits::max()), double(Limits::max()) / 100, double(Limits::min()) * 1000,
        double(Limits::min()), double(Limits::denorm_min()) * 300}) {
    for (const double fraction : {0.3, 1e-2, 1e-4}) {
      for (const auto& unit : {waves<TestType>({33, 34, 35}), noise<TestType>({33, 34, 35})}) {
        const auto field = scaled(unit, scale);
        check_bound(field, fraction * scale);
        const Bytes stream = compressed(field, RelativeError{fraction});
        CHECK(misses(field, restored<TestType>(stream, field.extents), 2 * fraction * scale) == 0);
      }
    }
  }
}

TEMPLATE_TEST_CASE("Random fields keep random bounds", "[compress]", float, double) {
  std::mt19937 random(7);
  const auto pick = [&](int count) { return int(random() % count); };
  for (int trial = 0; trial < 150; ++trial) {
    Extents extents(1 + pick(3));
    for (int& extent : extents) {
      extent = 1 + pick(extents.size() == 1 ? 40000 : extents.size() == 2 ? 280 : 50);
    }
    const double scale = std::ldexp(1.0, pick(120) - 60);
    auto field =
        scaled(waves<TestType>(extents, 1 << pick(21)), scale, scale * pick(2) * pick(10000));
    const TestType oddities[] = {
        NAN, INFINITY, -INFINITY, TestType(1e35), TestType(-0.0), TestType(scale * 500)};
    for (int run = pick(2) * pick(12); run > 0; --run) {
      const int start = pick(int(field.values.size()));
      std::fill_n(field.values.begin() + start,
                  std::min(1 + pick(2) * pick(3000), int(field.values.size()) - start),
                  oddities[pick(6)]);
    }
    CAPTURE(trial);
    const double bound = scale * std::ldexp(1 + pick(100) / 100.0, -pick(26));
    check_bound(field, bound, all_layouts[pick(5)]);
  }
}

TEMPLATE_TEST_CASE("A relative bound is a fraction of the range", "[compress]", float, double) {
  for (const Layout layout : all_layouts) {
    const auto field = scaled(waves<TestType>({20, 45, 50}, 500), 40, 300);
    const double bound = 1e-3 * range_of(field);
    const Bytes stream = compressed(field, RelativeError{1e-3}, layout);
    CHECK(info_of(stream).bound <= bound);
    CHECK(info_of(stream).bound > bound * (1 - 1e-12));
    CHECK(misses(field, restored<TestType>(stream, field.extents), bound) == 0);
  }
  const Array<TestType> constant({40, 40, 40}, TestType(0.1));
  const Bytes stream = compressed(constant, RelativeError{1e-2});
  CHECK(stream.size() < 400);
  CHECK(same_bits(constant.values, restored<TestType>(stream, constant.extents).values));

  const auto field = waves<TestType>({100});
  const double given =
      info_of(compressed(field, RelativeError{1e-3, blockwise::ValueRange::between(-4, 6)})).bound;
  CHECK(std::abs(given - 1e-2) < 1e-15);
}

TEMPLATE_TEST_CASE("PSNR mode reaches its target", "[compress]", float, double) {
  for (const Extents& extents : shapes_of_each_form()) {
    for (const int roughness : {0, 30, 700, 1000, 1500, 2000, 3000, 10000, 1 << 26}) {
      const auto field = waves<TestType>(extents, roughness);
      for (const double target : {12, 20, 40, 60, 80, 120, 150}) {
        const auto result = restored<TestType>(compressed(field, Psnr{target}), extents);
        double squares = 0;
        for (std::size_t i = 0; i < field.values.size(); ++i) {
          squares += std::pow(double(field.values[i]) - result.values[i], 2);
        }
        const double reached =
            20 * std::log10(range_of(field) / std::sqrt(squares / double(field.values.size())));
        CAPTURE(extents, roughness, target);
        CHECK(reached >= target);
        CHECK((roughness < 1 << 26 || target > 80 || reached < target + 2));
      }
    }
  }
}

TEST_CASE("The worst case is within 1% and a small header of the input", "[compress]") {
  const std::vector<std::size_t> extents{1,  2,   3,   4,    5,    9,     17,    33,
                                         65, 129, 257, 1000, 2049, 16385, 100000};
  for (const std::size_t i : extents) {
    for (const std::size_t j : extents) {
      for (const std::size_t k : extents) {
        if (double(i * j * k) < 1e12) {
          CAPTURE(i, j, k);
          const Kokkos::View<float***, Exec> field(static_cast<float*>(nullptr), i, j, k);
          REQUIRE(double(blockwise::max_compressed_size(field)) <=
                  1.01 * 4 * double(i * j * k) + 1024);
        }
      }
    }
  }
}

namespace {

KOKKOS_INLINE_FUNCTION float scrambled(std::uint64_t i) {
  i = (i ^ (i >> 20)) * 0x9E3779B97F4A7C15U;
  return float((i ^ (i >> 31)) * 0xD1342543DE82EF95U >> 40) * 0x1p-24F;
}

} // namespace

void check_large_field(std::int64_t n) {
  const Kokkos::View<float***, Exec> field("field", n, n, n);
  float* values = field.data();
  const Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>> cells(0, n * n * n);
  Kokkos::parallel_for(
      cells, KOKKOS_LAMBDA(std::int64_t i) {
        values[i] = scrambled(i) * (i < n * n * n / 8 * 7 ? 1e6F : 1.F);
      });
  const blockwise::Stream<Exec> buffer("buffer", blockwise::max_compressed_size(field));
  blockwise::Compressor plan(Exec(), field);
  CHECK(plan.compress(field, AbsoluteError{1e-3}, buffer) > std::uint64_t(1) << 32);
  Kokkos::deep_copy(field, -1.F);
  plan.decompress(buffer, field);
  std::int64_t missed = 0;
  Kokkos::parallel_reduce(
      cells,
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t& count) {
        const float expected = scrambled(i) * (i < n * n * n / 8 * 7 ? 1e6F : 1.F);
        count += int(!(fabs(double(values[i]) - double(expected)) <= 1e-3));
      },
      missed);
  CHECK(missed == 0);
}

TEST_CASE("A field and a stream above 4 GiB", "[.][large]") { check_large_field(1120); }

// Needs 35 GB.
TEST_CASE("A field of more than 2^32 values", "[.][huge]") { check_large_field(1630); }

} // namespace test
