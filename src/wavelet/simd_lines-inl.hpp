// The wavelet on many lines at once, one in each vector lane.
#if defined(BLOCKWISE_SIMD_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_LINES_INL
#undef BLOCKWISE_SIMD_LINES_INL
#else
#define BLOCKWISE_SIMD_LINES_INL
#endif

#include "backend/host_hints.hpp"
#include "backend/simd_lane-inl.hpp"

#include <blockwise/detail/wavelet/line.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

#include <blockwise/detail/wavelet/lifting.inc>

/// Lines of `n` values. The forward transform pads them with zeros.
struct LineLength {
  int n;
  int padded;
};

/// Layers of rows of contiguous values.
template <class T> struct Rows {
  T* data;
  int64_t step;
  int64_t layer_step;
};

/// A short line is one long chain of dependent operations, so several layers go at once.
/// `Fixed` is the lines' length, or 0 for any.
template <int Fixed> inline constexpr int layers_at_once = Fixed == 8 ? 4 : Fixed == 16 ? 2 : 1;
template <int Fixed, class Tag> using Samples = Bundle<hn::Vec<Tag>, layers_at_once<Fixed>>;

template <Direction Way, class V, int Capacity>
HWY_INLINE void lift_and_look_ahead(V (&line)[Capacity], int n, host::Lookahead& ahead) {
  ahead.advance(n * int(sizeof(V)));
  lift_line<Way>(line, n);
}

/// Lines that run across the rows of each layer, `width` of them side by side.
template <Direction Way, int Fixed, class Tag, class T>
HWY_NOINLINE void lift_across(Tag tag, Rows<T> source, Rows<T> target, int width, int layers,
                              LineLength length, host::Lookahead& ahead) {
  constexpr int bundled = layers_at_once<Fixed>;
  const int n = Fixed > 0 ? Fixed : length.n;
  const int padded = Fixed > 0 ? Fixed : length.padded;
  Samples<Fixed, Tag> line[Fixed > 0 ? Fixed : longest_line];
  line[0] = splat<Samples<Fixed, Tag>>(0);
  for (int layer = 0; layer < layers; layer += bundled) {
    for (int x = 0; x < width; x += lanes_of<Tag>) {
      // Past the last layer, the last one is done again.
      for (int b = 0; b < bundled; ++b) {
        const T* first = source.data + min(layer + b, layers - 1) * source.layer_step + x;
        const int64_t step = host::opaque(source.step); // or each row's offset would be spilled
        for (int i = 0; i < n; ++i) {
          line[i].at[b] = hn::LoadU(tag, first + source_position<Way>(i, n) * step);
        }
      }
      lift_and_look_ahead<Way>(line, n, ahead);
      for (int b = 0; b < bundled; ++b) {
        T* first = target.data + min(layer + b, layers - 1) * target.layer_step + x;
        const int64_t step = host::opaque(target.step);
        for (int i = 0; i < n; ++i) {
          hn::StoreU(line[i].at[b], tag, first + target_position<Way>(i, n) * step);
        }
        for (int i = n; Way == Direction::forward && i < padded; ++i) {
          hn::StoreU(hn::Zero(tag), tag, first + i * step);
        }
      }
    }
  }
}

