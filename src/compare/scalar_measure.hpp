// measure.inc on single values, and the search of a batch for the cell that made its totals.
#pragma once

#include "compare/job.hpp"

#include <blockwise/detail/backend/nan.hpp>
#include <blockwise/detail/backend/scalar_lane.hpp>

namespace blockwise::detail::comparing::one {

using namespace scalar;

BLOCKWISE_INLINE bool both(bool a, bool b) { return a && b; }
BLOCKWISE_INLINE bool either(bool a, bool b) { return a || b; }
BLOCKWISE_INLINE bool opposite(bool a) { return !a; }
using detail::is_nan;
BLOCKWISE_INLINE int lanes_in(bool mask) { return int(mask); }
template <class T> BLOCKWISE_INLINE T least_lane(T a) { return a; }
template <class T> BLOCKWISE_INLINE T greatest_lane(T a) { return a; }
BLOCKWISE_INLINE double sum_of_lanes(double a) { return a; }
BLOCKWISE_INLINE double plus_square(double sum, double a) { return fused(a, a, sum); }
BLOCKWISE_INLINE double root_of(double a) { return square_root(a); }
template <class T> BLOCKWISE_INLINE float as_single(T a) { return float(a); }
template <class V, class U> BLOCKWISE_INLINE V as_double(U whole) { return V(whole); }
BLOCKWISE_INLINE double larger_where(bool mask, double old, double a) {
  return mask && old < a ? a : old;
}
using scalar::larger;
using scalar::smaller;

#define BLOCKWISE_LANES BLOCKWISE_INLINE
#include "compare/measure.inc"
#undef BLOCKWISE_LANES

template <Form F> BLOCKWISE_INLINE Number<double> number_at(const Operand& operand, int64_t cell) {
  Number<double> number{};
  with_type(operand.type, [&](auto zero) {
    number = number_of<F>(static_cast<const decltype(zero)*>(operand.data)[cell]);
  });
  return number;
}

template <Form F>
BLOCKWISE_INLINE bool is_sought(const Job& job, const Totals& totals, Sought sought,
                                const Place& place) {
  const auto verdict = judge<F>(job.rule, number_at<F>(job.expected, place.expected),
                                number_at<F>(job.actual, place.actual));
  return (totals.counts[mismatches] > 0 ? verdict.mismatch : verdict.differs) &&
         (sought == first_mismatch || verdict.error == totals.worst_error);
}

BLOCKWISE_INLINE void copy_value(const Operand& operand, int64_t cell, void* bytes) {
  with_type(operand.type, [&](auto value) {
    value = static_cast<const decltype(value)*>(operand.data)[cell];
    __builtin_memcpy(bytes, &value, sizeof(value));
  });
}

BLOCKWISE_INLINE Cell cell_at(const Job& job, const Place& place) {
  Cell cell{place.order};
  copy_value(job.expected, place.expected, cell.expected);
  copy_value(job.actual, place.actual, cell.actual);
  return cell;
}

} // namespace blockwise::detail::comparing::one
