/// Compares two Views of any rank, layout, value type and memory space in one pass.
#pragma once

#include <blockwise/comparison.hpp>
#include <blockwise/detail/compare/of_views.hpp>
#include <blockwise/error.hpp>

namespace blockwise {

/// A View that `exec` cannot reach is first copied to memory that it can. Throws if the shapes
/// differ. Fences.
template <class Exec, class Expected, class Actual>
[[nodiscard]] Comparison compare(const Exec& exec, const Expected& expected, const Actual& actual,
                                 const Criterion& criterion = Exact(), Nans nans = Nans::differ) {
  const detail::Reachable<Exec, Expected> reachable_expected(exec, expected);
  const detail::Reachable<Exec, Actual> reachable_actual(exec, actual);
  return detail::compare_arrays(exec, reachable_expected.array(), reachable_actual.array(),
                                criterion, nans);
}

} // namespace blockwise
