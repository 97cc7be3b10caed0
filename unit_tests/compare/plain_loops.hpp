// The measures of a comparison, from plain loops in long double.
#pragma once

#include "support/arrays.hpp"

#include <blockwise/compare.hpp>

#include <catch2/matchers/catch_matchers_floating_point.hpp>

namespace test {

using Wide = std::complex<long double>;

template <class T> Wide wide(T value) { return {static_cast<long double>(value)}; }
template <class T> Wide wide(Kokkos::complex<T> value) { return {value.real(), value.imag()}; }
template <class T> Wide wide(std::complex<T> value) { return {value.real(), value.imag()}; }
inline Wide wide(const blockwise::Value& value) {
  return std::visit([](auto number) { return wide(number); }, value);
}

template <class E, class A>
blockwise::Comparison report_on(Array<E> expected, Array<A> actual,
                                const blockwise::Criterion& criterion = blockwise::Exact(),
                                blockwise::Nans nans = blockwise::Nans::differ) {
  expected.extents.resize(3, 1);
  actual.extents.resize(3, 1);
  return blockwise::compare(Exec(), Placed(expected).view(), Placed(actual).view(), criterion,
                            nans);
}

template <class T> Array<T> line(const std::vector<T>& values) {
  Array<T> array({int(values.size())});
  array.values = values;
  return array;
}

inline auto close_to(long double value) { return Catch::Matchers::WithinRel(double(value), 1e-14); }

/// For finite values.
class PlainLoops {
public:
  /// `left` says that the expected array's first index is the fastest.
  template <class E, class A>
  PlainLoops(const Array<E>& expected, const Array<A>& actual, blockwise::Tolerance limit,
             bool left) {
    const int outer = left ? 2 : 0;
    const int inner = 2 - outer;
    std::array<std::int64_t, 3> at{};
    for (at[outer] = 0; at[outer] < expected.extent(outer); ++at[outer]) {
      for (at[1] = 0; at[1] < expected.extent(1); ++at[1]) {
        for (at[inner] = 0; at[inner] < expected.extent(inner); ++at[inner]) {
          add({at, wide(expected(at[0], at[1], at[2])), wide(actual(at[0], at[1], at[2]))}, limit);
        }
      }
    }
  }

  void check(const blockwise::Comparison& report) const;

private:
  struct Cell {
    std::array<std::int64_t, 3> index;
    Wide expected;
    Wide actual;
    [[nodiscard]] long double error() const { return std::abs(expected - actual); }
  };

  struct Sums {
    long double sum = 0;
    long double squares = 0;
    long double most = 0;
    void add(long double value) {
      sum += value;
      squares += value * value;
      most = std::max(most, value);
    }
  };

  void add(const Cell& cell, blockwise::Tolerance limit) {
    const long double error = cell.error();
    const auto keep_larger = [&](std::optional<Cell>& kept) {
      if (error > (kept ? kept->error() : 0)) {
        kept = cell;
      }
    };
    ++m_size;
    m_differing += int(error > 0);
    m_error.add(error);
    m_expected.add(std::abs(cell.expected));
    keep_larger(m_largest);
    if (error > limit.atol + limit.rtol * std::abs(cell.expected)) {
      ++m_mismatches;
      m_first = m_first.value_or(cell);
      keep_larger(m_worst_mismatch);
    }
  }

  static void check(const std::optional<blockwise::Difference>& reported,
                    const std::optional<Cell>& cell);

  std::int64_t m_size = 0;
  std::int64_t m_differing = 0;
  std::int64_t m_mismatches = 0;
  Sums m_error;
  Sums m_expected;
  std::optional<Cell> m_first;
  std::optional<Cell> m_largest;
  std::optional<Cell> m_worst_mismatch;
};

// Outside the class, where the pragmas in Catch2's macros do not hang nvcc 13.
inline void PlainLoops::check(const blockwise::Comparison& report) const {
  INFO(report);
  CHECK(report.size == m_size);
  CHECK(report.differing == m_differing);
  CHECK(report.mismatches == m_mismatches);
  CHECK(report.passed == (m_mismatches == 0));
  CHECK_THAT(report.absolute.l1, close_to(m_error.sum));
  CHECK_THAT(report.absolute.l2, close_to(std::sqrt(m_error.squares)));
  CHECK_THAT(report.absolute.max, close_to(m_error.most));
  CHECK_THAT(report.rmse, close_to(std::sqrt(m_error.squares / m_size)));
  if (m_differing > 0) {
    CHECK_THAT(report.relative.l1, close_to(m_error.sum / m_expected.sum));
    CHECK_THAT(report.relative.l2, close_to(std::sqrt(m_error.squares / m_expected.squares)));
    CHECK_THAT(report.relative.max, close_to(m_error.most / m_expected.most));
  }
  check(report.first, m_first);
  check(report.worst, m_first ? m_worst_mismatch : m_largest);
}

inline void PlainLoops::check(const std::optional<blockwise::Difference>& reported,
                              const std::optional<Cell>& cell) {
  REQUIRE(reported.has_value() == cell.has_value());
  if (reported && cell) {
    CHECK(reported->index == std::vector(cell->index.begin(), cell->index.end()));
    CHECK(wide(reported->expected) == cell->expected);
    CHECK(wide(reported->actual) == cell->actual);
  }
}

} // namespace test
