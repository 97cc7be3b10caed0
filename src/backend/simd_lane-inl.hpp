// The lane operations on a Highway vector, once for each instruction set. scalar_lane.hpp has their
// twins, and says what they mean.
#if defined(BLOCKWISE_SIMD_LANE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_LANE_INL
#undef BLOCKWISE_SIMD_LANE_INL
#else
#define BLOCKWISE_SIMD_LANE_INL
#endif

#include <blockwise/detail/backend/bits.hpp>

#include <hwy/highway.h>

#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class V> using SignedTag = hn::RebindToSigned<hn::DFromV<V>>;
template <class Tag> inline constexpr int lanes_of = int(hn::MaxLanes(Tag()));

template <class V, class Value> HWY_INLINE V splat(Value value) {
  return hn::Set(hn::DFromV<V>(), hn::TFromV<V>(value));
}

template <class V> HWY_INLINE V fused(V a, V b, V c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  // MulAdd would round twice here, and give other bits than every other target.
  using Tag = hn::DFromV<V>;
  hn::TFromV<V> values[3][lanes_of<Tag>];
  hn::StoreU(a, Tag(), values[0]);
  hn::StoreU(b, Tag(), values[1]);
  hn::StoreU(c, Tag(), values[2]);
  for (int lane = 0; lane < lanes_of<Tag>; ++lane) {
    values[0][lane] = std::fma(values[0][lane], values[1][lane], values[2][lane]);
  }
  return hn::LoadU(Tag(), values[0]);
#endif
}

template <class V> HWY_INLINE V product(V a, V b) { return hn::Mul(a, b); }
template <class V> HWY_INLINE V magnitude(V a) { return hn::Abs(a); }
template <class V> HWY_INLINE V whole_part(V a) { return hn::Trunc(a); }
template <class V> HWY_INLINE V copy_sign(V a, V sign) { return hn::CopySign(a, sign); }
template <class V> HWY_INLINE V smaller(V a, V b) { return hn::Min(a, b); }
template <class V> HWY_INLINE V larger(V a, V b) { return hn::Max(a, b); }
template <class Mask, class V> HWY_INLINE V select(Mask condition, V yes, V no) {
  return hn::IfThenElse(condition, yes, no);
}

template <class V> HWY_INLINE auto truncated(V a) { return hn::ConvertTo(SignedTag<V>(), a); }
template <class I> HWY_INLINE auto to_real(I a) {
  return hn::ConvertTo(hn::RebindToFloat<hn::DFromV<I>>(), a);
}
template <class I> HWY_INLINE I halved(I a) { return hn::ShiftRight<1>(a); }
template <class V> HWY_INLINE auto sign_mask(V a) {
  return hn::BroadcastSignBit(hn::BitCast(SignedTag<V>(), a));
}
template <class I, class V> HWY_INLINE I push_sign(I bits, V a) {
  return bits + bits - sign_mask(a);
}

/// Transposes a square of as many vectors as a vector has lanes, by repeated unshuffling.
template <int Done = 1, class Tag> HWY_INLINE void transpose(Tag tag, hn::Vec<Tag>* rows) {
  constexpr int lanes = lanes_of<Tag>;
  if constexpr (Done < lanes) {
#if HWY_TARGET != HWY_SCALAR
    hn::Vec<Tag> next[lanes];
    for (int i = 0; i < lanes / 2; ++i) {
      next[i] = hn::ConcatEven(tag, rows[2 * i + 1], rows[2 * i]);
      next[i + lanes / 2] = hn::ConcatOdd(tag, rows[2 * i + 1], rows[2 * i]);
    }
    for (int i = 0; i < lanes; ++i) {
      rows[i] = next[i];
    }
#endif
    transpose<2 * Done>(tag, rows);
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
