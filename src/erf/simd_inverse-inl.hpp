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

template <class V, ErfScale Scale> struct ConstantTable {
  /// Whether the last half of the pieces takes fewer permutations than all of them.
  static constexpr bool gains_by_half = lanes_of<hn::DFromV<V>> < all_pieces / 2;

  template <int Pieces> HWY_INLINE static V coefficient(int power, V key) {
    HWY_ALIGN static constexpr auto tables = Fitted<LaneOf<V>>::tables();
    using Keys = PieceKeys<LaneOf<V>>;
    const auto piece = shifted_right<Keys::shift>(bits_of(key) - splat<BitsOf<V>>(Keys::first));
    return look_up<Pieces>(tables.pieces[int(Scale)][power] + all_pieces - Pieces, piece);
  }
};

#include <blockwise/detail/erf/inverse.inc>

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
