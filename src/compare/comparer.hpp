// From a criterion to the jobs for two arrays, or for their parts, and from there to a report.
#pragma once

#include "compare/job.hpp"

#include <blockwise/comparison.hpp>

#include <functional>

namespace blockwise::detail::comparing {

/// Without fill values, unless they would leave a single value, as in a mask of zeros and ones.
std::pair<double, double> ends_of(const ValueRange& range);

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

  [[nodiscard]] Comparison report() const;

private:
  void add_with(const Examine& examine, const Array& expected, const Array& actual,
                const PerAxis& origin);

  Rule m_rule;
  Comparison m_report; ///< only its counts and cells are kept up to date
  std::int64_t m_counts[count_kinds] = {};
  ValueRange m_range;
  bool m_complex = false;
  // Wide enough in range for the squares of doubles.
  long double m_sums[sum_kinds] = {};
  long double m_largest_error = 0;
  long double m_worst_error = 0;
};

} // namespace blockwise::detail::comparing
