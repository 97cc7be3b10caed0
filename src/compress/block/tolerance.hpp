// From what the caller asked for to the numbers that the block encoder works with.
#pragma once

#include <blockwise/accuracy.hpp>
#include <blockwise/detail/backend/scalar_lane.hpp>

#include <cfloat>

namespace blockwise::detail {

/// The lowest and highest value of a block; infinite if it has a NaN or an infinity.
template <class T> struct Span {
  T low;
  T high;

  [[nodiscard]] BLOCKWISE_INLINE T peak() const { return max(-low, high); }
  /// Never -0, which back ends order differently against +0.
  [[nodiscard]] BLOCKWISE_INLINE T centre() const {
    return low == high ? low + T(0) : low / 2 + high / 2 + T(0);
  }
};

template <class T> inline constexpr T largest_finite = T(sizeof(T) == 4 ? FLT_MAX : DBL_MAX);
template <class T> inline constexpr T smallest_normal = T(sizeof(T) == 4 ? FLT_MIN : DBL_MIN);
template <class T> inline constexpr T epsilon = T(sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON);

template <class T> struct Tolerance {
  T bound;      ///< 0 is lossless. In PSNR mode, the root mean square error
  bool checked; ///< false in PSNR mode
  bool lattice; ///< the bound is then a power of two, and half the step
                // Each is NaN where there is none.
  T named_fill;
  T fill_below; ///< values from here down are fill values
  T fill_above;

  /// From here on, a value's neighbours among the numbers are beyond the bound.
  [[nodiscard]] BLOCKWISE_INLINE T exact_from() const { return bound * (8 / epsilon<T>); }

  /// A special value is stored exactly, and kept out of the transform.
  [[nodiscard]] BLOCKWISE_INLINE bool is_special(T value) const {
    // Without branches, so that loops over it become vectors.
    return (int(!(scalar::magnitude(value) < exact_from())) | int(value == named_fill) |
            int(value <= fill_below) | int(value >= fill_above)) != 0;
  }

  [[nodiscard]] BLOCKWISE_INLINE bool spans_fill(const Span<T>& span) const {
    return (span.low <= named_fill && named_fill <= span.high) || span.low <= fill_below ||
           span.high >= fill_above;
  }

  [[nodiscard]] BLOCKWISE_INLINE bool may_span_special(const Span<T>& span) const {
    return !(span.peak() < exact_from()) || spans_fill(span);
  }
};

BLOCKWISE_INLINE bool needs_range(Mode mode) {
  return mode == Mode::relative || mode == Mode::psnr;
}

/// The accuracy in a form that a kernel can finish, since the range may be known only there.
template <class T> struct Request {
  Mode mode;
  double factor;                    ///< the absolute bound, or what multiplies the range
  T fill;                           ///< NaN if none was named
  ValueRange::Ends range;           ///< the caller's
  const ValueRange::Ends* measured; ///< used instead, if not null

  /// Rounded down, so that it is no larger than the true product.
  [[nodiscard]] BLOCKWISE_FUNCTION double bound() const {
    if (!needs_range(mode)) {
      return factor;
    }
    const ValueRange::Ends used = measured != nullptr ? *measured : range;
    const double width = used.high - used.low;
    const double product =
        width <= DBL_MAX ? factor * width : factor * (used.high / 2 - used.low / 2) * 2;
    return product < DBL_MIN ? 0 : min(product, DBL_MAX) * (1 - 4 * DBL_EPSILON);
  }

  [[nodiscard]] BLOCKWISE_FUNCTION Tolerance<T> tolerance() const {
    // Within these limits, the step, its inverse and half a nudge are normal numbers.
    const double exact = min(bound(), double(largest_finite<T>) / 64);
    T rounded = exact < 2 * smallest_normal<T> ? T(0) : T(exact);
    if (rounded > exact) {
      rounded = bit_cast<T>(bit_cast<UnsignedOf<T>>(rounded) - 1);
    }
    const bool lattice = mode == Mode::lattice && rounded > 0;
    if (lattice) {
      // The largest number must lie on the lattice, or it would round to infinity.
      rounded = min(rounded, largest_finite<T> * (epsilon<T> / 2));
      rounded =
          bit_cast<T>(bit_cast<UnsignedOf<T>>(rounded) & bit_cast<UnsignedOf<T>>(T(INFINITY)));
    }
    const ValueRange::Ends used = measured != nullptr ? *measured : range;
    return {rounded, mode != Mode::psnr, lattice, fill, T(used.fill_below), T(used.fill_above)};
  }
};

} // namespace blockwise::detail
