// Samples one at a time, and what their vector twins need too.
#pragma once

#include <blockwise/detail/erf/scalar_inverse.hpp>
#include <blockwise/sampling.hpp>

namespace blockwise::detail {

template <class T> struct UniformLaw {
  using Real = T;
};

template <class T> struct NormalLaw {
  using Real = T;
  T mean;
  T deviation;
};

template <class T> BLOCKWISE_INLINE NormalLaw<T> law_of(const Normal& normal) {
  return {T(normal.mean), T(normal.deviation)};
}

/// No normal sample lies this many deviations from the mean.
inline constexpr double normal_reach = 10;

/// Whether the deviation is not negative, and every sample is finite.
template <class T> BLOCKWISE_INLINE bool is_valid(const Normal& normal) {
  const T largest = scalar::with_bits(RealFormat<T>::infinity - 1);
  return normal.deviation >= 0 &&
         scalar::magnitude(normal.mean) + normal_reach * normal.deviation <= largest;
}

/// Philox's key for each round. A kernel that is given them need not compute them.
struct RoundKeys {
  static constexpr int rounds = 10;
  uint32_t at[rounds][2];

  BLOCKWISE_INLINE explicit RoundKeys(uint64_t key) {
    BLOCKWISE_ALWAYS_UNROLL
    for (int round = 0; round < rounds; ++round) {
      at[round][0] = uint32_t(key) + round * 0x9E3779B9U;
      at[round][1] = uint32_t(key >> 32) + round * 0xBB67AE85U;
    }
  }
};

namespace scalar {
#include <blockwise/detail/random/samples.inc>
} // namespace scalar

struct ScalarSample {
  template <class Law, class Bits> BLOCKWISE_INLINE static auto of(Law law, Bits bits) {
    return scalar::sample(law, bits);
  }
};

/// The bits of the samples that one counter gives: four floats, or two doubles.
template <class T> struct SampleBits {
  static constexpr int count = 16 / sizeof(T);
  UnsignedOf<T> at[count];
};

/// Block `block` of a stream starts with sample `block * count`.
template <class T>
BLOCKWISE_INLINE SampleBits<T> block_of(const RoundKeys& keys, uint64_t stream, uint64_t block) {
  uint32_t words[1][4];
  scalar::set_counter(words[0], block, stream);
  scalar::philox(words, keys);
  const auto& word = words[0];
  if constexpr (sizeof(T) == 4) {
    return {{word[0], word[1], word[2], word[3]}};
  } else {
    return {{scalar::joined(word[0], word[1]), scalar::joined(word[2], word[3])}};
  }
}

} // namespace blockwise::detail
