// The error of an inverse error function, from the forward function in a wider type.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>
#include <blockwise/detail/erf/function.hpp>

#include <cfloat>
#include <cmath>

namespace test {

using blockwise::detail::InverseErf;

inline constexpr InverseErf all_functions[] = {InverseErf::erfinv, InverseErf::erfcinv,
                                               InverseErf::normal_quantile};

/// The domain, without its ends.
struct Domain {
  double low;
  double high;

  [[nodiscard]] BLOCKWISE_FUNCTION bool holds(double argument) const {
    return low < argument && argument < high;
  }
};

BLOCKWISE_FUNCTION Domain domain_of(InverseErf function) {
  return {function == InverseErf::erfinv ? -1.0 : 0.0, function == InverseErf::erfcinv ? 2.0 : 1.0};
}

/// The spacing of T's values at `exact`.
template <class T> BLOCKWISE_FUNCTION double ulp_at(double exact) {
  constexpr int digits = sizeof(T) == 4 ? FLT_MANT_DIG : DBL_MANT_DIG;
  constexpr double least_normal = sizeof(T) == 4 ? FLT_MIN : DBL_MIN;
  return ::ldexp(1.0, ::ilogb(::fmax(::fabs(exact), least_normal)) + 1 - digits);
}

/// How far `result` is from the exact value, in ulp, for an argument inside the domain. One step of
/// Newton's method finds the exact value. A result that is not finite has an infinite error.
template <class Wide, class T>
BLOCKWISE_FUNCTION double ulp_error(InverseErf function, T argument, T result) {
  using std::acos, std::erf, std::erfc, std::exp, std::fabs, std::sqrt;
  const bool quantile = function == InverseErf::normal_quantile;
  const Wide y = Wide(argument) * (quantile ? 2 : 1);
  const Wide scale = quantile ? Wide(-sqrt(Wide(2))) : Wide(1);

  // erf(z) should be `centre`, and erfc(|z|) should be `tail`. The smaller of the two is exact.
  const Wide centre = function == InverseErf::erfinv ? y : Wide(1 - y);
  const Wide tail = function == InverseErf::erfinv ? Wide(1 - fabs(y)) : y > 1 ? Wide(2 - y) : y;
  const Wide z = Wide(result) / scale * (centre < 0 ? -1 : 1);
  const Wide residual = tail > 0.5 ? Wide(erf(z) - fabs(centre)) : Wide(tail - erfc(z));
  const Wide excess = residual * exp(z * z) * sqrt(acos(Wide(-1))) / 2 * fabs(scale);

  // Rounding must not lift the exact value into the next binade, where an ulp is larger.
  const auto exact = double((fabs(Wide(result)) - excess) * (1 - Wide(DBL_EPSILON) / 2));
  const auto error = double(fabs(excess) / ulp_at<T>(exact));
  return error >= 0 ? error : HUGE_VAL;
}

/// `ulp_error` in 50 digits of MPFR.
double mpfr_ulp_error(InverseErf function, double argument, double result);

} // namespace test
