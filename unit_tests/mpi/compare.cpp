// The report on parts against that on the whole arrays.
#include "mpi/group.hpp"
#include "support/arrays.hpp"

#include <blockwise/mpi/compare.hpp>

#include <catch2/matchers/catch_matchers_floating_point.hpp>

namespace test {
namespace {

using blockwise::Comparison;
using Span = std::pair<int, int>;

std::string text_of(const Comparison& report) {
  std::ostringstream text;
  text << report;
  return text.str();
}

void check_same(const Comparison& report, const Comparison& whole, const Group& group) {
  CHECK(text_of(report) == text_of(whole));
  CHECK(report.absolute.max == whole.absolute.max);
  CHECK_THAT(report.relative.l2, Catch::Matchers::WithinRel(whole.relative.l2, 1e-13));
  double on_first = report.absolute.l1;
  MPI_Bcast(&on_first, 1, MPI_DOUBLE, 0, group.comm);
  CHECK(report.absolute.l1 == on_first);
}

TEMPLATE_TEST_CASE("Parts give the report on the whole", "[compare]", Kokkos::LayoutLeft,
                   Kokkos::LayoutRight) {
  const Group group;
  const Kokkos::View<double***, TestType, Kokkos::HostSpace> expected("expected", 4, 5, 6);
  const Kokkos::View<double***, TestType, Kokkos::HostSpace> actual("actual", 4, 5, 6);
  const blockwise::Criterion criteria[] = {blockwise::Exact(), blockwise::Tolerance{1.5},
                                           blockwise::Tolerance{9}, blockwise::FewOutliers{0.5, 3},
                                           blockwise::RelativeNorms{0.01, 0.1, 1}};
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed, group.rank);
    std::mt19937 random(seed);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      // Errors tie, so that the order decides. In some cases one part has values of another scale.
      const double scale = seed % 7 == 0 && i > 100 ? 0x1p600 : 1;
      expected.data()[i] = scale * double(random() % 50);
      actual.data()[i] = expected.data()[i] + (random() % 15 == 0 ? scale * (1 + random() % 2) : 0);
    }
    expected(2, 2, 2) = actual(2, 2, 2) = seed % 4 == 0 ? NAN : 1e35;
    const auto nans = seed % 8 == 0 ? blockwise::Nans::equal : blockwise::Nans::differ;

    // Slabs, some empty and some of one layer, with the last on the first rank.
    const unsigned axis = seed % 3;
    std::vector<int> cuts{0, int(expected.extent(axis))};
    while (int(cuts.size()) <= group.size) {
      cuts.push_back(int(random() % (expected.extent(axis) + 1)));
    }
    std::sort(cuts.rbegin(), cuts.rend());
    Span spans[] = {{0, 4}, {0, 5}, {0, 6}};
    spans[axis] = {cuts[group.rank + 1], cuts[group.rank]};
    const auto part_of = [&](const auto& whole) {
      return Kokkos::subview(whole, spans[0], spans[1], spans[2]);
    };
    const auto copy_of = [&](const auto& whole) {
      const auto part = part_of(whole);
      std::decay_t<decltype(whole)> copy("part", part.extent(0), part.extent(1), part.extent(2));
      Kokkos::deep_copy(copy, part);
      return copy;
    };
    const std::array<std::int64_t, 3> origin{spans[0].first, spans[1].first, spans[2].first};
    const blockwise::Criterion& criterion = criteria[seed % 5];
    const Comparison whole = blockwise::compare(Exec(), expected, actual, criterion, nans);
    check_same(blockwise::compare(Exec(), group.comm, part_of(expected), part_of(actual), origin,
                                  criterion, nans),
               whole, group);
    check_same(blockwise::compare(Exec(), group.comm, copy_of(expected), part_of(actual), origin,
                                  criterion, nans),
               whole, group);
  }
}

TEST_CASE("Indices are global, and the error of one rank is thrown on all", "[compare]") {
  const Group group;
  const bool is_last = group.rank + 1 == group.size;
  const auto list = [](std::size_t size, float value) {
    return to_space<Exec>(std::vector<float>(size, value));
  };
  constexpr std::int64_t far = std::int64_t(1) << 40;
  const Comparison report = blockwise::compare(Exec(), group.comm, list(2, 1),
                                               list(2, is_last ? 2 : 1), {far * group.rank});
  CHECK(report.first.value_or(blockwise::Difference()).index ==
        std::vector<std::int64_t>{far * (group.size - 1)});
  CHECK(blockwise::compare(Exec(), group.comm, list(0, 0), list(0, 0), {0}).size == 0);

  CHECK_THROWS_WITH(
      blockwise::compare(Exec(), group.comm, list(2, 0), list(is_last ? 3 : 2, 0), {0}),
      ContainsSubstring("the actual one is 3"));
  if (group.size > 1) {
    CHECK_THROWS_WITH(blockwise::compare(Exec(), group.comm, list(2, 0), list(2, 0), {0},
                                         blockwise::Ulps{group.rank}),
                      ContainsSubstring("disagree"));
  }
}

} // namespace
} // namespace test
