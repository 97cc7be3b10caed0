// Loads and stores of the first lanes of a vector, which touch no memory past them.
#if defined(BLOCKWISE_SIMD_PARTIAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_PARTIAL_INL
#undef BLOCKWISE_SIMD_PARTIAL_INL
#else
#define BLOCKWISE_SIMD_PARTIAL_INL
#endif

#include "backend/simd_lane-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

/// `count` is from zero to all lanes. The others come from `filler`.
template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_first(Tag tag, const T* source, int count, hn::Vec<Tag> filler) {
#if HWY_MEM_OPS_MIGHT_FAULT
  if (count == lanes_of<Tag>) {
    return hn::LoadU(tag, source);
  }
  T lanes[lanes_of<Tag>];
  hn::StoreU(filler, tag, lanes);
  std::memcpy(lanes, source, count * sizeof(T));
  return hn::LoadU(tag, lanes);
#else
  const auto mask = hn::FirstN(tag, count);
  return hn::IfThenElse(mask, hn::MaskedLoad(mask, tag, source), filler);
#endif
}

template <class Tag, class T>
HWY_INLINE void store_first(hn::Vec<Tag> vector, Tag tag, T* target, int count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  if (count == lanes_of<Tag>) {
    return hn::StoreU(vector, tag, target);
  }
  T lanes[lanes_of<Tag>];
  hn::StoreU(vector, tag, lanes);
  std::memcpy(target, lanes, count * sizeof(T));
#else
  hn::BlendedStore(vector, hn::FirstN(tag, count), tag, target);
#endif
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
