// The inverse error functions on a Highway vector, once for each instruction set.
#if defined(BLOCKWISE_SIMD_INVERSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_INVERSE_INL
#undef BLOCKWISE_SIMD_INVERSE_INL
#else
#define BLOCKWISE_SIMD_INVERSE_INL
#endif

#include "backend/simd_lane-inl.hpp"

#include <blockwise/detail/erf/scalar_inverse.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

template <class V, ErfScale Scale> class ConstantTable {
  using T = LaneOf<V>;
  static constexpr int lanes = lanes_of<hn::DFromV<V>>;
  static constexpr int terms = Fitted<T>::Tables::terms;
  /// Registers of four doubles hold too little of a table for permutations to pay.
  static constexpr bool loads_rows = sizeof(T) == 8 && lanes == 4;

  struct ByPiece {
    T at[all_pieces][terms]{};

    constexpr ByPiece() {
      const auto tables = Fitted<T>::tables();
      for (int piece = 0; piece < all_pieces; ++piece) {
        for (int power = 0; power < terms; ++power) {
          at[piece][power] = tables.pieces[int(Scale)][power][piece];
        }
      }
    }
  };

public:
  /// Whether the last half of the pieces takes fewer permutations than all of them.
  static constexpr bool gains_by_half = lanes < all_pieces / 2 && !loads_rows;

  template <int Pieces> HWY_INLINE static V coefficient(int power, V key) {
    using Keys = PieceKeys<T>;
    const auto piece = shifted_right<Keys::shift>(bits_of(key) - splat<BitsOf<V>>(Keys::first));
    if constexpr (loads_rows) {
      HWY_ALIGN static constexpr ByPiece rows;
      return look_up_in_rows(rows.at, piece, power);
    } else {
      HWY_ALIGN static constexpr auto tables = Fitted<T>::tables();
      return look_up<Pieces>(tables.pieces[int(Scale)][power] + all_pieces - Pieces, piece);
    }
  }
};

#include <blockwise/detail/erf/inverse.inc>

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
