// Numbers are sorted as signed integers, their ordinals. These have a minimum and a maximum
// instruction everywhere, and do not heed the floating-point mode.
#pragma once

#include <blockwise/detail/backend/scalar_lane.hpp>

#include <limits>

namespace blockwise::detail::sorting {

template <class Key>
inline constexpr bool is_real = std::is_same_v<Key, float> || std::is_same_v<Key, double>;
template <class Key>
inline constexpr bool has_ordinal = is_real<Key> || (std::is_integral_v<Key> && sizeof(Key) <= 8);

template <class Key> using Ordinal = std::conditional_t<sizeof(Key) <= 4, int32_t, int64_t>;
template <class Word> inline constexpr Word largest = std::numeric_limits<Word>::max();
template <class Real>
inline constexpr auto fraction_bits =
    (Ordinal<Real>(1) << (std::numeric_limits<Real>::digits - 1)) - 1;
template <class Real>
inline constexpr auto infinity_bits = largest<Ordinal<Real>> - fraction_bits<Real>;

template <class Word> struct Encoding {
  Word flip_if_negative = 0;
  Word flip = 0;
  Word shift = 0; ///< wraps the negative NaNs around, from before -infinity to the very end
};

template <class Key> BLOCKWISE_INLINE constexpr Encoding<Ordinal<Key>> encoding_of() {
  using Word = Ordinal<Key>;
  if constexpr (is_real<Key>) {
    return {largest<Word>, 0, fraction_bits<Key>};
  } else {
    return {0, std::is_unsigned_v<Key> && sizeof(Key) >= 4 ? ~largest<Word> : 0, 0};
  }
}

// The shared templates have a namespace apart, or lookup by argument would find them for vectors.
namespace of_scalars {

using scalar::sign_mask;
using scalar::splat;

template <class Word> BLOCKWISE_INLINE Word wrapping_sum(Word a, Word b) {
  return Word(UnsignedOf<Word>(a) + UnsignedOf<Word>(b));
}

#include <blockwise/detail/sort/ordinal.inc>

} // namespace of_scalars
using namespace of_scalars;

/// One to one, so it tells -0 from +0 and one NaN from another.
template <class Key> BLOCKWISE_INLINE Ordinal<Key> ordinal_of(Key key) {
  if constexpr (is_real<Key>) {
    return encoded(bit_cast<Ordinal<Key>>(key), encoding_of<Key>());
  } else {
    return encoded(Ordinal<Key>(key), encoding_of<Key>());
  }
}

template <class Key> BLOCKWISE_INLINE Key key_of(Ordinal<Key> ordinal) {
  if constexpr (is_real<Key>) {
    return bit_cast<Key>(decoded(ordinal, encoding_of<Key>()));
  } else {
    return Key(decoded(ordinal, encoding_of<Key>()));
  }
}

template <class Key> BLOCKWISE_INLINE Key last_key() {
  if constexpr (is_real<Key>) {
    return key_of<Key>(largest<Ordinal<Key>>);
  } else {
    return largest<Key>;
  }
}

/// The same for keys that tie: both zeros, and all NaNs.
template <class Key> BLOCKWISE_INLINE Ordinal<Key> tying_ordinal_of(Key key) {
  if constexpr (is_real<Key>) {
    using Word = Ordinal<Key>;
    const Word size = bit_cast<Word>(key) & largest<Word>;
    const Word sign = sign_mask(key);
    return size > infinity_bits<Key> ? largest<Word> : (size ^ sign) - sign;
  } else {
    return ordinal_of(key);
  }
}

/// Whether several keys have this tying ordinal.
template <class Key> BLOCKWISE_INLINE bool is_shared(Ordinal<Key> ordinal) {
  return is_real<Key> && (ordinal == 0 || ordinal == largest<Ordinal<Key>>);
}

template <class Key> BLOCKWISE_INLINE Key key_of_tying(Ordinal<Key> ordinal) {
  if constexpr (is_real<Key>) {
    return bit_cast<Key>(ordinal < 0 ? -ordinal | ~largest<Ordinal<Key>> : ordinal);
  } else {
    return key_of<Key>(ordinal);
  }
}

} // namespace blockwise::detail::sorting
