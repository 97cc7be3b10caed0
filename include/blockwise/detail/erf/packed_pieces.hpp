// The fitted coefficients as one thread loads them. Each load brings a group of words, and the same
// group of all pieces lies together, so that a GPU's threads share cache lines.
#pragma once

#include <blockwise/detail/backend/constant_words.hpp>
#include <blockwise/detail/backend/scalar_lane.hpp>
#include <blockwise/detail/erf/fitted_double.hpp>
#include <blockwise/detail/erf/fitted_float.hpp>

namespace blockwise::detail {

template <class T, int GroupWords> struct PackedPieces {
  using Tables = typename Fitted<T>::Tables;
  using Group = WordGroup<GroupWords>;
  static constexpr int two_word_terms = sizeof(T) == 8 ? Tables::full_terms : 0;
  static constexpr int size = ceil_div(Tables::terms + two_word_terms, GroupWords) * all_pieces;

  alignas(all_pieces * sizeof(Group)) Group groups[size]{};

  /// A piece's coefficients follow one another, the lower word of each first.
  BLOCKWISE_INLINE static constexpr int upper_word_of(int power) {
    return power + min(power + 1, two_word_terms);
  }

  BLOCKWISE_FUNCTION constexpr explicit PackedPieces(ErfScale scale) {
    const Tables tables = Fitted<T>::tables();
    for (int power = 0; power < Tables::terms; ++power) {
      for (int piece = 0; piece < all_pieces; ++piece) {
        const auto bits = bit_cast<UnsignedOf<T>>(tables.pieces[int(scale)][power][piece]);
        const int upper = upper_word_of(power);
        uint32_t* words = groups[upper / GroupWords * all_pieces + piece].at;
        words[upper % GroupWords] = uint32_t(bits >> (8 * sizeof(T) - 32));
        if (power < two_word_terms) {
          words[upper % GroupWords - 1] = uint32_t(bits);
        }
      }
    }
  }

  template <ErfScale Scale> BLOCKWISE_INLINE static const Group* constant_groups() {
    static constexpr PackedPieces packed(Scale);
    return packed.groups;
  }

  /// `Memory::load(bytes, further)` gives the group that lies `further` after the one at `bytes`.
  template <class Memory> BLOCKWISE_INLINE static T coefficient(int power, T key) {
    constexpr auto keys_per_byte = PieceKeys<T>::step / sizeof(Group);
    const auto bytes = uint32_t(scalar::bits_of(key) / keys_per_byte) -
                       uint32_t(PieceKeys<T>::first / keys_per_byte);
    const int upper = upper_word_of(power);
    const Group words = Memory::load(bytes, upper / GroupWords * all_pieces);
    if constexpr (sizeof(T) == 4) {
      return scalar::with_bits(words.at[upper % GroupWords]);
    } else {
      const uint32_t lower = power < two_word_terms ? words.at[upper % GroupWords - 1] : 0;
      return scalar::with_bits(scalar::joined(lower, words.at[upper % GroupWords]));
    }
  }
};

namespace scalar {

/// The table that any thread can read.
template <class T, ErfScale Scale> struct ConstantTable {
  using Packed = PackedPieces<T, sizeof(T) == 4 ? 4 : 2>;
  static constexpr bool gains_by_half = false;

  BLOCKWISE_INLINE static auto load(uint32_t bytes, int further) {
    return load_constant(Packed::template constant_groups<Scale>(), bytes, further);
  }

  template <int Pieces> BLOCKWISE_INLINE static T coefficient(int power, T key) {
    return Packed::template coefficient<ConstantTable>(power, key);
  }
};

} // namespace scalar
} // namespace blockwise::detail
