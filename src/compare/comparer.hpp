// From a criterion to the jobs for two arrays, or for their parts, and from there to a report.
#pragma once

#include "compare/job.hpp"
#include "compare/summary.hpp"

#include <functional>

namespace blockwise::detail::comparing {

/// Without fill values, unless they would leave a single value, as in a mask of zeros and ones.
std::pair<double, double> ends_of(const SeenRange& range);

Comparison report_on(const Summary& summary, const Criterion& criterion);

class Comparer {
public:
  using Array = TypedArray<const void>;
  using Examine = std::function<Findings(const Job&, const Rows&)>;

  /// Throws if the criterion has a negative limit, or a NaN.
  Comparer(const Criterion& criterion, Nans nans);

  /// Takes in the parts of both arrays that start at `origin`. Of equal findings, that of the
  /// earlier call counts. Throws if the shapes differ.
  template <class Exec>
  void add(const Exec& exec, const Array& expected, const Array& actual, const PerAxis& origin);

  [[nodiscard]] const Summary& summary() const { return m_summary; }
  [[nodiscard]] Comparison report() const { return report_on(m_summary, m_criterion); }

private:
  void add_with(const Examine& examine, const Array& expected, const Array& actual,
                const PerAxis& origin);

  Rule m_rule;
  Criterion m_criterion;
  Summary m_summary;
};

} // namespace blockwise::detail::comparing
