#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <cmath>

namespace blockwise {

/// The two smallest and two largest distinct finite values of some data. That is enough to merge
/// the ranges of slabs or ranks, and to tell a fill value from a real extreme. Trivially copyable.
struct ValueRange {
  double lowest = HUGE_VAL;
  double second_lowest = HUGE_VAL;
  double second_highest = -HUGE_VAL;
  double highest = -HUGE_VAL;

  /// A range that the caller knows. Neither end counts as a fill value.
  BLOCKWISE_FUNCTION static ValueRange between(double low, double high) {
    return {low, low, high, high};
  }

  /// An extreme is a fill value if it lies over a million times the remaining range away from it.
  [[nodiscard]] BLOCKWISE_FUNCTION bool lowest_is_fill() const {
    return both_are_fill() || (!only_highest_is_fill() && lowest < highest &&
                               is_remote(second_lowest - lowest, highest - second_lowest));
  }
  [[nodiscard]] BLOCKWISE_FUNCTION bool highest_is_fill() const {
    return both_are_fill() || only_highest_is_fill();
  }

  /// The ends without fill values; both are 0 where there is no finite value.
  [[nodiscard]] BLOCKWISE_FUNCTION double low() const {
    return lowest > highest ? 0 : lowest_is_fill() ? second_lowest : lowest;
  }
  [[nodiscard]] BLOCKWISE_FUNCTION double high() const {
    return lowest > highest ? 0 : highest_is_fill() ? second_highest : highest;
  }

private:
  BLOCKWISE_FUNCTION static bool is_remote(double gap, double width) { return gap > 1e6 * width; }

  [[nodiscard]] BLOCKWISE_FUNCTION bool both_are_fill() const {
    const double gap = detail::min(second_lowest - lowest, highest - second_highest);
    return second_lowest <= second_highest && is_remote(gap, second_highest - second_lowest);
  }
  [[nodiscard]] BLOCKWISE_FUNCTION bool only_highest_is_fill() const {
    return lowest < highest && is_remote(highest - second_highest, second_highest - lowest);
  }
};

/// The range of the union of two sets of data.
BLOCKWISE_FUNCTION ValueRange merge(const ValueRange& a, const ValueRange& b) {
  using detail::max;
  using detail::min;
  const double next_low = a.lowest == b.lowest ? HUGE_VAL : max(a.lowest, b.lowest);
  const double next_high = a.highest == b.highest ? -HUGE_VAL : min(a.highest, b.highest);
  const double lowest = min(a.lowest, b.lowest);
  const double highest = max(a.highest, b.highest);
  return {lowest, min(next_low, min(a.second_lowest, b.second_lowest)),
          max(next_high, max(a.second_highest, b.second_highest)), highest};
}

} // namespace blockwise
