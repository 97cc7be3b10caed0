#include "compare/plain_loops.hpp"
#include "support/host_targets.hpp"

#include <cfloat>

#if defined(HAVE_KOKKOS_KERNELS)
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_nrminf.hpp>
#endif

namespace test {
namespace {

using blockwise::Tolerance;

/// Values from 0 to 100 with fractions, if the type has them. Many differences are equal, so the
/// worst cell is one of several.
template <class T> Array<T> sample(const Extents& extents, bool disturbed) {
  Array<T> array({extents[0], extents[1], extents[2]});
  std::mt19937 base(1);
  std::mt19937 change(2);
  for (T& value : array.values) {
    const double shift = disturbed && change() % 7 == 0 ? double(change() % 6) : 0;
    const double real = double(base() % 6400) / 64 + shift;
    if constexpr (blockwise::detail::is_complex<T>) {
      value = T(real, 0.75 * shift + 2);
    } else {
      value = T(real);
    }
  }
  return array;
}

template <class E, class A>
void check_against_loops(const Array<E>& expected, const Array<A>& actual, Layout expected_layout,
                         Layout actual_layout, Tolerance limit) {
  INFO(blockwise::name_of(blockwise::dtype_of<E>)
       << " in layout " << int(expected_layout) << ", "
       << blockwise::name_of(blockwise::dtype_of<A>) << " in layout " << int(actual_layout));
  const bool left = expected_layout == Layout::left || expected_layout == Layout::left_with_halo;
  PlainLoops(expected, actual, limit, left)
      .check(blockwise::compare(Exec(), Placed(expected, expected_layout).view(),
                                Placed(actual, actual_layout).view(), limit));
}

template <class E, class A> void check_types() {
  const Extents extents{3, 9, 301};
  for (const Layout layout : {Layout::right, Layout::left_with_halo}) {
    check_against_loops(sample<E>(extents, false), sample<A>(extents, true), Layout::right, layout,
                        {1.01, 0.047});
  }
}

TEMPLATE_TEST_CASE("every measure agrees with plain loops in every pair of layouts", "[compare]",
                   float, double, std::int16_t) {
  for (const Extents& extents : std::vector<Extents>{{1, 1, 1},
                                                     {3, 5, 7},
                                                     {700, 2, 3},
                                                     {130, 3, 270},
                                                     {21, 2, 1030},
                                                     {1, 2, 9001},
                                                     {17, 1, 33}}) {
    CAPTURE(extents);
    const auto expected = sample<TestType>(extents, false);
    const auto actual = sample<TestType>(extents, true);
    for (const Layout first : all_layouts) {
      for (const Layout second : all_layouts) {
        check_against_loops(expected, actual, first, second, {1.01, 0.047});
      }
      check_against_loops(expected, actual, first, first, {9});
      check_against_loops(expected, expected, first, first, {0});
    }
  }
}

TEST_CASE("every kind of type agrees with plain loops on every instruction set", "[compare]") {
  for_each_host_target([] {
    check_types<float, float>();
    check_types<double, double>();
    check_types<double, float>();
    check_types<float, double>();
    check_types<std::int8_t, std::int8_t>();
    check_types<std::uint8_t, std::uint8_t>();
    check_types<std::uint16_t, std::uint16_t>();
    check_types<std::int32_t, std::int32_t>();
    check_types<std::uint32_t, std::uint32_t>();
    check_types<float, std::int32_t>();
    check_types<std::int8_t, std::uint8_t>();
    check_types<std::uint16_t, std::uint32_t>();
    check_types<std::int64_t, std::uint64_t>();
    check_types<std::int64_t, double>();
    check_types<Kokkos::complex<float>, Kokkos::complex<double>>();
    check_types<double, Kokkos::complex<float>>();
  });
}

TEMPLATE_TEST_CASE("one odd cell is found wherever it is", "[compare]", float, double) {
  // Enough cells for every thread of a GPU to take full runs.
  const int layers = blockwise::detail::runs_on_host<Exec> ? 5 : 80;
  const auto expected = noise<TestType>({layers, 129, 503});
  for (const Layout layout : {Layout::right, Layout::right_with_halo, Layout::left}) {
    const Placed placed(expected);
    const Placed actual(expected, layout);
    const int cells[][3] = {{layers - 1, 128, 502}, {3, 77, 256}, {0, 0, 0}};
    for (const auto& [i, j, k] : cells) {
      const auto view = actual.view();
      TestType* cell = view.data() + i * view.stride(0) + j * view.stride(1) + k * view.stride(2);
      Kokkos::deep_copy(Kokkos::View<TestType, Exec::memory_space>(cell), TestType(5 + i));
      const auto report = blockwise::compare(Exec(), placed.view(), actual.view());
      REQUIRE((report.first && report.worst));
      CHECK(report.first->index == std::vector<std::int64_t>{i, j, k});
      CHECK(report.worst->index == std::vector<std::int64_t>{layers - 1, 128, 502});
    }
    PlainLoops(expected, actual.fetch(), {0}, false)
        .check(blockwise::compare(Exec(), placed.view(), actual.view()));
  }
}

#if defined(HAVE_KOKKOS_KERNELS)
TEST_CASE("the norms are those of KokkosBlas", "[compare]") {
  const auto expected = noise<double>({100003}, 1).values;
  const auto actual = noise<double>({100003}, 2).values;
  auto difference = expected;
  std::transform(expected.begin(), expected.end(), actual.begin(), difference.begin(),
                 std::minus<>());
  const auto e = to_space<Exec>(expected);
  const auto d = to_space<Exec>(difference);
  const auto report = blockwise::compare(Exec(), e, to_space<Exec>(actual));
  const auto near = [](double value) { return Catch::Matchers::WithinRel(value, 1e-12); };
  CHECK_THAT(report.absolute.l1, near(KokkosBlas::nrm1(d)));
  CHECK_THAT(report.absolute.l2, near(KokkosBlas::nrm2(d)));
  CHECK(report.absolute.max == KokkosBlas::nrminf(d));
  CHECK_THAT(report.relative.l1, near(KokkosBlas::nrm1(d) / KokkosBlas::nrm1(e)));
  CHECK_THAT(report.relative.l2, near(KokkosBlas::nrm2(d) / KokkosBlas::nrm2(e)));
  CHECK_THAT(report.relative.max, near(KokkosBlas::nrminf(d) / KokkosBlas::nrminf(e)));
}
#endif

TEST_CASE("sums neither overflow nor underflow", "[compare]") {
  for_each_host_target([] {
    for (const double scale : {0x1p1010, 1e200, 1e-200, 0x1p-1040}) {
      CAPTURE(scale);
      auto expected = sample<double>({2, 3, 1000}, false);
      auto actual = sample<double>({2, 3, 1000}, true);
      const auto plain = report_on(expected, actual);
      for (auto* array : {&expected, &actual}) {
        std::for_each(array->values.begin(), array->values.end(), [=](double& x) { x *= scale; });
      }
      const auto report = report_on(expected, actual);
      CHECK_THAT(report.relative.l1, close_to(plain.relative.l1));
      CHECK_THAT(report.relative.l2, close_to(plain.relative.l2));
      CHECK_THAT(report.rmse, Catch::Matchers::WithinRel(plain.rmse * scale, 1e-9));
      CHECK_THAT(report.psnr, close_to(plain.psnr));
      CHECK(report.differing == plain.differing);
    }
    const auto opposite = report_on(line<double>({1, DBL_MAX}), line<double>({1, -DBL_MAX}));
    CHECK(opposite.absolute.max == HUGE_VAL);
    CHECK(opposite.relative.l2 == 2);
    CHECK(report_on(line<float>({FLT_MAX}), line<float>({-FLT_MAX})).absolute.l2 == 2.0 * FLT_MAX);
    using Complex = Kokkos::complex<double>;
    for (const double unit : {0x1p1000, 0x1p-1000}) {
      CHECK(report_on(line<Complex>({{3 * unit, 0}}), line<Complex>({{0, 4 * unit}})).absolute.l2 ==
            5 * unit);
    }
  });
}

TEST_CASE("sums keep small terms beside a large one", "[compare]") {
  Array<float> actual({1 << 22}, 0x1p-20F);
  actual.values[0] = 0x1p44F; // a double's last digit is then 2^12 of the others
  const double small_terms = report_on(Array<float>({1 << 22}), actual).absolute.l1 - 0x1p44;
  CHECK_THAT(small_terms, Catch::Matchers::WithinAbs(4, 0x1p-7));
}

TEST_CASE("PSNR takes the expected range without fill values as its peak", "[compare]") {
  for_each_host_target([] {
    for (const float fill : {3.0F, 1e35F, -1e35F}) {
      Array<float> expected({5000}, fill);
      expected.values[4999] = 1;
      expected.values[2500] = 2;
      expected.values[17] = 11;
      Array<float> actual = expected;
      actual.values[17] = 12;
      CHECK_THAT(report_on(expected, actual).psnr, close_to(20 + 10 * std::log10(5000.0)));
    }
  });
  using Complex = Kokkos::complex<float>;
  CHECK_THAT(report_on(line<Complex>({{6, 8}}), line<Complex>({{6, 9}})).psnr, close_to(20));
  CHECK(report_on(line<float>({1, 1}), line<float>({1, 1})).psnr == HUGE_VAL);
  CHECK(report_on(line<float>({1, 1}), line<float>({1, 2})).psnr == -HUGE_VAL);
}

TEMPLATE_TEST_CASE("ulps count the steps of nextafter", "[compare]", float, double) {
  using T = TestType;
  using Limits = std::numeric_limits<T>;
  for_each_host_target([] {
    for (const T start : {T(1) - Limits::epsilon(), -3 * Limits::denorm_min(), T(-0.0),
                          Limits::min() - Limits::denorm_min(), Limits::lowest()}) {
      Array<T> actual({100}, start);
      for (int steps = 0; steps < 8; ++steps) {
        CAPTURE(start, steps);
        const Array<T> expected({100}, start);
        CHECK(report_on(expected, actual).ulps == steps);
        CHECK(report_on(actual, expected, blockwise::Ulps{steps}).passed);
        CHECK(report_on(expected, actual, blockwise::Ulps{3}).mismatches == int(steps > 3));
        actual.values[98] = std::nextafter(actual.values[98], Limits::max());
      }
    }
    const double one = std::ldexp(double(Limits::max_exponent - 1), Limits::digits - 1);
    CHECK(report_on(line<T>({-1}), line<T>({1})).ulps == 2 * one);
    CHECK(report_on(line<T>({-4}), line<T>({4})).ulps == 2 * one + std::ldexp(2, Limits::digits));
  });
}

TEST_CASE("ulps between two precisions are those of the coarser", "[compare]") {
  for_each_host_target([] {
    const auto report = report_on(line<double>({0.1}), line<float>({0.1F}), blockwise::Ulps{0});
    CHECK((report.passed && report.differing == 1));
    CHECK(report_on(line<float>({1 + 3 * FLT_EPSILON}), line<double>({1})).ulps == 3);
    CHECK(!report_on(line<double>({1e300}), line<float>({FLT_MAX}), blockwise::Ulps{0}));
    using Complex = Kokkos::complex<double>;
    CHECK(report_on(line<Complex>({{1, 1}}), line<Complex>({{1, 1 + 5 * DBL_EPSILON}})).ulps == 5);
  });
}

TEST_CASE("integers are compared exactly", "[compare]") {
  using std::int64_t;
  using std::uint64_t;
  for_each_host_target([] {
    CHECK(report_on(line<std::int8_t>({-100}), line<std::int8_t>({100})).absolute.max == 200);
    CHECK(report_on(line<std::uint8_t>({10}), line<std::uint8_t>({14})).absolute.max == 4);
    const auto neighbours = report_on(line<int64_t>({INT64_MIN, INT64_MAX - 3}),
                                      line<int64_t>({INT64_MIN + 1, INT64_MAX}), Tolerance{2});
    CHECK((neighbours.absolute.l1 == 4 && neighbours.ulps == 3 && neighbours.mismatches == 1));
    REQUIRE(neighbours.worst);
    CHECK(neighbours.worst->expected == blockwise::Value(INT64_MAX - 3));
    CHECK(report_on(line<int64_t>({-1}), line<uint64_t>({UINT64_MAX})).absolute.max == 0x1p64);
    CHECK(report_on(line<uint64_t>({UINT64_MAX}), line<double>({0x1p64})).absolute.max == 1);
    CHECK(report_on(line<int64_t>({-1}), line<double>({0x1p-53 - 1})).absolute.max == 0x1p-53);
    CHECK(report_on(line<int>({(1 << 24) + 1}), line<float>({0x1p24F})).absolute.max == 1);
  });
}

TEMPLATE_TEST_CASE("integers of one type are exact from end to end", "[compare]", bool, std::int8_t,
                   std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t) {
  using Limits = std::numeric_limits<TestType>;
  const double width = double(Limits::max()) - Limits::lowest();
  const Kokkos::View<TestType*, Kokkos::HostSpace> expected("expected", 101);
  const Kokkos::View<TestType*, Kokkos::HostSpace> actual("actual", 101);
  expected(7) = actual(100) = Limits::max();
  expected(100) = actual(7) = Limits::lowest();
  for_each_host_target([&] {
    const auto report = blockwise::compare(Exec(), expected, actual);
    CHECK((report.absolute.l1 == 2 * width && report.ulps == width && report.differing == 2));
    CHECK_THAT(report.psnr, close_to(10 * std::log10(50.5)));
    for (const int lack : {0, 1}) {
      const blockwise::Ulps limit{std::int64_t(width) - lack};
      CHECK(blockwise::compare(Exec(), expected, actual, limit).mismatches == 2 * lack);
    }
  });
}

/// Stretches of ordinary values, of matching NaNs and of matching infinities take turns.
template <class E, class A> void check_masked(const blockwise::Criterion& criterion) {
  const int size = blockwise::detail::runs_on_host<Exec> ? 1 << 17 : 1 << 24;
  Array<E> expected({size});
  Array<A> actual({size});
  std::int64_t counts[3] = {}; // NaNs, infinities and mismatches
  double sum = 0;
  for (int i = 0; i < size; ++i) {
    const int steps = i == 50001 ? 9 : i % 5;
    expected.values[i] = E(2 + i % 8 * 0.125);
    actual.values[i] = A(expected.values[i] + steps * 0x1p-22);
    if (const int stretch = i / 20000 % 5; stretch % 3 == 1 && i % 3 == 0) {
      const bool infinite = stretch == 4 && i % 900 == 0;
      actual.values[i] = A(expected.values[i] = infinite ? INFINITY : NAN);
      ++counts[int(infinite)];
    } else {
      sum += steps * 0x1p-22;
      counts[2] += int(steps > 3);
    }
  }
  const auto report = report_on(expected, actual, criterion, blockwise::Nans::equal);
  INFO(report);
  CHECK((report.in_expected.nans == counts[0] && report.in_actual.nans == counts[0]));
  CHECK((report.in_actual.infinities == counts[1] && report.mismatches == counts[2]));
  CHECK(report.absolute.l1 == sum);
  CHECK_THAT(report.rmse, close_to(report.absolute.l2 / std::sqrt(size - counts[0] - counts[1])));
  CHECK_THAT(report.psnr, close_to(20 * std::log10(0.875 / report.rmse)));
  CHECK(report.first.value_or(blockwise::Difference{{0}, {}, {}}).index[0] == 4);
  CHECK(report.worst.value_or(blockwise::Difference{{0}, {}, {}}).index[0] == 50001);
  CHECK(report_on(expected, actual, criterion).mismatches == counts[0] + counts[2]);
}

TEST_CASE("masked cells change nothing about their neighbours", "[compare]") {
  const auto check = [] {
    check_masked<float, float>(Tolerance{3 * 0x1p-22});
    check_masked<float, float>(blockwise::Ulps{3});
    check_masked<double, float>(blockwise::Ulps{3});
    check_masked<float, double>(Tolerance{3 * 0x1p-22});
    check_masked<double, double>(blockwise::Ulps{std::int64_t(3) << 29});
  };
  blockwise::detail::runs_on_host<Exec> ? for_each_host_target(check) : check();
}

TEST_CASE("more than 2^32 cells are counted and numbered", "[.large]") {
  // The rows of these Views overlap, so they take little memory.
  const int rows = (1 << 16) + 3;
  const auto overlapping = [&](const auto& row) {
    return Kokkos::View<float**, Kokkos::LayoutStride, Exec::memory_space>(
        row.data(), Kokkos::LayoutStride(rows, 1, rows, 1));
  };
  std::vector<float> values(2 * rows - 1, 1);
  const auto expected = to_space<Exec>(values);
  std::fill(values.begin(), values.end(), 2);
  values.back() = 9;
  const auto actual = to_space<Exec>(values);
  const auto report = blockwise::compare(Exec(), overlapping(expected), overlapping(actual));
  CHECK(report.mismatches == std::int64_t(rows) * rows);
  CHECK(report.absolute.l1 == double(rows) * rows + 7);
  REQUIRE(report.worst);
  CHECK(report.worst->index == std::vector<std::int64_t>{rows - 1, rows - 1});
}

} // namespace
} // namespace test
