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

BLOCKWISE_INLINE float magnitude(float a) { return ::fabsf(a); }
BLOCKWISE_INLINE double magnitude(double a) { return ::fabs(a); }
BLOCKWISE_INLINE float whole_part(float a) { return ::truncf(a); }
BLOCKWISE_INLINE double whole_part(double a) { return ::trunc(a); }
BLOCKWISE_INLINE float square_root(float a) { return ::sqrtf(a); }
BLOCKWISE_INLINE double square_root(double a) { return ::sqrt(a); }
BLOCKWISE_INLINE float copy_sign(float a, float sign) { return ::copysignf(a, sign); }
BLOCKWISE_INLINE double copy_sign(double a, double sign) { return ::copysign(a, sign); }

/// With a NaN, either argument may come back.
template <class T> BLOCKWISE_INLINE T smaller(T a, T b) {
#if defined(BLOCKWISE_DEVICE_PASS)
  return ::min(a, b);
#else
  return min(a, b);
#endif
}

template <class T> BLOCKWISE_INLINE T larger(T a, T b) {
#if defined(BLOCKWISE_DEVICE_PASS)
  return ::max(a, b);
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

} // namespace blockwise::detail::scalar
