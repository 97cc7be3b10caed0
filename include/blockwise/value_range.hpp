#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <cmath>

namespace blockwise {

/// The `Kept` smallest and largest distinct finite values of some data. That is enough to merge the
/// ranges of slabs or ranks, and to tell one fewer fill values at each end from real extremes.
/// Trivially copyable.
template <int Kept> struct BasicValueRange {
  static constexpr int kept = Kept;

  // Each starts with the most extreme.
  double lowest[kept];
  double highest[kept];

  /// Of no values.
  BLOCKWISE_FUNCTION BasicValueRange() : BasicValueRange(HUGE_VAL, -HUGE_VAL) {}

  /// A range that the caller knows. Neither end counts as a fill value.
  BLOCKWISE_FUNCTION static BasicValueRange between(double low, double high) { return {low, high}; }

  struct Ends {
    double low = 0;
    double high = 0;
    double fill_below = NAN; ///< the nearest fill values, or NaN
    double fill_above = NAN;
  };

  /// Extremes are fill values if they lie over a million times the remaining range away from it.
  [[nodiscard]] BLOCKWISE_FUNCTION Ends ends() const {
    for (int fills = 2 * (kept - 1); fills >= 0; --fills) {
      for (int below = 0; below < kept; ++below) {
        const int above = fills - below;
        if (above >= 0 && above < kept && are_fills(below, above)) {
          return {lowest[below], highest[above], below > 0 ? lowest[below - 1] : NAN,
                  above > 0 ? highest[above - 1] : NAN};
        }
      }
    }
    return {};
  }

  /// The ends without fill values; both are 0 where there is no finite value.
  [[nodiscard]] BLOCKWISE_FUNCTION double low() const { return ends().low; }
  [[nodiscard]] BLOCKWISE_FUNCTION double high() const { return ends().high; }

private:
  BLOCKWISE_FUNCTION BasicValueRange(double low, double high) {
    for (int i = 0; i < kept; ++i) {
      lowest[i] = low;
      highest[i] = high;
    }
  }
  [[nodiscard]] BLOCKWISE_FUNCTION bool are_fills(int below, int above) const {
    const double width = highest[above] - lowest[below];
    // Everything is remote from a single value, so data of a few levels would have no range.
    const bool leaves_data = width > 0 || (width == 0 && below <= 1 && above <= 1);
    return leaves_data && (below == 0 || lowest[below] - lowest[below - 1] > 1e6 * width) &&
           (above == 0 || highest[above - 1] - highest[above] > 1e6 * width);
  }
};

using ValueRange = BasicValueRange<4>;

/// The range of the union of two sets of data.
template <int Kept>
BLOCKWISE_FUNCTION BasicValueRange<Kept> merge(BasicValueRange<Kept> a, BasicValueRange<Kept> b) {
  const auto pop_if_first = [](double (&list)[Kept], double value) {
    const bool is_first = list[0] == value;
    for (int i = 0; i + 1 < Kept; ++i) {
      list[i] = is_first ? list[i + 1] : list[i];
    }
  };
  BasicValueRange<Kept> merged;
  for (int i = 0; i < Kept; ++i) {
    merged.lowest[i] = detail::min(a.lowest[0], b.lowest[0]);
    merged.highest[i] = detail::max(a.highest[0], b.highest[0]);
    pop_if_first(a.lowest, merged.lowest[i]);
    pop_if_first(b.lowest, merged.lowest[i]);
    pop_if_first(a.highest, merged.highest[i]);
    pop_if_first(b.highest, merged.highest[i]);
  }
  return merged;
}

} // namespace blockwise
