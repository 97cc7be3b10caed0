// How pairs of values are judged and tallied. V is a double on a GPU and a vector of them on a
// CPU, and N the same of the arrays' own type. The includer defines BLOCKWISE_LANES, and the lane
// operations.

template <class V> using MaskOf = decltype(V() < V());

/// The values in order, as signed integers; both zeros are 0.
template <class N> BLOCKWISE_LANES auto ordinal_of(N value) {
  const auto bits = as_signed(bits_of(value));
  const auto zero = splat<std::remove_const_t<decltype(bits)>>(0);
  const auto size = as_signed(bits_of(magnitude(value)));
  return select(bits < zero, zero - size, size);
}

template <class N> BLOCKWISE_LANES auto ulps_between(N a, N b) {
  const auto i = ordinal_of(a);
  const auto j = ordinal_of(b);
  return bits_of(larger(i, j)) - bits_of(smaller(i, j));
}

template <Spacing S, class N> BLOCKWISE_LANES auto ulps_in(N a, N b) {
  if constexpr (S == Spacing::single) {
    return ulps_between(as_single(a), as_single(b));
  } else {
    return ulps_between(a, b);
  }
}

template <class V> BLOCKWISE_LANES V ulps_between(V a, V b, Spacing spacing) {
  return spacing == Spacing::single ? as_double<V>(ulps_in<Spacing::single>(a, b))
                                    : as_double<V>(ulps_in<Spacing::twice>(a, b));
}

template <class V> BLOCKWISE_LANES MaskOf<V> exceeds(const Rule& rule, V error, V size) {
  return fused(splat<V>(rule.rtol), size, splat<V>(rule.atol)) < error;
}

template <class V>
BLOCKWISE_LANES MaskOf<V> is_mismatch(const Rule& rule, V error, V size, V ulps) {
  return either(exceeds(rule, error, size), splat<V>(rule.ulps) < ulps);
}

/// The two smallest and two largest distinct values of each lane.
template <class N> struct Extremes {
  N lowest, second_lowest, second_highest, highest;

  BLOCKWISE_LANES Extremes()
      : lowest(splat<N>(HUGE_VAL)), second_lowest(lowest), second_highest(splat<N>(-HUGE_VAL)),
        highest(second_highest) {}

  BLOCKWISE_LANES void add(N low, N high) {
    second_lowest =
        select(low == lowest, second_lowest, smaller(second_lowest, larger(low, lowest)));
    lowest = smaller(lowest, low);
    second_highest =
        select(high == highest, second_highest, larger(second_highest, smaller(high, highest)));
    highest = larger(highest, high);
  }

  BLOCKWISE_LANES void add_unless(MaskOf<N> skipped, N value) {
    add(select(skipped, lowest, value), select(skipped, highest, value));
  }

  /// Leaves the second values unknown, for a third of the work.
  BLOCKWISE_LANES void add_to_ends(N value) {
    lowest = smaller(lowest, value);
    highest = larger(highest, value);
  }

  [[nodiscard]] BLOCKWISE_LANES SeenRange range() const {
    const auto low = least_lane(lowest);
    const auto high = greatest_lane(highest);
    SeenRange range = SeenRange::between(low, high);
    range.lowest[1] = least_lane(select(lowest == splat<N>(low), second_lowest, lowest));
    range.highest[1] = greatest_lane(select(highest == splat<N>(high), second_highest, highest));
    return range;
  }
};

template <class V> struct Errors {
  V error_sum, error_squares, size_sum, size_squares, largest, largest_mismatch;
  int mismatch_count = 0;

  BLOCKWISE_LANES Errors()
      : error_sum(splat<V>(0)), error_squares(error_sum), size_sum(error_sum),
        size_squares(error_sum), largest(error_sum), largest_mismatch(error_sum) {}

  BLOCKWISE_LANES void add(V error, V size, MaskOf<V> mismatch) {
    error_sum = error_sum + error;
    error_squares = plus_square(error_squares, error);
    size_sum = size_sum + size;
    size_squares = plus_square(size_squares, size);
    largest = larger(largest, error);
    largest_mismatch = larger_where(mismatch, largest_mismatch, error);
    mismatch_count += lanes_in(mismatch);
  }

  [[nodiscard]] BLOCKWISE_LANES Batch batch() const {
    Batch batch{{sum_of_lanes(error_sum), sum_of_lanes(error_squares), sum_of_lanes(size_sum),
                 sum_of_lanes(size_squares)},
                {},
                greatest_lane(largest),
                greatest_lane(largest_mismatch),
                0,
                {}};
    batch.counts[mismatches] = mismatch_count;
    return batch;
  }
};

