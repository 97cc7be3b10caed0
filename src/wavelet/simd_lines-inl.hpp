// The wavelet on many lines at once, one in each vector lane.
#if defined(BLOCKWISE_SIMD_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_LINES_INL
#undef BLOCKWISE_SIMD_LINES_INL
#else
#define BLOCKWISE_SIMD_LINES_INL
#endif

#include "backend/simd_lane-inl.hpp"

#include <blockwise/detail/wavelet/line.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

#include <blockwise/detail/wavelet/lifting.inc>

/// Lines of `n` values, with their coefficients laid out as in a line of `spread`. The forward
/// transform zeroes the positions that this leaves unused.
struct LineLength {
  int n;
  int spread;
};

/// Rows of contiguous values, `step` apart.
template <class T> struct Rows {
  T* data;
  int64_t step;
};

/// Lines that run across rows, `width` of them side by side. `Fixed` is the length, or 0 for any.
template <Direction Way, int Fixed, class Tag, class T>
HWY_NOINLINE void lift_across(Tag tag, Rows<const T> source, Rows<T> target, int width,
                              LineLength length) {
  const int n = Fixed > 0 ? Fixed : length.n;
  const int spread = Fixed > 0 ? Fixed : length.spread;
  hn::Vec<Tag> line[Fixed > 0 ? Fixed : longest_line];
  line[0] = hn::Zero(tag);
  for (int x = 0; x < width; x += lanes_of<Tag>) {
    for (int i = 0; i < n; ++i) {
      line[i] = hn::LoadU(tag, source.data + x + source_position<Way>(i, spread) * source.step);
    }
    lift_line<Way>(line, n);
    for (int i = 0; i < n; ++i) {
      hn::StoreU(line[i], tag, target.data + x + target_position<Way>(i, spread) * target.step);
    }
    for (int i = n; Way == Direction::forward && i < spread; ++i) {
      hn::StoreU(hn::Zero(tag), tag, target.data + x + target_position<Way>(i, spread) * target.step);
    }
  }
}

/// Lines that run along `count` rows, in place. Both sizes are rounded up to whole vectors.
template <Direction Way, int Fixed, class Tag, class T>
HWY_NOINLINE void lift_along(Tag tag, Rows<T> rows, int count, LineLength length) {
  constexpr int lanes = lanes_of<Tag>;
  constexpr int capacity = Fixed > 0 ? Fixed : longest_line;
  const int n = Fixed > 0 ? Fixed : length.n;
  const int spread = Fixed > 0 ? Fixed : length.spread;
  hn::Vec<Tag> columns[capacity];
  hn::Vec<Tag> line[capacity];
  line[0] = hn::Zero(tag);
  for (int row = 0; row < count; row += lanes) {
    T* first = rows.data + row * rows.step;
    for (int x = 0; x < spread; x += lanes) {
      hn::Vec<Tag> square[lanes];
      for (int i = 0; i < lanes; ++i) {
        square[i] = hn::LoadU(tag, first + i * rows.step + x);
      }
      transpose(tag, square);
      for (int i = 0; i < lanes; ++i) {
        columns[x + i] = square[i];
      }
    }
    for (int i = 0; i < n; ++i) {
      line[i] = columns[source_position<Way>(i, spread)];
    }
    lift_line<Way>(line, n);
    for (int i = 0; i < spread; ++i) {
      columns[target_position<Way>(i, spread)] = i < n ? line[i] : hn::Zero(tag);
    }
    for (int x = 0; x < spread; x += lanes) {
      hn::Vec<Tag> square[lanes];
      for (int i = 0; i < lanes; ++i) {
        square[i] = columns[x + i];
      }
      transpose(tag, square);
      for (int i = 0; i < lanes; ++i) {
        hn::StoreU(square[i], tag, first + i * rows.step + x);
      }
    }
  }
}

template <Direction Way, class Tag, class T>
HWY_INLINE void transform_across(Tag tag, Rows<const T> source, Rows<T> target, int width,
                                 LineLength length) {
  switch (length.n == length.spread ? length.n : 0) {
  case 8:
    return lift_across<Way, 8>(tag, source, target, width, length);
  case 16:
    return lift_across<Way, 16>(tag, source, target, width, length);
  case 32:
    return lift_across<Way, 32>(tag, source, target, width, length);
  default:
    return lift_across<Way, 0>(tag, source, target, width, length);
  }
}

template <Direction Way, class Tag, class T>
HWY_INLINE void transform_along(Tag tag, Rows<T> rows, int count, LineLength length) {
  constexpr int lanes = lanes_of<Tag>;
  switch (length.n == length.spread ? length.n : 0) {
  case 8:
    return lift_along<Way, (lanes <= 8 ? 8 : 0)>(tag, rows, count, length);
  case 16:
    return lift_along<Way, 16>(tag, rows, count, length);
  case 32:
    return lift_along<Way, 32>(tag, rows, count, length);
  default:
    return lift_along<Way, 0>(tag, rows, count, length);
  }
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
