// CDF 9/7 by lifting, over a lane type V. This file is included inside a namespace that has the
// lane operations: once for scalars, and once for each CPU instruction set.
//
// A line is transformed in place and stays interleaved: level l works on every 2^l-th sample.
// Scaling is done once for each sample, when it leaves the recursion.
//
// A line may be split into `Part::count` equal parts, one to a thread. `n` is always the number of
// samples that the whole line has at a level.

/// Adds `weight` times both neighbours to every other sample of a level.
template <int Level, int First, class V, int Capacity, class Part>
BLOCKWISE_INLINE void lift(V (&line)[Capacity], int n, double weight, const Part& part) {
  constexpr int count = Capacity >> Level;
  const int own = n - part.index * count;
  const bool full = Part::count > 1 && n == Part::count * count;
  // Registers need constant indices, so there the samples past n are lifted too, and ignored.
  const int end = fits_registers<Capacity> || Part::count > 1 ? count : n;
  BLOCKWISE_UNROLL
  for (int i = First; i < end; i += 2) {
    V left = line[(i == 0 ? 1 : i - 1) << Level];
    if constexpr (Part::count > 1 && First == 0) {
      const V before = i == 0 ? part.from(part.index - 1, line[(count - 1) << Level]) : left;
      left = part.index > 0 ? before : left;
    }
    V right = left;
    if (i + 1 < count && (full || i + 1 < own)) {
      right = line[(i + 1) << Level];
    }
    if constexpr (Part::count > 1 && First == 1) {
      const V after = i + 1 == count ? part.from(part.index + 1, line[0]) : right;
      right = count < own ? after : right;
    }
    line[i << Level] = fused(splat<V>(weight), left + right, line[i << Level]);
  }
}

template <int Level, int Power, class Part, class V, int Capacity>
BLOCKWISE_INLINE void scale_highs(V (&line)[Capacity], int n) {
  if constexpr (Power != 0) {
    const int end = fits_registers<Capacity> || Part::count > 1 ? Capacity >> Level : n;
    BLOCKWISE_UNROLL
    for (int i = 1; i < end; i += 2) {
      line[i << Level] = product(line[i << Level], splat<V>(cdf97::gain_to_the<Power>));
    }
  }
}

/// Transforms the first `n` samples. `coefficient_position` says where each coefficient belongs.
/// `Depth` counts the levels done so far.
template <Direction Way, int Level = 0, int Depth = 0, class V, int Capacity,
          class Part = WholeLine>
BLOCKWISE_INLINE void lift_line(V (&line)[Capacity], int n, const Part& part = Part()) {
  constexpr bool forward = Way == Direction::forward;
  if constexpr ((Capacity >> Level) >= 2) {
    if (n >= 2) {
      if constexpr (forward) {
        lift<Level, 1>(line, n, cdf97::first_predict, part);
        lift<Level, 0>(line, n, cdf97::first_update, part);
        lift<Level, 1>(line, n, cdf97::second_predict, part);
        lift<Level, 0>(line, n, cdf97::second_update, part);
        scale_highs<Level, Depth - 1, Part>(line, n);
      }
      lift_line<Way, Level + 1, Depth + 1>(line, (n + 1) / 2, part);
      if constexpr (!forward) {
        scale_highs<Level, 1 - Depth, Part>(line, n);
        lift<Level, 0>(line, n, -cdf97::second_update, part);
        lift<Level, 1>(line, n, -cdf97::second_predict, part);
        lift<Level, 0>(line, n, -cdf97::first_update, part);
        lift<Level, 1>(line, n, -cdf97::first_predict, part);
      }
      return;
    }
  }
  if constexpr ((Capacity >> Level) < 2 && Part::count > 1) {
    V lows[Part::count]; // each part is down to one sample, so all do the last levels alike
    BLOCKWISE_UNROLL
    for (int i = 0; i < Part::count; ++i) {
      lows[i] = part.from(i, line[0]);
    }
    lift_line<Way, 0, Depth>(lows, n);
    BLOCKWISE_UNROLL
    for (int i = 0; i < Part::count; ++i) {
      line[0] = select(i == part.index, lows[i], line[0]);
    }
  } else if constexpr (Depth > 0) {
    line[0] = product(line[0], splat<V>(cdf97::gain_to_the<(forward ? Depth : -Depth)>));
  }
}