/// For real values that N holds exactly. It takes them to need no more than care `C`, and `stands`
/// says afterwards whether that was so. The extremes are left to the caller.
template <class N, class V, Spacing S, Care C> struct PlainTally {
  using Bits = decltype(ulps_in<S>(N(), N()));

  Errors<V> errors;
  Extremes<N> extremes;
  Bits ulps;
  int differing_count = 0;
  int nan_pairs = 0;

  BLOCKWISE_LANES PlainTally() : ulps(splat<Bits>(0)) {}

  /// Each pair goes through this and then `add_widened`, since N may have twice the lanes of V.
  /// Turns pairs of NaN into zeros, and returns the distance in ulps.
  BLOCKWISE_LANES Bits add_own(N& expected, N& actual) {
    if constexpr (C == Care::some) {
      const auto nans = both(is_nan(expected), is_nan(actual));
      nan_pairs += lanes_in(nans);
      expected = select(nans, splat<N>(0), expected);
      actual = select(nans, splat<N>(0), actual);
    }
    const Bits distance = ulps_in<S>(expected, actual);
    ulps = larger(ulps, distance);
    differing_count += lanes_in(expected != actual);
    return distance;
  }
  BLOCKWISE_LANES void add_widened(const Rule& rule, V expected, V actual, V distance) {
    const V error = magnitude(expected - actual);
    const V size = magnitude(expected);
    errors.add(error, size,
               C == Care::some ? is_mismatch(rule, error, size, distance)
                               : exceeds(rule, error, size));
  }

  /// Both, where N has the lanes of V.
  BLOCKWISE_LANES void add(const Rule& rule, N expected, N actual) {
    const Bits distance = add_own(expected, actual);
    add_widened(rule, expected, actual, as_double<V>(distance));
  }

  [[nodiscard]] BLOCKWISE_LANES Batch batch() const {
    Batch batch = errors.batch();
    batch.counts[differing] = differing_count;
    batch.counts[left_out] = batch.counts[expected_nans] = batch.counts[actual_nans] = nan_pairs;
    batch.ulps = S == Spacing::whole ? batch.largest_error : double(greatest_lane(ulps));
    batch.range = extremes.range();
    return batch;
  }

  BLOCKWISE_LANES static bool stands(const Rule& rule, const Batch& batch) {
    return care_for(rule, batch) <= C;
  }
};

/// The length of (x, y), whose squares may lie outside the range of a double.
template <class V> BLOCKWISE_LANES V modulus(V x, V y) {
  const V longer = larger(magnitude(x), magnitude(y));
  const auto huge = splat<V>(0x1p450) < longer;
  const auto tiny = longer < splat<V>(0x1p-450);
  const V up = splat<V>(0x1p600);
  const V down = splat<V>(0x1p-600);
  const V scale = select(huge, down, select(tiny, up, splat<V>(1)));
  x = x * scale;
  y = y * scale;
  return root_of(x * x + y * y) * select(huge, up, select(tiny, down, splat<V>(1)));
}

template <Form F, class V> BLOCKWISE_LANES V distance(Number<V> a, Number<V> b) {
  if constexpr (F == Form::real) {
    return magnitude(a.main - b.main);
  } else if constexpr (F == Form::wide) {
    return magnitude((a.main - b.main) + (a.rest - b.rest));
  } else {
    return modulus(a.main - b.main, a.rest - b.rest);
  }
}

/// `unscaled` times the scale, also where the distance itself has overflowed.
template <Form F, class V>
BLOCKWISE_LANES V scaled_distance(Number<V> a, Number<V> b, V unscaled, double scale) {
  if (scale == 1) {
    return unscaled;
  }
  const V s = splat<V>(scale);
  return select(unscaled < splat<V>(HUGE_VAL), unscaled * s,
                distance<F, V>({a.main * s, a.rest * s}, {b.main * s, b.rest * s}));
}

/// Errors and sizes are scaled. A pair that is not finite has a size of 0, and an error of 0 or
/// infinity.
template <class V> struct Verdict {
  V value; ///< what counts toward the range
  V error, size, ulps;
  MaskOf<V> finite, differs, mismatch;
};