/// Lines that run along `count` rows of each layer, in place. Lengths and counts are rounded up to
/// whole vectors.
template <Direction Way, int Fixed, class Tag, class T>
HWY_NOINLINE void lift_along(Tag tag, Rows<T> rows, int count, int layers, LineLength length,
                             host::Lookahead& ahead) {
  constexpr int lanes = lanes_of<Tag>;
  constexpr int bundled = layers_at_once<Fixed>;
  constexpr int capacity = Fixed > 0 ? Fixed : longest_line;
  const int n = Fixed > 0 ? Fixed : length.n;
  const int padded = Fixed > 0 ? Fixed : length.padded;
  hn::Vec<Tag> columns[capacity];
  Samples<Fixed, Tag> line[capacity];
  line[0] = splat<Samples<Fixed, Tag>>(0);
  for (int layer = 0; layer < layers; layer += bundled) {
    for (int row = 0; row < count; row += lanes) {
      for (int b = 0; b < bundled; ++b) {
        const T* first = rows.data + min(layer + b, layers - 1) * rows.layer_step + row * rows.step;
        const int64_t step = host::opaque(rows.step);
        for (int x = 0; x < padded; x += lanes) {
          for (int i = 0; i < lanes; ++i) {
            columns[x + i] = hn::LoadU(tag, first + i * step + x);
          }
          unshuffle<lanes, lanes>(tag, columns + x);
        }
        for (int i = 0; i < n; ++i) {
          line[i].at[b] = columns[source_position<Way>(i, n)];
        }
      }
      lift_and_look_ahead<Way>(line, n, ahead);
      for (int b = 0; b < bundled; ++b) {
        T* first = rows.data + min(layer + b, layers - 1) * rows.layer_step + row * rows.step;
        const int64_t step = host::opaque(rows.step);
        for (int i = 0; i < padded; ++i) {
          columns[i < n ? target_position<Way>(i, n) : i] = i < n ? line[i].at[b] : hn::Zero(tag);
        }
        for (int x = 0; x < padded; x += lanes) {
          unshuffle<lanes, lanes>(tag, columns + x);
          for (int i = 0; i < lanes; ++i) {
            hn::StoreU(columns[x + i], tag, first + i * step + x);
          }
        }
      }
    }
  }
}

/// Lines of eight, which may be shorter than a vector, one after another and in place. `cells` is
/// rounded up to a multiple of 32 vectors.
template <Direction Way, class Tag, class T>
HWY_NOINLINE void transform_packed_eights(Tag tag, T* data, int cells, host::Lookahead& ahead) {
  constexpr int lanes = lanes_of<Tag>;
  constexpr int bundled = layers_at_once<8>;
  hn::Vec<Tag> columns[8];
  Samples<8, Tag> line[8];
  for (T* first = data; first < data + cells; first += bundled * 8 * lanes) {
    for (int b = 0; b < bundled; ++b) {
      for (int i = 0; i < 8; ++i) {
        columns[i] = hn::LoadU(tag, first + (8 * b + i) * lanes);
      }
      unshuffle<8, 8>(tag, columns);
      for (int i = 0; i < 8; ++i) {
        line[i].at[b] = columns[source_position<Way>(i, 8)];
      }
    }
    lift_and_look_ahead<Way>(line, 8, ahead);
    for (int b = 0; b < bundled; ++b) {
      for (int i = 0; i < 8; ++i) {
        columns[target_position<Way>(i, 8)] = line[i].at[b];
      }
      unshuffle<8, lanes>(tag, columns);
      for (int i = 0; i < 8; ++i) {
        hn::StoreU(columns[i], tag, first + (8 * b + i) * lanes);
      }
    }
  }
}

/// Calls `lift` with the fixed length that suits the lines.
template <class Lift> HWY_INLINE void with_fixed_length(LineLength length, Lift lift) {
  switch (length.n == length.padded ? length.n : 0) {
  case 8:
    return lift(std::integral_constant<int, 8>());
  case 16:
    return lift(std::integral_constant<int, 16>());
  case 32:
    return lift(std::integral_constant<int, 32>());
  default:
    return lift(std::integral_constant<int, 0>());
  }
}

template <Direction Way, class Tag, class T>
HWY_INLINE void transform_across(Tag tag, Rows<T> source, Rows<T> target, int width, int layers,
                                 LineLength length, host::Lookahead& ahead) {
  with_fixed_length(length, [&](auto fixed) {
    lift_across<Way, fixed.value>(tag, source, target, width, layers, length, ahead);
  });
}

template <Direction Way, class Tag, class T>
HWY_INLINE void transform_along(Tag tag, Rows<T> rows, int count, int layers, LineLength length,
                                host::Lookahead& ahead) {
  with_fixed_length(length, [&](auto fixed) {
    lift_along<Way, (fixed.value < lanes_of<Tag> ? 0 : fixed.value)>(tag, rows, count, layers,
                                                                     length, ahead);
  });
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
