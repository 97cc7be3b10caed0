// What is known of a batch of cells, and of any number of batches.
#pragma once

#include <blockwise/value_range.hpp>

namespace blockwise::detail::comparing {

/// Finds one fill value at each end. More would cost the kernels their registers.
using SeenRange = BasicValueRange<2>;

enum SumOf { errors, squared_errors, sizes, squared_sizes, sum_kinds };

enum CountOf {
  differing,
  mismatches,
  left_out,  ///< pairs with a NaN or an infinity
  unmatched, ///< those of them that are mismatches
  expected_nans,
  expected_infinities,
  actual_nans,
  actual_infinities,
  count_kinds
};

/// Of a few thousand cells at most.
struct Batch {
  double sums[sum_kinds];
  int counts[count_kinds];
  double largest_error;
  double largest_mismatch;
  double ulps;
  SeenRange range;

  /// False after a NaN, an infinity or an overflow in a pass that does not look for them.
  [[nodiscard]] BLOCKWISE_INLINE bool is_finite() const {
    return sums[squared_errors] + sums[squared_sizes] < HUGE_VAL;
  }
};

/// A sum that also keeps what its additions round away.
struct CompensatedSum {
  double rounded = 0;
  double lost = 0;

  BLOCKWISE_INLINE void add(const CompensatedSum& other) {
    const double sum = rounded + other.rounded;
    lost += other.lost + (min(rounded, other.rounded) - (sum - max(rounded, other.rounded)));
    rounded = sum;
  }
};

inline constexpr int64_t nowhere = INT64_MAX;

/// Places are those where a batch starts, in the expected array's order. Finding the very cell
/// takes one more look at that batch.
struct Totals {
  CompensatedSum sums[sum_kinds];
  int64_t counts[count_kinds] = {};
  double largest_error = 0;
  double ulps = 0;
  SeenRange range;
  int64_t first = nowhere;
  int64_t worst = nowhere;
  double worst_error = 0;

  BLOCKWISE_INLINE void add(const Totals& other) {
    // Any mismatch is worse than a difference that is none.
    const bool found = counts[mismatches] > 0;
    const bool other_found = other.counts[mismatches] > 0;
    if (found != other_found               ? other_found
        : worst_error != other.worst_error ? other.worst_error > worst_error
                                           : other.worst < worst) {
      worst = other.worst;
      worst_error = other.worst_error;
    }
    first = min(first, other.first);
    BLOCKWISE_UNROLL
    for (int i = 0; i < sum_kinds; ++i) {
      sums[i].add(other.sums[i]);
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < count_kinds; ++i) {
      counts[i] += other.counts[i];
    }
    largest_error = max(largest_error, other.largest_error);
    ulps = max(ulps, other.ulps);
    range = merge(range, other.range);
  }

  BLOCKWISE_INLINE void add(const Batch& batch, int64_t place) {
    Totals other;
    BLOCKWISE_UNROLL
    for (int i = 0; i < sum_kinds; ++i) {
      other.sums[i].rounded = batch.sums[i];
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < count_kinds; ++i) {
      other.counts[i] = batch.counts[i];
    }
    other.largest_error = batch.largest_error;
    other.ulps = batch.ulps;
    other.range = batch.range;
    const bool found = batch.counts[mismatches] > 0;
    other.first = found ? place : nowhere;
    other.worst = batch.counts[differing] > 0 ? place : nowhere;
    other.worst_error = found ? batch.largest_mismatch : batch.largest_error;
    add(other);
  }
};

} // namespace blockwise::detail::comparing
