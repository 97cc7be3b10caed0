// Turns the bits of a number into a signed integer of the same order, and back. Included where
// `splat`, `sign_mask` and `wrapping_sum` are those of a scalar or of a SIMD vector.

template <class V, class Word> BLOCKWISE_INLINE V flipped(V bits, const Encoding<Word>& encoding) {
  return bits ^ (sign_mask(bits) & splat<V>(encoding.flip_if_negative)) ^ splat<V>(encoding.flip);
}

template <class V, class Word> BLOCKWISE_INLINE V encoded(V bits, const Encoding<Word>& encoding) {
  return wrapping_sum(flipped(bits, encoding), splat<V>(-encoding.shift));
}

template <class V, class Word>
BLOCKWISE_INLINE V decoded(V ordinal, const Encoding<Word>& encoding) {
  return flipped(wrapping_sum(ordinal, splat<V>(encoding.shift)), encoding);
}
