/// Matchers for Catch2 3, which show the whole report of a comparison. Only this header needs
/// Catch2.
#pragma once

#include <blockwise/compare.hpp>

#include <catch2/matchers/catch_matchers_templated.hpp>

#include <sstream>

namespace blockwise {

template <class Exec, class Expected>
class ArrayMatcher : public Catch::Matchers::MatcherGenericBase {
public:
  ArrayMatcher(Exec exec, Expected expected, const Criterion& criterion, Nans nans)
      : m_exec(std::move(exec)), m_expected(std::move(expected)), m_criterion(criterion),
        m_nans(nans) {}

  template <class Actual> bool match(const Actual& actual) const {
    m_report = compare(m_exec, m_expected, actual, m_criterion, m_nans);
    m_cachedToString.clear(); // Catch2 would show the report of an earlier match
    return m_report->passed;
  }

  std::string describe() const override {
    std::ostringstream text;
    text << "matches the expected array";
    if (m_report) {
      text << '\n' << *m_report;
    }
    return text.str();
  }

private:
  Exec m_exec;
  Expected m_expected;
  Criterion m_criterion;
  Nans m_nans;
  mutable std::optional<Comparison> m_report;
};

/// As in `CHECK_THAT(actual, blockwise::matches(exec, expected, blockwise::Ulps{2}))`.
template <class Exec, class Expected>
[[nodiscard]] ArrayMatcher<Exec, Expected> matches(const Exec& exec, const Expected& expected,
                                                   const Criterion& criterion = Exact(),
                                                   Nans nans = Nans::differ) {
  return {exec, expected, criterion, nans};
}

} // namespace blockwise

/// Catch2 would otherwise show a View as "{?}".
template <class Data, class... Properties>
struct Catch::StringMaker<Kokkos::View<Data, Properties...>> {
  static std::string convert(const Kokkos::View<Data, Properties...>& view) {
    return "View \"" + view.label() + '"';
  }
};
