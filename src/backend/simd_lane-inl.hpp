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

inline constexpr int vector_registers = HWY_TARGET == HWY_AVX2 ? 16 : 32;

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
template <class V> HWY_INLINE V nearest_whole(V a) {
#if HWY_NATIVE_FMA
  return hn::Round(a);
#else
  // Highway's portable Round adds a half first, which itself rounds.
  const V shift = splat<V>(1 / std::numeric_limits<hn::TFromV<V>>::epsilon());
  return hn::IfThenElse(hn::Abs(a) < shift, hn::CopySign(hn::Abs(a) + shift - shift, a), a);
#endif
}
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

template <class V> using LaneOf = hn::TFromV<V>;
template <class V> using BitsOf = hn::Vec<hn::RebindToUnsigned<hn::DFromV<V>>>;

template <class V> HWY_INLINE BitsOf<V> bits_of(V a) {
  return hn::BitCast(hn::DFromV<BitsOf<V>>(), a);
}
template <class U> HWY_INLINE auto with_bits(U bits) {
  return hn::BitCast(hn::RebindToFloat<hn::DFromV<U>>(), bits);
}
template <class U> HWY_INLINE auto as_signed(U a) { return hn::BitCast(SignedTag<U>(), a); }
template <int Count, class U> HWY_INLINE U shifted_right(U a) { return hn::ShiftRight<Count>(a); }

template <class V, class Mask> HWY_INLINE bool in_every_lane(Mask condition) {
  return hn::AllTrue(hn::DFromV<V>(), condition);
}

template <class U> HWY_INLINE U wide_product(U a, uint32_t b) {
#if HWY_TARGET == HWY_SCALAR
  return splat<U>(uint64_t(uint32_t(hn::GetLane(a))) * b);
#else
  const hn::Repartition<uint32_t, hn::DFromV<U>> words;
  return hn::MulEven(hn::BitCast(words, a), hn::Set(words, b));
#endif
}
template <class U> HWY_INLINE U upper_word(U a) { return hn::ShiftRight<32>(a); }
/// Nothing reads the upper half of a lane that holds a word, so it need not be cleared.
template <class U> HWY_INLINE U lower_word(U a) { return a; }
template <class U> HWY_INLINE U joined(U low, U high) {
  return hn::OrAnd(hn::ShiftLeft<32>(high), low, splat<U>(0xFFFFFFFFU));
}

/// Stores the lanes of two vectors in turn, as words of any size.
template <class U, class Word> HWY_INLINE void store_in_turn(U first, U second, Word* target) {
  hn::TFromV<U> lanes[2 * lanes_of<hn::DFromV<U>>];
  hn::StoreInterleaved2(first, second, hn::DFromV<U>(), lanes);
  std::memcpy(target, lanes, sizeof(lanes));
}

/// `table[index % Count]`. Permutes registers where a few hold the table, since gathers are slow on
/// most CPUs.
template <int Count, class T, class U> HWY_INLINE auto look_up(const T* table, U index) {
  using Tag = hn::Rebind<T, hn::DFromV<U>>;
  constexpr int lanes = lanes_of<Tag>;
  if constexpr (Count == lanes) {
    const auto lane = hn::IndicesFromVec(Tag(), index & splat<U>(lanes - 1));
    return hn::TableLookupLanes(hn::LoadU(Tag(), table), lane);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  } else if constexpr (Count == 2 * lanes) {
    const auto low = bits_of(hn::LoadU(Tag(), table)).raw;
    const auto high = bits_of(hn::LoadU(Tag(), table + lanes)).raw;
    return with_bits(U{sizeof(T) == 4 ? _mm512_permutex2var_epi32(low, index.raw, high)
                                      : _mm512_permutex2var_epi64(low, index.raw, high)});
#endif
  } else if constexpr (Count <= 4 * lanes) {
    const auto upper = hn::RebindMask(Tag(), hn::TestBit(index, splat<U>(Count / 2)));
    return select(upper, look_up<Count / 2>(table + Count / 2, index),
                  look_up<Count / 2>(table, index));
  } else {
    return hn::GatherIndex(Tag(), table, as_signed(index & splat<U>(Count - 1)));
  }
}

/// `rows[index][column]` for four doubles. Two neighbouring columns share their loads.
template <int Columns, class U>
HWY_INLINE auto look_up_in_rows(const double (*rows)[Columns], U index, int column) {
  const hn::Rebind<double, hn::DFromV<U>> tag;
  const hn::Half<hn::Rebind<double, hn::DFromV<U>>> pair;
  uint64_t row[4];
  hn::StoreU(index, hn::DFromV<U>(), row);
  const int first = column / 2 * 2;
  const auto even =
      Combine(tag, hn::LoadU(pair, rows[row[2]] + first), hn::LoadU(pair, rows[row[0]] + first));
  const auto odd =
      Combine(tag, hn::LoadU(pair, rows[row[3]] + first), hn::LoadU(pair, rows[row[1]] + first));
  return column == first ? InterleaveLower(tag, even, odd) : InterleaveUpper(tag, even, odd);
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

/// Within the halves of the vectors first, since AVX2's shuffles between halves cost extra.
template <class Tag> HWY_INLINE void transpose_by_halves(Tag tag, hn::Vec<Tag>* vectors) {
  constexpr int half = lanes_of<Tag> / 2;
  hn::Vec<Tag> next[2 * half];
  for (int done = 1; done < half; done *= 2) {
    for (int i = 0; i < 2 * half; i += 2) {
      const hn::Vec<Tag>* pair = vectors + i / half * half + i % half / 2;
      next[i] = InterleaveLower(tag, pair[0], pair[half / 2]);
      next[i + 1] = InterleaveUpper(tag, pair[0], pair[half / 2]);
    }
    for (int i = 0; i < 2 * half; ++i) {
      vectors[i] = next[i];
    }
  }
  for (int i = 0; i < half; ++i) {
    vectors[i] = ConcatLowerLower(tag, next[i + half], next[i]);
    vectors[i + half] = ConcatUpperUpper(tag, next[i + half], next[i]);
  }
}

/// Takes `Count` vectors as one array, and moves its even values before its odd ones, until every
/// `Stride`-th value is together. With as many vectors as lanes, a stride of that many transposes.
template <int Count, int Stride, class Tag>
HWY_INLINE void unshuffle(Tag tag, hn::Vec<Tag>* vectors) {
  constexpr int lanes = lanes_of<Tag>;
  if constexpr (HWY_TARGET == HWY_AVX2 && sizeof(*vectors) == 32 && Count == lanes &&
                Stride == lanes) {
    transpose_by_halves(tag, vectors);
  } else if constexpr (Stride > 1 && lanes > 1) {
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
