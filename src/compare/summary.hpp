// What is known of a part of two arrays. Plain bytes, so that processes can merge theirs.
#pragma once

#include "compare/totals.hpp"

#include <blockwise/comparison.hpp>
#include <blockwise/detail/array_ref.hpp>

#include <algorithm>
#include <utility>

namespace blockwise::detail::comparing {

/// A `Difference` of fixed size.
struct Spot {
  bool found = false;
  int rank = 0;
  PerAxis index{};
  Value expected;
  Value actual;
};

struct Summary {
  int64_t size = 0;
  int64_t counts[count_kinds] = {};
  SeenRange range;
  bool complex = false;
  double ulps = 0;
  // Wide enough in range for the squares of doubles.
  long double sums[sum_kinds] = {};
  long double largest_error = 0;
  long double worst_error = 0;
  Spot first;
  Spot worst;

  /// Of equal findings this keeps its own, unless `precedes(other's, own)`.
  template <class Precedes> void add(const Summary& other, const Precedes& precedes) {
    if (other.first.found && (!first.found || precedes(other.first, first))) {
      first = other.first;
    }
    // Any mismatch is worse than a difference that is none.
    const std::pair own_rank(counts[mismatches] > 0, worst_error);
    const std::pair other_rank(other.counts[mismatches] > 0, other.worst_error);
    if (other.worst.found &&
        (other_rank == own_rank ? precedes(other.worst, worst) : other_rank > own_rank)) {
      worst = other.worst;
      worst_error = other.worst_error;
    }
    size += other.size;
    for (int i = 0; i < count_kinds; ++i) {
      counts[i] += other.counts[i];
    }
    for (int i = 0; i < sum_kinds; ++i) {
      sums[i] += other.sums[i];
    }
    range = merge(range, other.range);
    complex |= other.complex;
    ulps = max(ulps, other.ulps);
    largest_error = std::max(largest_error, other.largest_error);
  }
};

} // namespace blockwise::detail::comparing
