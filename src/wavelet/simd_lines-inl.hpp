// The wavelet on many lines at once, one in each vector lane.
#if defined(BLOCKWISE_SIMD_LINES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_SIMD_LINES_INL
#undef BLOCKWISE_SIMD_LINES_INL
#else
#define BLOCKWISE_SIMD_LINES_INL
#endif

#include "backend/host_hints.hpp"
#include "backend/simd_rows-inl.hpp"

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
template <class T, class Step = int64_t> struct Rows {
  T* data;
  Step step;
  int64_t layer_step;

  [[nodiscard]] Rows<T> with_any_step() const { return {data, step, layer_step}; }
};

/// A step that the compiler knows saves a fifth of the time of long lines, for a copy of their
/// code.
template <class T, int Step> using FixedRows = Rows<T, std::integral_constant<int64_t, Step>>;

struct Unchanged {
  template <class V> HWY_INLINE V operator()(V value) const { return value; }
};

/// Lines of `Capacity` samples, or unless they are `Whole`, of at most that many.
template <int Capacity, bool Whole> struct Lines {
  static constexpr int capacity = Capacity;
  /// A short line is one long chain of dependent operations, so several layers go at once.
  static constexpr int bundled = max(vector_registers / Capacity, 1);
  template <class Tag> using Samples = Bundle<hn::Vec<Tag>, bundled>;

  static constexpr LineLength known(LineLength length) {
    return Whole ? LineLength{Capacity, Capacity} : length;
  }
  /// Registers need constant indices, so a loop over them goes past the line's end.
  static constexpr int end(int n) { return fits_registers<Capacity> ? Capacity : n; }
};
using WholeLines = Lines<32, true>;
using LongLines = Lines<longest_line, false>;

template <Direction Way, class V, int Capacity>
HWY_INLINE void lift_and_look_ahead(V (&line)[Capacity], int n, host::Lookahead& ahead) {
  ahead.advance(n * int(sizeof(V)));
  lift_line<Way>(line, n);
}

/// Lines that run across the rows of each layer, `width` of them side by side. Each value passes
/// through `map` first.
template <Direction Way, class Kind, class Tag, class Source, class Target, class Map = Unchanged>
HWY_NOINLINE void lift_across(Tag tag, Source source, Target target, int width, int layers,
                              LineLength length, host::Lookahead& ahead, Map map = Map()) {
  using T = hn::TFromD<Tag>;
  constexpr int bundled = Kind::bundled;
  const auto [n, padded] = Kind::known(length);
  typename Kind::template Samples<Tag> line[Kind::capacity];
  line[0] = {};
  for (int layer = 0; layer < layers; layer += bundled) {
    for (int x = 0; x < width; x += lanes_of<Tag>) {
      // Past the last layer, the last one is done again.
      for (int b = 0; b < bundled; ++b) {
        const T* first = source.data + min(layer + b, layers - 1) * source.layer_step + x;
        const int64_t step = host::opaque(source.step); // or each row's offset would be spilled
        for (int i = 0; i < Kind::end(n); ++i) {
          line[i].at[b] = i < n ? map(hn::LoadU(tag, first + source_position<Way>(i, n) * step))
                                : hn::Zero(tag);
        }
      }
      lift_and_look_ahead<Way>(line, n, ahead);
      for (int b = 0; b < bundled; ++b) {
        T* first = target.data + min(layer + b, layers - 1) * target.layer_step + x;
        const int64_t step = host::opaque(target.step);
        for (int i = 0; i < Kind::end(n); ++i) {
          if (i < n) {
            hn::StoreU(line[i].at[b], tag, first + target_position<Way>(i, n) * step);
          }
        }
        for (int i = n; Way == Direction::forward && i < padded; ++i) {
          hn::StoreU(hn::Zero(tag), tag, first + i * step);
        }
      }
    }
  }
}

