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
template <class T, class U> BLOCKWISE_INLINE auto sample(const UniformLaw<T>& /*law*/, U bits) {
  using Format = RealFormat<T>;
  const U fraction = shifted_right<8 * sizeof(T) - Format::fraction_bits>(bits);
  return with_bits(fraction | splat<U>(Format::one)) - with_bits(splat<U>(Format::one - 1));
}

/// The quantile of (bits + 1/2) / 2^width. The upper half mirrors the lower, where a real resolves
/// the tail down to the last bit.
template <class T, class U> BLOCKWISE_INLINE auto sample(const NormalLaw<T>& law, U bits) {
  using V = decltype(with_bits(bits));
  constexpr double step = sizeof(T) == 4 ? 0x1p-32 : 0x1p-64;
  const V from_end = to_real(as_signed(bits) ^ sign_mask(bits));
  const V both_tails = fused(from_end, splat<V>(2 * step), splat<V>(step));
  const V negated = copy_sign(upper_tail_inverse<ErfScale::root_two>(both_tails), with_bits(bits));
  return fused(negated, splat<V>(-law.deviation), splat<V>(law.mean));
}
