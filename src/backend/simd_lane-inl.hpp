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
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class V> using SignedTag = hn::RebindToSigned<hn::DFromV<V>>;
template <class Tag> inline constexpr int lanes_of = int(hn::MaxLanes(Tag()));

/// Several vectors that act as one, so that their dependent operations overlap.
template <class V, int Count> struct Bundle {
  using Vector = V;
  V at[Count];
};
template <class V> inline constexpr bool is_bundle = false;
template <class V, int Count> inline constexpr bool is_bundle<Bundle<V, Count>> = true;

template <class V, class Value> HWY_INLINE V splat(Value value) {
  if constexpr (is_bundle<V>) {
    V bundle;
    for (auto& vector : bundle.at) {
      vector = splat<typename V::Vector>(value);
    }
    return bundle;
  } else {
    return hn::Set(hn::DFromV<V>(), hn::TFromV<V>(value));
  }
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
/// From the exponent of the number as a real; without its second bit, it cannot round up to the
/// next.
template <class U> HWY_INLINE U width_of(U a) {
  using Limits = std::numeric_limits<hwy::MakeFloat<hn::TFromV<U>>>;
  const auto real = to_real(hn::BitCast(SignedTag<U>(), hn::AndNot(hn::ShiftRight<1>(a), a)));
  const U exponent = hn::ShiftRight<Limits::digits - 1>(hn::BitCast(hn::DFromV<U>(), real));
  return hn::IfThenZeroElse(a == splat<U>(0), exponent - splat<U>(Limits::max_exponent - 2));
}
template <class V> HWY_INLINE auto sign_mask(V a) {
  return hn::BroadcastSignBit(hn::BitCast(SignedTag<V>(), a));
}
template <class I, class V> HWY_INLINE I push_sign(I bits, V a) {
  return bits + bits - sign_mask(a);
}

template <class V, int Count>
HWY_INLINE Bundle<V, Count> operator+(Bundle<V, Count> a, const Bundle<V, Count>& b) {
  for (int i = 0; i < Count; ++i) {
    a.at[i] = a.at[i] + b.at[i];
  }
  return a;
}

template <class V, int Count>
HWY_INLINE Bundle<V, Count> product(Bundle<V, Count> a, Bundle<V, Count> b) {
  for (int i = 0; i < Count; ++i) {
    a.at[i] = product(a.at[i], b.at[i]);
  }
  return a;
}

template <class V, int Count>
HWY_INLINE Bundle<V, Count> fused(Bundle<V, Count> a, Bundle<V, Count> b, Bundle<V, Count> c) {
  for (int i = 0; i < Count; ++i) {
    a.at[i] = fused(a.at[i], b.at[i], c.at[i]);
  }
  return a;
}

template <class Tag, class T>
HWY_INLINE void copy_row(Tag tag, const T* source, int64_t source_step, T* target,
                         int64_t target_step, int width) {
  int x = 0;
  for (; source_step == 1 && target_step == 1 && x + lanes_of<Tag> <= width; x += lanes_of<Tag>) {
    hn::StoreU(hn::LoadU(tag, source + x), tag, target + x);
  }
  for (; x < width; ++x) {
    target[x * target_step] = source[x * source_step];
  }
}

/// Takes `Count` vectors as one array, and moves its even values before its odd ones, until every
/// `Stride`-th value is together. With as many vectors as lanes, a stride of that many transposes.
template <int Count, int Stride, class Tag>
HWY_INLINE void unshuffle(Tag tag, hn::Vec<Tag>* vectors) {
  if constexpr (Stride > 1 && lanes_of < Tag >> 1) {
#if HWY_TARGET != HWY_SCALAR
    hn::Vec<Tag> next[Count];
    for (int i = 0; i < Count / 2; ++i) {
      next[i] = hn::ConcatEven(tag, vectors[2 * i + 1], vectors[2 * i]);
      next[i + Count / 2] = hn::ConcatOdd(tag, vectors[2 * i + 1], vectors[2 * i]);
    }
    for (int i = 0; i < Count; ++i) {
      vectors[i] = next[i];
    }
#endif
    unshuffle<Count, Stride / 2>(tag, vectors);
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
