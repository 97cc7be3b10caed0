// A long line, shared between neighbouring GPU threads that hold equal parts.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/wavelet/line.hpp>

namespace blockwise::detail {

template <int Count, int Samples = 32> struct LinePart {
  static constexpr int count = Count;
  static constexpr int samples = Samples;
  int index;

  /// What the thread with another part of the line passes.
  template <class T> [[nodiscard]] BLOCKWISE_DEVICE T from(int part, T value) const {
    return exchange_among<Count>(value, part);
  }

  /// Like `scalar::transform_line`, by `Count` threads at once. `source(position)` and
  /// `target(position)` give references, which may be to the same line.
  template <Direction Way, class T, class Source, class Target>
  BLOCKWISE_DEVICE void transform(Source source, Target target, int n) const {
    constexpr int full = Count * samples;
    if (n == full) {
      transform_of<Way, T>(source, target, full);
    } else {
      transform_of<Way, T>(source, target, n);
    }
  }

private:
  /// As `coefficient_position`, in a form whose shifts are constants.
  [[nodiscard]] BLOCKWISE_DEVICE int position(bool of_coefficient, int i, int n) const {
    if (!of_coefficient || i == 0) {
      return of_coefficient ? coefficient_position(samples * index, n) : samples * index + i;
    }
    return coefficient_position(i, n) + index * (samples >> bit_width(i & -i));
  }

  template <Direction Way, class T, class Source, class Target>
  BLOCKWISE_DEVICE void transform_of(Source source, Target target, int n) const {
    constexpr bool forward = Way == Direction::forward;
    const int own = n == Count * samples ? samples : n - samples * index;
    T line[samples];
    BLOCKWISE_UNROLL
    for (int i = 0; i < samples; ++i) {
      line[i] = i < own ? source(position(!forward, i, n)) : T(0);
    }
    scalar::lift_line<Way>(line, n, *this);
    synchronise_among<Count>();
    BLOCKWISE_UNROLL
    for (int i = 0; i < samples; ++i) {
      if (i < own) {
        target(position(forward, i, n)) = line[i];
      }
    }
  }
};

} // namespace blockwise::detail