/// Lines that run along `count` rows of each layer, in place. Lengths and counts are rounded up to
/// whole vectors. Without `TurnsBack`, each square of a vector's width is left transposed.
template <Direction Way, class Kind, bool TurnsBack = true, class Tag, class T, class Step>
HWY_NOINLINE void lift_along(Tag tag, Rows<T, Step> rows, int count, int layers, LineLength length,
                             host::Lookahead& ahead) {
  constexpr int lanes = lanes_of<Tag>;
  constexpr int bundled = Kind::bundled;
  const auto [n, padded] = Kind::known(length);
  hn::Vec<Tag> columns[Kind::capacity];
  typename Kind::template Samples<Tag> line[Kind::capacity];
  line[0] = {};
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
        for (int i = 0; i < Kind::end(n); ++i) {
          line[i].at[b] = i < n ? columns[source_position<Way>(i, n)] : hn::Zero(tag);
        }
      }
      lift_and_look_ahead<Way>(line, n, ahead);
      for (int b = 0; b < bundled; ++b) {
        T* first = rows.data + min(layer + b, layers - 1) * rows.layer_step + row * rows.step;
        const int64_t step = host::opaque(rows.step);
        for (int i = 0; i < Kind::end(n); ++i) {
          if (i < n) {
            columns[target_position<Way>(i, n)] = line[i].at[b];
          }
        }
        for (int i = n; i < padded; ++i) {
          columns[i] = hn::Zero(tag);
        }
        for (int x = 0; x < padded; x += lanes) {
          if constexpr (TurnsBack) {
            unshuffle<lanes, lanes>(tag, columns + x);
          }
          for (int i = 0; i < lanes; ++i) {
            hn::StoreU(columns[x + i], tag, first + i * step + x);
          }
        }
      }
    }
  }
}

/// Lines of eight, which may be shorter than a vector, one after another and in place. `cells` is
/// rounded up to a multiple of `vector_registers` vectors.
template <Direction Way, class Tag, class T>
HWY_NOINLINE void transform_packed_eights(Tag tag, T* data, int cells, host::Lookahead& ahead) {
  constexpr int lanes = lanes_of<Tag>;
  constexpr int bundled = Lines<8, true>::bundled;
  hn::Vec<Tag> columns[8];
  Bundle<hn::Vec<Tag>, bundled> line[8];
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

/// Calls `lift` with the kind of `Lines` that suits them.
template <class Lift> HWY_INLINE void with_kind(LineLength length, Lift lift) {
  switch (length.n == length.padded ? length.n : 0) {
  case 8:
    return lift(Lines<8, true>());
  case 16:
    return lift(Lines<16, true>());
  case 32:
    return lift(WholeLines());
  default:
    // Where a multiply-add is a call, registers gain nothing for the long code.
    using Cut = std::conditional_t<HWY_NATIVE_FMA != 0, Lines<32, false>, LongLines>;
    return length.padded <= 32 ? lift(Cut()) : lift(LongLines());
  }
}

/// Only the commonest lines get code for a fixed step.
template <class Kind, class T, class Step> HWY_INLINE auto rows_for(Rows<T, Step> rows) {
  if constexpr (std::is_same_v<Kind, WholeLines> && HWY_NATIVE_FMA != 0) {
    return rows;
  } else {
    return rows.with_any_step();
  }
}

template <Direction Way, class Tag, class Source, class Target>
HWY_INLINE void transform_across(Tag tag, Source source, Target target, int width, int layers,
                                 LineLength length, host::Lookahead& ahead) {
  with_kind(length, [&](auto kind) {
    using Kind = decltype(kind);
    lift_across<Way, Kind>(tag, rows_for<Kind>(source), rows_for<Kind>(target), width, layers,
                           length, ahead);
  });
}

template <Direction Way, class Tag, class T, class Step>
HWY_INLINE void transform_along(Tag tag, Rows<T, Step> rows, int count, int layers,
                                LineLength length, host::Lookahead& ahead) {
  with_kind(length, [&](auto kind) {
    using Kind = std::conditional_t<(kind.capacity < lanes_of<Tag>), LongLines, decltype(kind)>;
    lift_along<Way, Kind>(tag, rows_for<Kind>(rows), count, layers, length, ahead);
  });
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
