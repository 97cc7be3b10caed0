#pragma once

#include "compress/block/bit_stream.hpp"

namespace blockwise::detail {

/// The words of the coefficient section, counted from its start.
struct CoefficientLayout {
  uint32_t bitmap_words; ///< a bit for each 32 columns: whether their bitmap word is stored
  uint32_t unary_words;

  [[nodiscard]] BLOCKWISE_INLINE uint32_t bitmap_word_of(int column) const {
    return count_ones(bitmap_words & low_bits(column / 32));
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t unary_word() const { return count_ones(bitmap_words); }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t plain_word() const { return unary_word() + unary_words; }
};

inline constexpr int most_masks = 3;

/// The start of a coded block. Masks, coefficients, nudges and exact values follow, in that order.
template <class T> struct PayloadHeader {
  static constexpr int words = 2 * words_of<T> + 2;

  T centre;
  T step;
  CoefficientLayout coefficients;
  int masks;
  int nudges;
  int exact_values;
  bool lattice; ///< values are whole steps from the centre; stored as the sign of the step

  /// What a nudge adds to a value or takes from it.
  [[nodiscard]] BLOCKWISE_INLINE T nudge() const { return lattice ? step : step * T(0.9375); }

  BLOCKWISE_INLINE void write(uint32_t* out) const {
    write_value(out, centre);
    write_value(out + words_of<T>, lattice ? -step : step);
    out[words - 2] =
        coefficients.bitmap_words | coefficients.unary_words << 16 | uint32_t(masks) << 30;
    out[words - 1] = uint32_t(nudges) | uint32_t(exact_values) << 16;
  }

  BLOCKWISE_INLINE static PayloadHeader read(const BitReader& in) {
    const uint32_t sections = in.word(words - 2);
    const uint32_t lists = in.word(words - 1);
    const T step = in.value<T>(words_of<T>);
    return {in.value<T>(0),
            step < 0 ? -step : step,
            {sections & low_bits(16), sections >> 16 & low_bits(14)},
            int(sections >> 30),
            int(lists & low_bits(16)),
            int(lists >> 16),
            step < 0};
  }
};

} // namespace blockwise::detail
