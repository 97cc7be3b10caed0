// The inverse error functions over a lane type V, from the pieces that pieces.hpp describes. This
// file is included inside a namespace that has the lane operations and a ConstantTable. A table's
// `coefficient<Pieces>(power, key)` serves the last `Pieces` pieces.
//
// Every product here is exact or explicitly fused, so a compiler's contraction changes nothing.

template <class V> using FormatOf = RealFormat<LaneOf<V>>;
template <class V> using KeysOf = PieceKeys<LaneOf<V>>;
template <class V> using TablesOf = typename Fitted<LaneOf<V>>::Tables;

/// Where y lies: in which piece, and how far from that piece's edge.
template <class V> struct PiecePlace {
  V y;
  V key;
  V distance;
};

/// Also drops the sign.
template <class V> BLOCKWISE_INLINE V half_binade_floor(BitsOf<V> bits) {
  return with_bits(bits & splat<BitsOf<V>>(FormatOf<V>::infinity | KeysOf<V>::step));
}

/// The upper edge of the half binade that holds |value| / 2^Halvings.
template <int Halvings = 0, class V> BLOCKWISE_INLINE V half_binade_ceiling(V value) {
  constexpr auto step = KeysOf<V>::step;
  return half_binade_floor<V>(bits_of(value) + splat<BitsOf<V>>(step - 1 - 2 * Halvings * step));
}

/// With y = m 2^-(whole + 1) and m in (1, 2], -log2(y) is whole + 1 - log2(m).
template <class V> BLOCKWISE_INLINE PiecePlace<V> place_in_tail(V y) {
  using U = BitsOf<V>;
  using Format = FormatOf<V>;
  constexpr int lift = 64; // makes denormals normal
  const U below = bits_of(product(y, splat<V>(0x1p64))) - splat<U>(1);
  const V m = with_bits((below & splat<U>(Format::fraction_mask)) + splat<U>(Format::one + 1));

  // Added to the bits of this number, an integer is added to its value.
  const V unit_spacing = splat<V>(Format::fraction_mask + 1);
  const V exponent = with_bits(bits_of(unit_spacing) + shifted_right<Format::fraction_bits>(below));
  const V whole = unit_spacing + splat<V>(Format::bias + lift - 1) - exponent;

  static constexpr auto logarithm = Fitted<LaneOf<V>>::tables().log;
  const V t = m - splat<V>(1.5);
  V part = splat<V>(logarithm.at[TablesOf<V>::log_terms - 1]);
  BLOCKWISE_ALWAYS_UNROLL
  for (int power = TablesOf<V>::log_terms - 2; power >= 0; --power) {
    part = fused(part, t, splat<V>(logarithm.at[power]));
  }
  constexpr auto first_edge = bit_cast<UnsignedOf<LaneOf<V>>>(LaneOf<V>(TablesOf<V>::core_binades));
  const V edge = half_binade_floor<V>(bits_of(whole));
  return {y, with_bits(bits_of(edge) + splat<U>(KeysOf<V>::first - first_edge)),
          whole - edge + part};
}

template <int Binades, class V> BLOCKWISE_INLINE auto in_upper_binades(V key) {
  return key > splat<V>(1.0 / (1 << Binades));
}

template <class Table, int Pieces, class V>
BLOCKWISE_INLINE V piece_value(const PiecePlace<V>& place) {
  constexpr int degree = TablesOf<V>::terms - 1;
  V sum = Table::template coefficient<Pieces>(degree, place.key);
  BLOCKWISE_ALWAYS_UNROLL
  for (int power = degree - 1; power >= 0; --power) {
    sum = fused(sum, place.distance, Table::template coefficient<Pieces>(power, place.key));
  }
  return sum;
}

/// The table's scale times erfcinv(y), for y in (0, 1]. The places come as if all were in the core.
/// A GPU thread saves branches by taking several at once.
template <class Table, class V, int Count>
BLOCKWISE_INLINE void invert_places(PiecePlace<V> (&places)[Count], V (&values)[Count]) {
  if constexpr (Table::gains_by_half && Count == 1) {
    if (in_every_lane<V>(in_upper_binades<all_pieces / 4>(places[0].key))) {
      values[0] = piece_value<Table, all_pieces / 2>(places[0]);
      return;
    }
  }
  constexpr int core = TablesOf<V>::core_binades;
  V lowest = places[0].key;
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 1; i < Count; ++i) {
    lowest = smaller(lowest, places[i].key);
  }
  if (!in_every_lane<V>(in_upper_binades<core>(lowest))) {
    BLOCKWISE_ALWAYS_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (const auto in_core = in_upper_binades<core>(places[i].key); !in_every_lane<V>(in_core)) {
        const PiecePlace<V> tail = place_in_tail(places[i].y);
        places[i].key = select(in_core, places[i].key, tail.key);
        places[i].distance = select(in_core, places[i].distance, tail.distance);
      }
    }
  }
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Count; ++i) {
    values[i] = piece_value<Table, all_pieces>(places[i]);
  }
}

template <InverseErf Function, class V> BLOCKWISE_INLINE V inverse_erf(V argument) {
  constexpr bool erfinv = Function == InverseErf::erfinv;
  constexpr bool quantile = Function == InverseErf::normal_quantile;
  const V zero = splat<V>(0);
  const V one = splat<V>(1);
  const V both_tails = quantile ? argument + argument : argument;
  const V y = erfinv ? one - magnitude(argument) : smaller(both_tails, splat<V>(2) - both_tails);
  const V sign = erfinv ? argument : quantile ? both_tails - one : one - both_tails;

  const auto inside = y > zero;
  const V safe = select(inside, y, one);
  const V edge = half_binade_ceiling(safe);
  // For erfinv, y has lost the last bits of a small argument.
  PiecePlace<V> place[]{{safe, edge, erfinv ? magnitude(argument) - (one - edge) : edge - y}};
  V value[1];
  constexpr ErfScale scale = quantile ? ErfScale::root_two : ErfScale::one;
  invert_places<ConstantTable<V, scale>>(place, value);

  // NaN is a constant, so that it too has the same bits everywhere.
  const V infinity = with_bits(splat<BitsOf<V>>(FormatOf<V>::infinity));
  const V nan = with_bits(splat<BitsOf<V>>(FormatOf<V>::quiet_nan));
  return select(y >= zero, copy_sign(select(inside, value[0], infinity), sign), nan);
}
