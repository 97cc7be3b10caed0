// CDF 9/7 by lifting, over a lane type V. This file is included inside a namespace that has the
// lane operations: once for scalars, and once for each CPU instruction set.
//
// A line is transformed in place and stays interleaved: level l works on every 2^l-th sample.
// Scaling is done once for each sample, when it leaves the recursion.

/// Adds `weight` times both neighbours to every other sample of a level of `n` samples.
template <int Level, int First, class V, int Capacity>
BLOCKWISE_INLINE void lift(V (&line)[Capacity], int n, double weight) {
  constexpr int count = Capacity >> Level;
  // Registers need constant indices, so there the samples past n are lifted too, and ignored.
  const int end = fits_registers<V, Capacity> ? count : n;
  BLOCKWISE_UNROLL
  for (int i = First; i < end; i += 2) {
    const V left = line[(i == 0 ? 1 : i - 1) << Level];
    V right = left;
    if (i + 1 < count && i + 1 < n) {
      right = line[(i + 1) << Level];
    }
    line[i << Level] = fused(splat<V>(weight), left + right, line[i << Level]);
  }
}

template <int Level, int Power, class V, int Capacity>
BLOCKWISE_INLINE void scale_highs(V (&line)[Capacity], int n) {
  if constexpr (Power != 0) {
    const int end = fits_registers<V, Capacity> ? Capacity >> Level : n;
    BLOCKWISE_UNROLL
    for (int i = 1; i < end; i += 2) {
      line[i << Level] = product(line[i << Level], splat<V>(cdf97::gain_to_the<Power>));
    }
  }
}

/// Transforms the first `n` samples. `coefficient_position` says where each result belongs.
template <int Level = 0, class V, int Capacity>
BLOCKWISE_INLINE void lift_forward(V (&line)[Capacity], int n) {
  if constexpr ((Capacity >> Level) >= 2) {
    if (n >= 2) {
      lift<Level, 1>(line, n, cdf97::first_predict);
      lift<Level, 0>(line, n, cdf97::first_update);
      lift<Level, 1>(line, n, cdf97::second_predict);
      lift<Level, 0>(line, n, cdf97::second_update);
      scale_highs<Level, Level - 1>(line, n);
      lift_forward<Level + 1>(line, (n + 1) / 2);
      return;
    }
  }
  if constexpr (Level > 0) {
    line[0] = product(line[0], splat<V>(cdf97::gain_to_the<Level>));
  }
}

template <int Level = 0, class V, int Capacity>
BLOCKWISE_INLINE void lift_inverse(V (&line)[Capacity], int n) {
  if constexpr ((Capacity >> Level) >= 2) {
    if (n >= 2) {
      lift_inverse<Level + 1>(line, (n + 1) / 2);
      scale_highs<Level, 1 - Level>(line, n);
      lift<Level, 0>(line, n, -cdf97::second_update);
      lift<Level, 1>(line, n, -cdf97::second_predict);
      lift<Level, 0>(line, n, -cdf97::first_update);
      lift<Level, 1>(line, n, -cdf97::first_predict);
      return;
    }
  }
  if constexpr (Level > 0) {
    line[0] = product(line[0], splat<V>(cdf97::gain_to_the<-Level>));
  }
}

template <Direction Way, class V, int Capacity>
BLOCKWISE_INLINE void lift_line(V (&line)[Capacity], int n) {
  if constexpr (Way == Direction::forward) {
    lift_forward(line, n);
  } else {
    lift_inverse(line, n);
  }
}
