// What the codec computes for each value, over a lane type V. Like lifting.inc, this file is
// included once for scalars and once for each CPU instruction set. T is the type of one lane.

/// The lowest and highest value, and a probe that stays zero as long as all values are finite.
template <class V> struct SpanLanes {
  V low;
  V high;
  V probe;

  BLOCKWISE_INLINE void include(V value) {
    low = smaller(low, value);
    high = larger(high, value);
    probe = fused(value, splat<V>(0), probe);
  }
};

/// The smallest distinct values, rising: one end of a ValueRange, if the other's are negated.
template <class V> struct SmallestLanes {
  V values[ValueRange::kept];

  BLOCKWISE_INLINE static SmallestLanes none() {
    const V infinity = splat<V>(HUGE_VAL);
    return {{infinity, infinity, infinity, infinity}};
  }

  /// Only values below this can change anything.
  [[nodiscard]] BLOCKWISE_INLINE V limit() const { return values[ValueRange::kept - 1]; }

  /// Leaves out NaN, infinities and `fill`.
  BLOCKWISE_INLINE void include(V value, V fill) {
    const V infinity = splat<V>(HUGE_VAL);
    value = select(select(value == fill, infinity, magnitude(value)) < infinity, value, infinity);
    BLOCKWISE_UNROLL
    for (V& kept : values) {
      const V passed_on = select(value == kept, infinity, larger(value, kept));
      kept = smaller(value, kept);
      value = passed_on;
    }
  }
};

/// The transform works in units of the step.
template <class V, class T> BLOCKWISE_INLINE V normalise(V value, T centre, T inverse_step) {
  return product(value - splat<V>(centre), splat<V>(inverse_step));
}

template <class V, class T> BLOCKWISE_INLINE V denormalise(V value, T centre, T step) {
  return fused(value, splat<V>(step), splat<V>(centre));
}

/// The nearest multiple of a power of two, and never -0. No operation but the choice of it rounds.
template <class V, class T> BLOCKWISE_INLINE V on_lattice(V value, T step, T inverse_step) {
  return denormalise(nearest_whole(product(value, splat<V>(inverse_step))), T(0), step);
}

/// Truncated, this is the quantised magnitude.
template <class V, class T>
BLOCKWISE_INLINE V biased_magnitude(V coefficient, const Quantiser<T>& quantiser) {
  return fused(magnitude(coefficient), splat<V>(quantiser.scale), splat<V>(quantiser.rounding));
}

/// The same with its sign. The limit keeps the sum of a group in range.
template <class V, class T>
BLOCKWISE_INLINE V biased(V coefficient, const Quantiser<T>& quantiser) {
  const V limit = splat<V>(sizeof(T) == 4 ? 0x1p27 : 0x1p50);
  return copy_sign(smaller(biased_magnitude(coefficient, quantiser), limit), coefficient);
}

/// Truncates, and returns 0, 1, 2, 3 ... for 0, -1, 1, -2 ...
template <class V> BLOCKWISE_INLINE auto fold(V steps) {
  const auto whole = truncated(steps);
  return (whole + whole) ^ sign_mask(whole);
}

template <class Integers> BLOCKWISE_INLINE auto unfold(Integers folded) {
  return to_real(halved(folded) ^ (splat<Integers>(0) - (folded & splat<Integers>(1))));
}

/// Adds the square of the error that quantising would make in PSNR mode, at a scale of 1.
template <class V> BLOCKWISE_INLINE V add_distortion(V sum, V coefficient) {
  const V error =
      magnitude(coefficient) - whole_part(magnitude(coefficient) + splat<V>(psnr_rounding));
  return fused(error, error, sum);
}

/// A bit for each value checked, the latest lowest.
template <class Bits> struct Verdicts {
  Bits within;
  Bits too_high;
  Bits within_after_nudge;

  /// A difference that rounds to less than the bound is truly less, so there is no slack.
  template <class V, class T>
  BLOCKWISE_INLINE void check(V original, V restored, T bound, T nudge) {
    const V error = original - restored;
    const V nudged = restored + copy_sign(splat<V>(nudge), error);
    within = push_sign(within, magnitude(error) - splat<V>(bound));
    too_high = push_sign(too_high, error);
    within_after_nudge =
        push_sign(within_after_nudge, magnitude(original - nudged) - splat<V>(bound));
  }
};

// The functions below take lanes U of unsigned integers, with a group of coefficients in each lane.

/// Chooses k so that the quotients add up to at most 15: their unary codes then fit in 23 bits.
template <class U> BLOCKWISE_INLINE GroupSize<U> classify(const Group<U>& group) {
  const U none = splat<U>(0);
  U sum = none;
  U any = none;
  BLOCKWISE_UNROLL
  for (const U& value : group) {
    sum = sum + value;
    any = any | value;
  }
  const U k = width_of(sum >> splat<U>(4));
  U unary_bits = splat<U>(group_size);
  BLOCKWISE_UNROLL
  for (const U& value : group) {
    unary_bits = unary_bits + (value >> k);
  }
  // Only an empty or a single group has a sum of at most 2 that carries nothing.
  const auto rice = select(sum == any, sum, splat<U>(3)) > splat<U>(2);
  return {select(rice, k + splat<U>(first_rice_class),
                 select(sum == none, none, splat<U>(single_class))),
          select(rice, unary_bits, none)};
}

template <class U> BLOCKWISE_INLINE PackedGroup<U> pack(const Group<U>& group, U group_class) {
  const U one = splat<U>(1);
  const U k =
      select(group_class > one, group_class - splat<U>(first_rice_class), splat<U>(single_width));
  const U low = (one << k) - one;
  PackedGroup<U> packed{splat<U>(0), {splat<U>(0), splat<U>(0)}};
  BLOCKWISE_UNROLL
  for (int i = group_size - 1; i >= 0; --i) {
    packed.unary_codes = (packed.unary_codes + packed.unary_codes + one) << (group[i] >> k);
    packed.halves[i / half_group] = packed.halves[i / half_group] << k | (group[i] & low);
  }
  return packed;
}
