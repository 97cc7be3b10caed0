#include "compare/plain_loops.hpp"
#include "support/host_targets.hpp"

#include <blockwise/catch_matchers.hpp>

#include <cfenv>

namespace test {
namespace {

using namespace blockwise;
using Index = std::vector<std::int64_t>;

std::vector<Criterion> loosest() {
  return {Exact(),
          Tolerance{HUGE_VAL, 1e300},
          Ulps{INT64_MAX},
          FewDifferences{HUGE_VAL, 1},
          FewOutliers{HUGE_VAL, INT64_MAX},
          RelativeNorms{HUGE_VAL, HUGE_VAL, HUGE_VAL}};
}

TEST_CASE("each criterion passes at its limit and fails beyond it", "[compare]") {
  const Array<double> expected({100}, 4);
  Array<double> actual = expected;
  std::fill_n(actual.values.begin() + 10, 27, 4.25);
  actual.values[50] = actual.values[60] = 3;
  const double below_one = std::nextafter(1.0, 0.0);
  const Norms norms{8.75 / 400, std::sqrt(3.6875) / 40, 0.25};
  const double slack = 1 + 1e-14;
  const std::pair<Criterion, Criterion> limits[] = {
      {Tolerance{1}, Tolerance{below_one}},
      {Tolerance{0.5, 0.125}, Tolerance{0.5, 0.124}},
      {Tolerance{0, 0.25}, Exact()},
      {Ulps{std::int64_t(1) << 51}, Ulps{(std::int64_t(1) << 51) - 1}},
      {FewDifferences{1, 0.29}, FewDifferences{1, 0.289}},
      {FewDifferences{1, 1}, FewDifferences{below_one, 1}},
      {FewOutliers{0.25, 2}, FewOutliers{0.25, 1}},
      {FewOutliers{0.2, 29}, FewOutliers{0.2, 28}},
      {RelativeNorms{norms.l1 * slack, 1, 1}, RelativeNorms{norms.l1 / slack, 1, 1}},
      {RelativeNorms{1, norms.l2 * slack, 1}, RelativeNorms{1, norms.l2 / slack, 1}},
      {RelativeNorms{1, 1, norms.max}, RelativeNorms{1, 1, norms.max / slack}}};
  for (const auto& limit : limits) {
    INFO(limit.first);
    CHECK(report_on(expected, actual, limit.first).passed);
    CHECK(!report_on(expected, actual, limit.second).passed);
  }
  CHECK(!report_on(actual, expected, Tolerance{0, 0.25}).passed); // relative to the expected value
  CHECK(report_on(line<float>({0.0F}), line<float>({-0.0F})).passed);
}

TEMPLATE_TEST_CASE("NaN and infinity pass no criterion by accident", "[compare]", float, double,
                   Kokkos::complex<float>) {
  using T = TestType;
  const T nan(NAN);
  const T inf(INFINITY);
  const T one(1);
  for_each_host_target([&] {
    for (const Criterion& criterion : loosest()) {
      INFO(criterion);
      const auto with = [&](T expected_value, T actual_value, Nans nans) {
        Array<T> expected({4500}, one);
        Array<T> actual = expected;
        expected.values[2222] = expected.values[4499] = expected_value;
        actual.values[2222] = actual.values[4499] = actual_value;
        return report_on(expected, actual, criterion, nans);
      };
      const T pairs[][2] = {{nan, one}, {one, nan},  {inf, one},
                            {one, inf}, {inf, -inf}, {nan, inf}};
      for (const auto& [a, b] : pairs) {
        const Comparison report = with(a, b, Nans::equal);
        REQUIRE((!report.passed && report.first && report.worst));
        CHECK((report.mismatches == 2 && report.differing == 2));
        CHECK((report.first->index[0] == 2222 && report.worst->index[0] == 2222));
        CHECK((report.absolute.max == HUGE_VAL && report.relative.l2 == HUGE_VAL &&
               report.ulps == HUGE_VAL && report.psnr == -HUGE_VAL));
      }
      CHECK(!with(nan, nan, Nans::differ).passed);
      CHECK(with(nan, nan, Nans::equal).passed);
      CHECK(with(-inf, -inf, Nans::differ).passed);
    }
  });
}

TEST_CASE("matching NaNs and infinities are counted, and left out of the measures", "[compare]") {
  for_each_host_target([] {
    const auto report =
        report_on(line<float>({NAN, 3, INFINITY, 7, -INFINITY}),
                  line<float>({-NAN, 3, INFINITY, 9, -INFINITY}), Tolerance{2}, Nans::equal);
    CHECK((report.passed && report.size == 5 && report.differing == 1));
    CHECK((report.in_expected.nans == 1 && report.in_actual.infinities == 2));
    CHECK(report.relative.l1 == 0.2);
    CHECK_THAT(report.rmse, close_to(std::sqrt(2.0)));
    CHECK_THAT(report.psnr, close_to(10 * std::log10(8.0)));

    using Complex = Kokkos::complex<double>;
    const auto parts = report_on(line<Complex>({{1, NAN}, {1, HUGE_VAL}, {HUGE_VAL, NAN}}),
                                 line<Complex>({{1, 0}, {2, HUGE_VAL}, {0, 0}}));
    CHECK((parts.mismatches == 3 && parts.in_expected.nans == 2 && parts.in_actual.nans == 0));
    CHECK((parts.in_expected.infinities == 1 && parts.in_actual.infinities == 1));
  });
}

TEST_CASE("against zeros, any error is infinite in a relative norm", "[compare]") {
  const Array<float> zeros({3});
  const RelativeNorms limit{1e30, 1e30, 1e30};
  const auto same = report_on(zeros, zeros, limit);
  CHECK((same.passed && same.relative.l2 == 0));
  const auto other = report_on(zeros, line<float>({0, 1e-45F, 0}), limit);
  CHECK((!other.passed && other.relative.l1 == HUGE_VAL));
  CHECK(
      !report_on(line<double>({1e300, 0}), line<double>({1e300, 1e-300}), RelativeNorms{0, 0, 0}));
}

TEST_CASE("wrong shapes and limits throw", "[compare]") {
  const Kokkos::View<float**, Exec> wide("wide", 2, 3);
  CHECK_THROWS_WITH(compare(Exec(), wide, Kokkos::View<float**, Exec>("tall", 3, 2)),
                    "blockwise::compare: the expected array is 2x3, but the actual one is 3x2");
  CHECK_THROWS_WITH(compare(Exec(), Kokkos::View<float, Exec>("one"), wide),
                    ContainsSubstring("is a scalar"));
  CHECK_THROWS_AS(compare(Exec(), wide, Kokkos::View<float***, Exec>("deep", 2, 3, 0)), Error);
  for (const Criterion& criterion : std::vector<Criterion>{
           Tolerance{NAN}, Tolerance{-1}, Tolerance{0, HUGE_VAL}, Ulps{-1}, FewDifferences{1, 5},
           FewOutliers{1, -1}, FewOutliers{NAN, 1}, RelativeNorms{0, NAN, 0}}) {
    CHECK_THROWS_WITH(compare(Exec(), wide, wide, criterion), ContainsSubstring("must be"));
  }
}

TEST_CASE("Views of any rank and memory space are compared", "[compare]") {
  const Kokkos::View<bool, Exec> no("no");
  const Kokkos::View<bool, Kokkos::HostSpace> yes("yes");
  yes() = true;
  const auto scalars = compare(Exec(), no, yes);
  REQUIRE(scalars.first);
  CHECK((scalars.mismatches == 1 && scalars.first->index.empty()));

  const Kokkos::View<int**, Exec> empty("empty", 4, 0);
  for (const Criterion& criterion : loosest()) {
    const auto report = compare(Exec(), empty, empty, criterion);
    CHECK((report.passed && report.size == 0 && report.rmse == 0 && !report.worst));
  }

  const Kokkos::View<double********, Kokkos::LayoutLeft, Exec> left("l", 2, 3, 2, 3, 2, 3, 2, 3);
  const Kokkos::View<float********, Kokkos::HostSpace> right("r", 2, 3, 2, 3, 2, 3, 2, 3);
  right(1, 0, 1, 2, 0, 1, 1, 0) = 1;
  right(0, 2, 0, 0, 1, 0, 0, 2) = 2;
  CHECK(compare(Exec(), left, right).first.value_or(Difference()).index ==
        Index{1, 0, 1, 2, 0, 1, 1, 0});
  CHECK(compare(WholeHost(), right, left).first.value_or(Difference()).index ==
        Index{0, 2, 0, 0, 1, 0, 0, 2});

  const auto expected = noise<float>({9, 10, 11}, 1);
  const auto actual = noise<float>({9, 10, 11}, 2);
  const Placed<float, Host> on_host(expected, Layout::right_with_halo);
  const Placed placed(actual, Layout::left_with_halo);
  const PlainLoops loops(expected, actual, {1}, false);
  loops.check(compare(Exec(), on_host.view(), placed.view(), Tolerance{1}));
  loops.check(compare(WholeHost(), on_host.view(), placed.view(), Tolerance{1}));

  const std::complex<float> standard[] = {{0, 0}, {3, 4}};
  CHECK(compare(Exec(), Kokkos::View<const std::complex<float>*, Kokkos::HostSpace>(standard, 2),
                Kokkos::View<char*, Exec>("zeros", 2))
            .absolute.l1 == 5);
}

TEST_CASE("the caller's rounding mode neither matters nor changes", "[compare]") {
  const auto expected = noise<double>({5000}, 1);
  const auto actual = noise<double>({5000}, 2);
  const double nearest = report_on(expected, actual).relative.l2;
  std::fesetround(FE_UPWARD);
  const double upward = report_on(expected, actual).relative.l2;
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK((upward == nearest && mode == FE_UPWARD));
}

TEST_CASE("the report prints, and a matcher shows it", "[compare]") {
  const auto expected = to_space<Exec, float>({1, 0.1F, NAN, 8});
  const auto actual = to_space<Exec, float>({1, 0.35F, NAN, 6});
  std::ostringstream text;
  text << std::hex << std::fixed
       << compare(Exec(), expected, actual, Tolerance{0.1, 1e-3}, Nans::equal);
  CHECK(text.str() == "FAILED    within 0.1 + 0.001 * |expected|\n"
                      "values    4, differing 2, mismatches 2\n"
                      "first     (1): expected 0.1, actual 0.35\n"
                      "worst     (3): expected 8, actual 6\n"
                      "absolute  L1 2.25, L2 2.01556, max 2\n"
                      "relative  L1 0.247253, L2 0.249981, max 0.25\n"
                      "error     RMSE 1.16369, PSNR 16.6358 dB, 15099494 ulp at most\n"
                      "NaN       1 expected, 1 actual");

  const auto matcher = matches(Exec(), expected, Tolerance{0.1, 1e-3}, Nans::equal);
  CHECK_THAT(expected, matcher);
  CHECK_THAT(matcher.toString(), ContainsSubstring("passed"));
  CHECK_THAT(actual, !matcher);
  CHECK_THAT(matcher.toString(), ContainsSubstring(text.str()));
  CHECK_THAT(actual, matches(Exec(), expected, Tolerance{2}, Nans::equal));
  CHECK(Catch::Detail::stringify(actual) == "View \"values\"");
}

} // namespace
} // namespace test
