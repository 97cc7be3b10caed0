/// The inverse error functions and the normal quantile, on float and double. They are within 2 ulp
/// everywhere, infinite at the ends of their domains and NaN outside, and have the same bits on
/// every back end.
#pragma once

#include <blockwise/detail/erf/over_views.hpp>
#include <blockwise/error.hpp>

namespace blockwise {

/// The inverse of erf, on [-1, 1].
template <class T> KOKKOS_FORCEINLINE_FUNCTION T erfinv(T x) {
  return detail::fused_call<detail::ScalarInverseErf<detail::InverseErf::erfinv>>(x);
}

/// The inverse of erfc, on [0, 2].
template <class T> KOKKOS_FORCEINLINE_FUNCTION T erfcinv(T y) {
  return detail::fused_call<detail::ScalarInverseErf<detail::InverseErf::erfcinv>>(y);
}

/// The inverse of the standard normal distribution function, -sqrt(2) erfcinv(2p), on [0, 1].
template <class T> KOKKOS_FORCEINLINE_FUNCTION T normal_quantile(T p) {
  return detail::fused_call<detail::ScalarInverseErf<detail::InverseErf::normal_quantile>>(p);
}

/// The same for each cell of a View of any rank and layout. `results` has the same extents, and
/// either is `arguments` or shares no cell with it. No call allocates or fences.
template <class Exec, class Arguments, class Results>
void erfinv(const Exec& exec, const Arguments& arguments, const Results& results) {
  detail::inverse_erf_of_view(exec, detail::InverseErf::erfinv, arguments, results);
}

template <class Exec, class Arguments, class Results>
void erfcinv(const Exec& exec, const Arguments& arguments, const Results& results) {
  detail::inverse_erf_of_view(exec, detail::InverseErf::erfcinv, arguments, results);
}

template <class Exec, class Arguments, class Results>
void normal_quantile(const Exec& exec, const Arguments& arguments, const Results& results) {
  detail::inverse_erf_of_view(exec, detail::InverseErf::normal_quantile, arguments, results);
}

} // namespace blockwise