template <Form F, class V> BLOCKWISE_LANES MaskOf<V> is_finite(Number<V> x) {
  const auto main = magnitude(x.main) < splat<V>(HUGE_VAL);
  return F == Form::complex ? both(main, magnitude(x.rest) < splat<V>(HUGE_VAL)) : main;
}

template <Form F, class V> BLOCKWISE_LANES MaskOf<V> is_nan(Number<V> x) {
  return F == Form::complex ? either(is_nan(x.main), is_nan(x.rest)) : is_nan(x.main);
}

template <Form F, class V>
BLOCKWISE_LANES Verdict<V> judge(const Rule& rule, Number<V> expected, Number<V> actual) {
  const V zero = splat<V>(0);
  const V error = distance<F>(expected, actual);
  const V size =
      F == Form::complex ? modulus(expected.main, expected.rest) : magnitude(expected.main);
  const V held_size = F == Form::complex ? smaller(size, splat<V>(DBL_MAX)) : size;
  V ulps = rule.spacing == Spacing::whole ? error
                                          : ulps_between(expected.main, actual.main, rule.spacing);
  if constexpr (F == Form::complex) {
    ulps = larger(ulps, ulps_between(expected.rest, actual.rest, rule.spacing));
  }
  Verdict<V> verdict{F == Form::complex ? held_size : expected.main,
                     scaled_distance<F>(expected, actual, error, rule.error_scale),
                     scaled_distance<F>(expected, {zero, zero}, size, rule.size_scale),
                     ulps,
                     both(is_finite<F>(expected), is_finite<F>(actual)),
                     zero < error,
                     is_mismatch(rule, error, held_size, ulps)};
  if (lanes_in(opposite(verdict.finite)) > 0) {
    auto same = both(expected.main == actual.main, expected.rest == actual.rest);
    if (rule.nans_equal) {
      same = either(same, both(is_nan<F>(expected), is_nan<F>(actual)));
    }
    const auto fails = opposite(either(same, verdict.finite));
    const V penalty = select(fails, splat<V>(HUGE_VAL), zero);
    verdict.error = select(verdict.finite, verdict.error, penalty);
    verdict.ulps = select(verdict.finite, verdict.ulps, penalty);
    verdict.size = select(verdict.finite, verdict.size, zero);
    verdict.differs = either(fails, both(verdict.finite, verdict.differs));
    verdict.mismatch = either(fails, both(verdict.finite, verdict.mismatch));
  }
  return verdict;
}

/// For any values of any types.
template <Form F, class V> struct CarefulTally {
  Errors<V> errors;
  Extremes<V> extremes;
  V ulps;
  int counts[count_kinds] = {};

  BLOCKWISE_LANES CarefulTally() : ulps(splat<V>(0)) {}

  BLOCKWISE_LANES void add(const Rule& rule, Number<V> expected, Number<V> actual) {
    const Verdict<V> verdict = judge<F>(rule, expected, actual);
    errors.add(verdict.error, verdict.size, verdict.mismatch);
    ulps = larger(ulps, verdict.ulps);
    counts[differing] += lanes_in(verdict.differs);
    const auto special = opposite(verdict.finite);
    if (lanes_in(special) == 0) {
      extremes.add(verdict.value, verdict.value);
      return;
    }
    extremes.add_unless(special, verdict.value);
    counts[left_out] += lanes_in(special);
    counts[unmatched] += lanes_in(both(special, verdict.mismatch));
    count_special(expected, counts[expected_nans], counts[expected_infinities]);
    count_special(actual, counts[actual_nans], counts[actual_infinities]);
  }

  BLOCKWISE_LANES static void count_special(Number<V> x, int& nans, int& infinities) {
    nans += lanes_in(is_nan<F>(x));
    infinities += lanes_in(opposite(either(is_nan<F>(x), is_finite<F>(x))));
  }

  [[nodiscard]] BLOCKWISE_LANES Batch batch() const {
    Batch batch = errors.batch();
    BLOCKWISE_UNROLL
    for (int i = 0; i < count_kinds; ++i) {
      batch.counts[i] += counts[i];
    }
    batch.ulps = greatest_lane(ulps);
    batch.range = extremes.range();
    return batch;
  }
};
