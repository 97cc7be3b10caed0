// The lane operations on one value, as a GPU thread uses them. simd_lane-inl.hpp has their twins.
#pragma once

#include <blockwise/detail/backend/bits.hpp>

#include <cmath>

namespace blockwise::detail::scalar {

template <class V, class Value> BLOCKWISE_INLINE V splat(Value value) { return V(value); }

BLOCKWISE_INLINE float fused(float a, float b, float c) { return ::fmaf(a, b, c); }
BLOCKWISE_INLINE double fused(double a, double b, double c) { return ::fma(a, b, c); }

/// A rounded product, which the compiler may not contract into a following sum.
template <class T> BLOCKWISE_INLINE T product(T a, T b) { return fused(a, b, -T(0)); }

/// The same value. If it is a product, the compiler may not contract it into a following sum.
template <class T> BLOCKWISE_INLINE T as_rounded(T a) {
#if defined(__CUDA_ARCH__)
  return sizeof(T) == 4 ? T(__fadd_rn(float(a), -0.0F)) : T(__dadd_rn(a, -0.0));
#else
#if defined(BLOCKWISE_DEVICE_PASS)
  asm("" : "+v"(a));
#elif defined(__x86_64__)
  asm("" : "+x"(a));
#else
  asm("" : "+m"(a));
#endif
  return a;
#endif
}

BLOCKWISE_INLINE float magnitude(float a) { return ::fabsf(a); }
BLOCKWISE_INLINE double magnitude(double a) { return ::fabs(a); }
BLOCKWISE_INLINE float whole_part(float a) { return ::truncf(a); }
BLOCKWISE_INLINE double whole_part(double a) { return ::trunc(a); }
BLOCKWISE_INLINE float nearest_whole(float a) { return ::rintf(a); }
BLOCKWISE_INLINE double nearest_whole(double a) { return ::rint(a); }
BLOCKWISE_INLINE float square_root(float a) { return ::sqrtf(a); }
BLOCKWISE_INLINE double square_root(double a) { return ::sqrt(a); }
BLOCKWISE_INLINE float copy_sign(float a, float sign) { return ::copysignf(a, sign); }
BLOCKWISE_INLINE double copy_sign(double a, double sign) { return ::copysign(a, sign); }

/// With a NaN, either argument may come back.
template <class T> BLOCKWISE_INLINE T smaller(T a, T b) {
#if defined(BLOCKWISE_DEVICE_PASS)
  return std::is_same_v<T, double> ? min(a, b) : ::min(a, b); // 3 instructions for 9
#else
  return min(a, b);
#endif
}

template <class T> BLOCKWISE_INLINE T larger(T a, T b) {
#if defined(BLOCKWISE_DEVICE_PASS)
  return std::is_same_v<T, double> ? max(a, b) : ::max(a, b);
#else
  return max(a, b);
#endif
}

template <class T> BLOCKWISE_INLINE T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

template <class T> BLOCKWISE_INLINE SignedOf<T> truncated(T a) { return SignedOf<T>(a); }
BLOCKWISE_INLINE float to_real(int32_t a) { return float(a); }
BLOCKWISE_INLINE double to_real(int64_t a) { return double(a); }
template <class I> BLOCKWISE_INLINE I halved(I a) { return I(UnsignedOf<I>(a) >> 1); }

template <class U> BLOCKWISE_INLINE U width_of(U a) { return U(bit_width(a)); }

/// -1 where the sign bit is set, else 0.
template <class T> BLOCKWISE_INLINE SignedOf<T> sign_mask(T a) {
  return bit_cast<SignedOf<T>>(a) >> (8 * sizeof(T) - 1);
}

/// Shifts the sign bit of `a` into the low end of `bits`.
template <class T> BLOCKWISE_INLINE uint32_t push_sign(uint32_t bits, T a) {
  return funnel_right(uint32_t(bit_cast<UnsignedOf<T>>(a) >> (8 * sizeof(T) - 32)), bits, 31);
}

template <class V> using LaneOf = V;
template <class V> using BitsOf = UnsignedOf<V>;

template <class T> BLOCKWISE_INLINE BitsOf<T> bits_of(T a) { return bit_cast<BitsOf<T>>(a); }
BLOCKWISE_INLINE float with_bits(uint32_t bits) { return bit_cast<float>(bits); }
BLOCKWISE_INLINE double with_bits(uint64_t bits) { return bit_cast<double>(bits); }
template <class U> BLOCKWISE_INLINE SignedOf<U> as_signed(U a) { return SignedOf<U>(a); }
template <int Count, class U> BLOCKWISE_INLINE U shifted_right(U a) { return a >> Count; }

template <class V> BLOCKWISE_INLINE bool in_every_lane(bool condition) { return condition; }

/// A word of 32 bits times a constant. In a vector, each word is the lower half of a lane of 64.
BLOCKWISE_INLINE uint64_t wide_product(uint32_t a, uint32_t b) {
#if defined(__CUDA_ARCH__)
  uint64_t wide; // left to itself, the compiler follows each product with a sum of zero
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(wide) : "r"(a), "r"(b));
  return wide;
#else
  return uint64_t(a) * b;
#endif
}
BLOCKWISE_INLINE uint32_t upper_word(uint64_t a) { return uint32_t(a >> 32); }
BLOCKWISE_INLINE uint32_t lower_word(uint64_t a) { return uint32_t(a); }
BLOCKWISE_INLINE uint64_t joined(uint32_t low, uint32_t high) { return uint64_t(high) << 32 | low; }

} // namespace blockwise::detail::scalar
