// Philox4x32-10, and samples from its words, over lane types. This file is included inside a
// namespace that has the lane operations and erf/inverse.inc.

/// Turns counters into random words. A CPU overlaps the rounds of several.
template <class U, int Count>
BLOCKWISE_INLINE void philox(U (&blocks)[Count][4], const RoundKeys& keys) {
  BLOCKWISE_ALWAYS_UNROLL
  for (int round = 0; round < RoundKeys::rounds; ++round) {
    BLOCKWISE_ALWAYS_UNROLL
    for (int i = 0; i < Count; ++i) {
      U(&word)[4] = blocks[i];
      const auto first = wide_product(word[0], 0xD2511F53U);
      const auto second = wide_product(word[2], 0xCD9E8D57U);
      word[0] = upper_word(second) ^ word[1] ^ splat<U>(keys.at[round][0]);
      word[1] = lower_word(second);
      word[2] = upper_word(first) ^ word[3] ^ splat<U>(keys.at[round][1]);
      word[3] = lower_word(first);
    }
  }
}

template <class U, class Wide>
BLOCKWISE_INLINE void set_counter(U (&counter)[4], Wide block, uint64_t stream) {
  counter[0] = lower_word(block);
  counter[1] = upper_word(block);
  counter[2] = splat<U>(uint32_t(stream));
  counter[3] = splat<U>(stream >> 32);
}

/// The midpoint of one of 2^23 or 2^52 equal parts of (0, 1), which the upper bits choose.
template <class Table, class T, class U, class V, int Count>
BLOCKWISE_INLINE void to_samples(const UniformLaw<T>& /*law*/, const U (&bits)[Count],
                                 V (&samples)[Count]) {
  using Format = RealFormat<T>;
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Count; ++i) {
    const U fraction = shifted_right<8 * sizeof(T) - Format::fraction_bits>(bits[i]);
    samples[i] = with_bits(fraction | splat<U>(Format::one)) - with_bits(splat<U>(Format::one - 1));
  }
}

/// The quantile of (bits | 1) / 2^width. As a signed number, that numerator is the distance from
/// the nearer end, so both tails are resolved to the last bit and mirror each other.
template <class Table, class T, class U, class V, int Count>
BLOCKWISE_INLINE void to_samples(const NormalLaw<T>& law, const U (&bits)[Count],
                                 V (&samples)[Count]) {
  constexpr int halvings = 8 * sizeof(T) - 1;
  constexpr double unit = 1 / double(uint64_t(1) << halvings);
  V from_end[Count];
  PiecePlace<V> places[Count];
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Count; ++i) {
    from_end[i] = to_real(as_signed(bits[i] | splat<U>(1)));
    const V size = magnitude(from_end[i]);
    const V edge = half_binade_ceiling<halvings>(from_end[i]);
    places[i] = {product(size, splat<V>(unit)), edge, fused(size, splat<V>(-unit), edge)};
  }
  invert_places<Table>(places, samples);
  BLOCKWISE_ALWAYS_UNROLL
  for (int i = 0; i < Count; ++i) {
    samples[i] =
        fused(copy_sign(samples[i], from_end[i]), splat<V>(-law.deviation), splat<V>(law.mean));
  }
}

template <class Law, class U> BLOCKWISE_INLINE auto sample(const Law& law, U bits) {
  using V = decltype(with_bits(bits));
  V samples[1];
  const U all_bits[]{bits};
  to_samples<ConstantTable<V, ErfScale::root_two>>(law, all_bits, samples);
  return samples[0];
}
