// The inverse error functions over a lane type V, from the pieces that pieces.hpp describes. This
// file is included inside a namespace that has the lane operations.
//
// Every product here is exact or explicitly fused, so a compiler's contraction changes nothing.

template <class V> using FormatOf = RealFormat<LaneOf<V>>;

/// Where an argument lies: in which piece, and how far from that piece's edge.
template <class V> struct PiecePlace {
  BitsOf<V> piece;
  V distance;
};

/// Counts half binades from the one that starts at 2^exponent.
template <class V> BLOCKWISE_INLINE BitsOf<V> half_binades_from(int exponent, V value) {
  return shifted_right<FormatOf<V>::fraction_bits - 1>(bits_of(value)) -
         splat<BitsOf<V>>(2 * (FormatOf<V>::bias + exponent));
}

template <class V> BLOCKWISE_INLINE V half_binade_floor(BitsOf<V> bits) {
  return with_bits(bits & splat<BitsOf<V>>(~(FormatOf<V>::fraction_mask >> 1)));
}

template <class V> BLOCKWISE_INLINE V half_binade_ceiling(V value) {
  return half_binade_floor<V>(bits_of(value) + splat<BitsOf<V>>(FormatOf<V>::fraction_mask >> 1));
}

/// For y in (0, 2^-8]. With y = m 2^-(whole + 1) and m in (1, 2], -log2(y) is whole + 1 - log2(m).
template <class V> BLOCKWISE_INLINE PiecePlace<V> place_in_tail(V y) {
  using U = BitsOf<V>;
  using Format = FormatOf<V>;
  using Tables = typename Fitted<LaneOf<V>>::Tables;
  constexpr int lift = 64; // makes denormals normal
  const U below = bits_of(product(y, splat<V>(0x1p64))) - splat<U>(1);
  const V m = with_bits((below & splat<U>(Format::fraction_mask)) + splat<U>(Format::one + 1));

  // Added to the bits of this number, an integer is added to its value.
  const V unit_spacing = splat<V>(Format::fraction_mask + 1);
  const V exponent = with_bits(bits_of(unit_spacing) + shifted_right<Format::fraction_bits>(below));
  const V whole = unit_spacing + splat<V>(Format::bias + lift - 1) - exponent;

  const V t = m - splat<V>(1.5);
  V part = splat<V>(Fitted<LaneOf<V>>::tables().log[Tables::log_terms - 1]);
  BLOCKWISE_ALWAYS_UNROLL
  for (int power = Tables::log_terms - 2; power >= 0; --power) {
    part = fused(part, t, splat<V>(Fitted<LaneOf<V>>::tables().log[power]));
  }
  static_assert(core_binades == 1 << 3);
  return {half_binades_from(3, whole) + splat<U>(core_pieces),
          whole - half_binade_floor<V>(bits_of(whole)) + part};
}

template <ErfScale Scale, int Pieces, class V>
BLOCKWISE_INLINE V piece_value(const PiecePlace<V>& place) {
  using Tables = typename Fitted<LaneOf<V>>::Tables;
  const auto& table = Fitted<LaneOf<V>>::tables().pieces[int(Scale)];
  constexpr int degree = Tables::terms - 1;
  V sum = look_up<Pieces>(table[degree], place.piece, degree >= Tables::full_terms);
  BLOCKWISE_ALWAYS_UNROLL
  for (int power = degree - 1; power >= 0; --power) {
    sum = fused(sum, place.distance,
                look_up<Pieces>(table[power], place.piece, power >= Tables::full_terms));
  }
  return sum;
}

/// The scale times erfcinv(y) for y in (0, 1]; anything for y <= 0 and NaN. `distance` is how far y
/// lies below `edge`, its half binade's ceiling, and may be known more exactly than y itself.
template <ErfScale Scale, class V> BLOCKWISE_INLINE V upper_tail_inverse(V y, V edge, V distance) {
  PiecePlace<V> place{half_binades_from(-core_binades, edge) - splat<BitsOf<V>>(1), distance};
  const V core_end = splat<V>(1.0 / (1 << core_binades));
  const auto in_core = y > core_end;
  if (!in_every_lane<V>(in_core)) {
    const PiecePlace<V> tail = place_in_tail(select(y > splat<V>(0), y, core_end));
    place.piece = bits_of(select(in_core, with_bits(place.piece), with_bits(tail.piece)));
    place.distance = select(in_core, place.distance, tail.distance);
  } else if constexpr (scans_tables<V>) {
    return piece_value<Scale, core_pieces>(place);
  }
  return piece_value<Scale, all_pieces>(place);
}

template <ErfScale Scale, class V> BLOCKWISE_INLINE V upper_tail_inverse(V y) {
  const V edge = half_binade_ceiling(y);
  return upper_tail_inverse<Scale>(y, edge, edge - y);
}

/// Gives `value` its sign, and its limit at y = 0. Beyond that, NaN has the same bits everywhere.
template <class V> BLOCKWISE_INLINE V completed(V value, V y, V sign) {
  const V zero = splat<V>(0);
  const V infinity = with_bits(splat<BitsOf<V>>(FormatOf<V>::infinity));
  const V nan = with_bits(splat<BitsOf<V>>(FormatOf<V>::quiet_nan));
  return select(y >= zero, copy_sign(select(y == zero, infinity, value), sign), nan);
}

template <InverseErf Function, class V> BLOCKWISE_INLINE V inverse_erf(V argument) {
  const V one = splat<V>(1);
  if constexpr (Function == InverseErf::erfinv) {
    const V y = one - magnitude(argument);
    const V edge = half_binade_ceiling(y);
    const V distance = magnitude(argument) - (one - edge);
    return completed(upper_tail_inverse<ErfScale::one>(y, edge, distance), y, argument);
  } else {
    constexpr bool quantile = Function == InverseErf::normal_quantile;
    constexpr ErfScale scale = quantile ? ErfScale::root_two : ErfScale::one;
    const V both = quantile ? argument + argument : argument;
    const V y = smaller(both, splat<V>(2) - both);
    return completed(upper_tail_inverse<scale>(y), y, quantile ? both - one : one - both);
  }
}
