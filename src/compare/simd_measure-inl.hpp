// measure.inc on Highway vectors, once for each instruction set.
#if defined(BLOCKWISE_SIMD_MEASURE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_MEASURE_INL
#undef BLOCKWISE_SIMD_MEASURE_INL
#else
#define BLOCKWISE_SIMD_MEASURE_INL
#endif

#include "backend/simd_lane-inl.hpp"
#include "compare/job.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

using namespace comparing;

template <class M> HWY_INLINE M both(M a, M b) { return hn::And(a, b); }
template <class M> HWY_INLINE M either(M a, M b) { return hn::Or(a, b); }
template <class M> HWY_INLINE M opposite(M a) { return hn::Not(a); }
HWY_INLINE auto is_nan(hn::Vec<hn::ScalableTag<float>> a) { return hn::IsNaN(a); }
HWY_INLINE auto is_nan(hn::Vec<hn::ScalableTag<double>> a) { return hn::IsNaN(a); }
HWY_INLINE int lanes_in(hn::Mask<hn::ScalableTag<float>> mask) {
  return int(hn::CountTrue(hn::ScalableTag<float>(), mask));
}
HWY_INLINE int lanes_in(hn::Mask<hn::ScalableTag<double>> mask) {
  return int(hn::CountTrue(hn::ScalableTag<double>(), mask));
}
template <class V> HWY_INLINE auto least_lane(V a) {
  return hn::GetLane(hn::MinOfLanes(hn::DFromV<V>(), a));
}
template <class V> HWY_INLINE auto greatest_lane(V a) {
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>(), a));
}
template <class V> HWY_INLINE double sum_of_lanes(V a) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), a));
}
template <class V> HWY_INLINE V plus_square(V sum, V a) { return hn::MulAdd(a, a, sum); }
template <class V> HWY_INLINE V root_of(V a) { return hn::Sqrt(a); }
HWY_INLINE auto as_single(hn::Vec<hn::ScalableTag<float>> a) { return a; }
template <class V> HWY_INLINE auto as_single(V a) {
  const hn::Rebind<float, hn::DFromV<V>> tag;
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // These would stop at the largest float, where every other target goes to infinity.
  double wide[lanes_of<decltype(tag)>];
  float narrow[lanes_of<decltype(tag)>];
  hn::StoreU(a, hn::DFromV<V>(), wide);
  std::copy(std::begin(wide), std::end(wide), narrow);
  return hn::LoadU(tag, narrow);
#else
  return hn::DemoteTo(tag, a);
#endif
}
template <class V, class U> HWY_INLINE V as_double(U whole) {
  if constexpr (sizeof(hn::TFromV<U>) == 4) {
    return as_double<V>(hn::PromoteTo(hn::RebindToUnsigned<hn::DFromV<V>>(), whole));
  } else {
    return hn::ConvertTo(hn::DFromV<V>(), whole);
  }
}
template <class M, class V> HWY_INLINE V larger_where(M mask, V old, V a) {
  return select(mask, larger(old, a), old);
}

#define BLOCKWISE_LANES HWY_INLINE
#include "compare/measure.inc"
#undef BLOCKWISE_LANES

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
