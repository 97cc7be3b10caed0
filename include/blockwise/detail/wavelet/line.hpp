// The wavelet on one line: its constants, the order of its coefficients and the scalar lifting.
#pragma once

#include <blockwise/detail/backend/scalar_lane.hpp>

namespace blockwise::detail {

enum class Direction { forward, inverse };

inline constexpr int shortest_block_edge = 8;
inline constexpr int longest_line = 256;

namespace cdf97 {
inline constexpr double first_predict = -1.586134342059924;
inline constexpr double first_update = -0.052980118572961;
inline constexpr double second_predict = 0.882911075530934;
inline constexpr double second_update = 0.443506852043971;

constexpr double gain_power(int exponent) {
  constexpr double gain = 1.149604398860241;
  double power = 1;
  for (int i = 0; i < exponent || i < -exponent; ++i) {
    power *= gain;
  }
  return exponent < 0 ? 1 / power : power;
}
template <int Exponent> inline constexpr double gain_to_the = gain_power(Exponent);
} // namespace cdf97

template <int Capacity> inline constexpr bool fits_registers = Capacity <= 32;

struct WholeLine {
  static constexpr int count = 1;
  static constexpr int index = 0;
};

/// Where the coefficient that lifting leaves at `sample` belongs in a line of `length`: the last
/// low first, then the highs from coarse to fine.
BLOCKWISE_INLINE int coefficient_position(int sample, int length) {
  if (sample == 0) {
    return 0;
  }
  const int halvings = bit_width(sample & -sample);
  return ((length - 1) >> halvings) + 1 + (sample >> halvings);
}

/// Where a transform reads the value for `sample`, and where it writes its result.
template <Direction Way> BLOCKWISE_INLINE int source_position(int sample, int length) {
  return Way == Direction::forward ? sample : coefficient_position(sample, length);
}
template <Direction Way> BLOCKWISE_INLINE int target_position(int sample, int length) {
  return Way == Direction::forward ? coefficient_position(sample, length) : sample;
}

namespace scalar {

#include <blockwise/detail/wavelet/lifting.inc>

/// Transforms `n` values from `source` to `target`, which may be the same.
template <Direction Way, int Capacity, class T, class SourceStep, class TargetStep>
BLOCKWISE_INLINE void transform_line(const T* source, SourceStep source_step, T* target,
                                     TargetStep target_step, int n) {
  const int end = fits_registers<Capacity> ? Capacity : n;
  T line[Capacity];
  BLOCKWISE_UNROLL
  for (int i = 0; i < end; ++i) {
    line[i] = i < n ? source[source_position<Way>(i, n) * source_step] : T(0);
  }
  lift_line<Way>(line, n);
  BLOCKWISE_UNROLL
  for (int i = 0; i < end; ++i) {
    if (i < n) {
      target[target_position<Way>(i, n) * target_step] = line[i];
    }
  }
}

} // namespace scalar
} // namespace blockwise::detail
