// A CPU core draws the bits of a few hundred samples into cache, and then turns them into samples.
#include "random/kernels.hpp"

#include "backend/float_mode.hpp"
#include "backend/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/host_random.cpp"
#include <hwy/foreach_target.h>

#include "backend/simd_rows-inl.hpp"
#include "erf/simd_inverse-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

#include <blockwise/detail/random/samples.inc>

template <class Law> class RowFiller {
  using T = typename Law::Real;
  using Word = UnsignedOf<T>;
  using Tag = hn::ScalableTag<T>;
  using WordTag = hn::ScalableTag<Word>;
  using Words = hn::Vec<WordTag>;
  using CounterTag = hn::ScalableTag<uint64_t>;
  using Counters = hn::Vec<CounterTag>;

  static constexpr int width = SampleBits<T>::count;
  static constexpr int lanes = lanes_of<Tag>;
  static constexpr int counter_lanes = lanes_of<CounterTag>;
  static constexpr int most_blocks = 256;

public:
  RowFiller(const FillJob<T>& job, const Law& law, const Rows& rows)
      : m_data(job.data), m_seed(job.seed), m_keys(job.seed.value()), m_law(law), m_rows(rows),
        m_across(goes_across(rows)), m_spacing(m_across ? rows.outer(0).step.source : width) {
    for (int lane = 0; lane < lanes; ++lane) {
      m_lane_numbers[lane] = lane * m_spacing;
    }
  }

  void run() {
    Rows::Cursor start(m_rows, m_across ? 1 : 0);
    do {
      T* target = m_data + start->cell;
      const uint64_t number = m_seed.offset() + start->source;
      m_across ? fill_across(target, number) : fill_along(target, number);
    } while (start.next());
  }

private:
  /// Whether a vector should hold one cell from each of several rows.
  static bool goes_across(const Rows& rows) {
    constexpr int short_row = 24;
    const int64_t length = rows.row().extent;
    const int64_t count = rows.outer(0).extent;
    return rows.rows_interleave() ? count >= min<int64_t>(length, lanes)
                                  : length < min<int64_t>(count, short_row);
  }

  void fill_along(T* target, uint64_t number) {
    const Axis& row = m_rows.row();
    for (int64_t done = 0; done < row.extent;) {
      const int skipped = int((number + done) % width);
      const int count = int(
          min<int64_t>(row.extent - done, most_blocks * width - (skipped > 0 ? lanes * width : 0)));
      draw_blocks(number + done, ceil_div(skipped + ceil_div(count, lanes) * lanes, width));
      store_samples(m_drawn + skipped, count, target + done * row.step.cell, row.step.cell);
      done += count;
    }
  }

  /// Takes many rows through their blocks together. Each starts at its own place in a block.
  void fill_across(T* target, uint64_t number) {
    const Axis& row = m_rows.row();
    const Axis& outer = m_rows.outer(0);
    for (int64_t done = 0; done < outer.extent; done += most_blocks) {
      const int count = int(min<int64_t>(outer.extent - done, most_blocks));
      const uint64_t first = number + done * m_spacing;
      const bool straddles = (first | m_spacing) % width != 0;
      T* cells = target + done * outer.step.cell;
      if (straddles) {
        draw_columns(first, count, 0);
      }
      for (int64_t cell = 0; cell < row.extent; cell += width) {
        const int columns = int(min<int64_t>(row.extent - cell, width));
        const int half = straddles ? int(cell % (2 * width)) : 0;
        if (!straddles) {
          draw_columns(first + cell, count, 0);
        } else if (columns > 1 || cell + width < row.extent) {
          draw_columns(first + cell + width, count, width - half);
        }
        for (int column = 0; column < columns; ++column) {
          const Word* bits =
              straddles ? align_column(first, count, half + column) : m_columns[column];
          store_samples(bits, count, cells + (cell + column) * row.step.cell, outer.step.cell);
        }
      }
    }
  }

  /// Draws a block for each of `count` rows, and sorts their samples into columns from `first`.
  void draw_columns(uint64_t number, int count, int first) {
    draw_blocks(number, ceil_div(count, lanes) * lanes);
    for (int row = 0; row < count; row += lanes) {
      Words bits[width];
      for (int i = 0; i < width; ++i) {
        bits[i] = hn::Load(WordTag(), m_drawn + row * width + i * lanes);
      }
      unshuffle<width, width>(WordTag(), bits);
      for (int i = 0; i < width; ++i) {
        hn::Store(bits[i], WordTag(), m_columns[first + i] + row);
      }
    }
  }

  /// For each row, the bits that lie as far past `column` as the row starts into a block.
  const Word* align_column(uint64_t number, int count, int column) {
    const Words iota = hn::Iota(WordTag(), 0);
    Words skipped = splat<Words>(number);
    for (int i = 0; i < int(m_spacing % width); ++i) {
      skipped = skipped + iota;
    }
    for (int row = 0; row < count; row += lanes) {
      const Words place = (skipped + splat<Words>(row * m_spacing)) & splat<Words>(width - 1);
      Words bits = hn::Load(WordTag(), m_columns[column] + row);
      for (int i = 1; i < width; ++i) {
        const Words later = hn::Load(WordTag(), m_columns[(column + i) % (2 * width)] + row);
        bits = select(place == splat<Words>(i), later, bits);
      }
      hn::Store(bits, WordTag(), m_drawn + row);
    }
    return m_drawn;
  }

  /// Draws the blocks that hold sample `number` and every `m_spacing`-th after it.
  HWY_NOINLINE void draw_blocks(uint64_t number, int count) {
    constexpr int together = 4; // one vector alone would wait for its own products
    int block = 0;
    for (; block + (together - 1) * counter_lanes < count; block += together * counter_lanes) {
      draw_vectors<together>(number, block);
    }
    for (; block < count; block += counter_lanes) {
      draw_vectors<1>(number, block);
    }
  }

  template <int Count> HWY_INLINE void draw_vectors(uint64_t number, int block) {
    const Counters lane_numbers = hn::Load(CounterTag(), m_lane_numbers);
    Counters words[Count][4];
    for (int i = 0; i < Count; ++i) {
      const uint64_t first = number + (block + i * counter_lanes) * m_spacing;
      const Counters numbers = splat<Counters>(first) + lane_numbers;
      set_counter(words[i], shifted_right<width / 2>(numbers), m_seed.stream());
    }
    philox(words, m_keys);
    for (int i = 0; i < Count; ++i) {
      store_in_turn(joined(words[i][0], words[i][1]), joined(words[i][2], words[i][3]),
                    m_drawn + (block + i * counter_lanes) * width);
    }
  }

  /// Reads whole vectors of bits.
  HWY_NOINLINE void store_samples(const Word* bits, int count, T* target, int64_t stride) const {
    const Law law = m_law;
    for (int i = 0; i < count; i += lanes) {
      const auto samples = sample(law, hn::LoadU(WordTag(), bits + i));
      if (stride == 1 && i + lanes <= count) {
        hn::StoreU(samples, Tag(), target + i);
      } else {
        HWY_ALIGN T values[lanes];
        hn::Store(samples, Tag(), values);
        copy_row(Tag(), values, 1, target + i * stride, stride, min(lanes, count - i));
      }
    }
  }

  T* m_data;
  Seed m_seed;
  RoundKeys m_keys;
  Law m_law;
  const Rows& m_rows;
  bool m_across;
  uint64_t m_spacing; ///< between the samples that neighbouring lanes draw blocks for
  HWY_ALIGN uint64_t m_lane_numbers[lanes];
  HWY_ALIGN Word m_drawn[most_blocks * width];
  HWY_ALIGN Word m_columns[2 * width][most_blocks];
};

template <class T> void fill_rows(const FillJob<T>& job, const Rows& rows) {
  if (const auto* normal = std::get_if<NormalLaw<T>>(&job.law)) {
    RowFiller<NormalLaw<T>>(job, *normal, rows).run();
  } else {
    RowFiller<UniformLaw<T>>(job, {}, rows).run();
  }
}

// Highway exports plain functions only.
void fill_floats(const FillJob<float>& job, const Rows& rows) { fill_rows(job, rows); }
void fill_doubles(const FillJob<double>& job, const Rows& rows) { fill_rows(job, rows); }

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(fill_floats);
HWY_EXPORT(fill_doubles);

template <class T> void host::fill_rows(const FillJob<T>& job, const Rows& rows) {
  const DefaultFloatMode mode;
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(fill_floats)(job, rows);
  } else {
    HWY_DYNAMIC_DISPATCH(fill_doubles)(job, rows);
  }
}

template void host::fill_rows(const FillJob<float>&, const Rows&);
template void host::fill_rows(const FillJob<double>&, const Rows&);

} // namespace blockwise::detail
#endif
