// A tile in a CPU core's cache. Vector lanes run along x.
#if defined(BLOCKWISE_HOST_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_HOST_TILE_INL
#undef BLOCKWISE_HOST_TILE_INL
#else
#define BLOCKWISE_HOST_TILE_INL
#endif

#include "backend/host_team.hpp"
#include "compress/block/block_encoder.hpp"
#include "compress/block/scalar_math.hpp"
#include "wavelet/simd_lines-inl.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

#include "compress/block/lane_math.inc"

template <class T, class TileShape> class HostTile {
public:
  using Value = T;
  using Folded = UnsignedOf<T>;
  using Shape = TileShape;
  using Team = HostTeam<Shape::parts>;
  using Extent = int[3];

  explicit HostTile(T* memory)
      : m_values(memory), m_original(memory + padded_cells), m_folded(reinterpret_cast<SignedOf<T>*>(memory + 2 * padded_cells)) {}

  /// Keeps a copy of the block, which `forward` and `check` then read.
  Span<T> load(Team& /*team*/, const BlockRef<const T, Shape>& block) {
    const T filler = block[block.last_cell()];
    const V start = splat<V>(filler);
    SpanLanes<V> spans[2] = {{start, start, hn::Zero(tag)}, {start, start, hn::Zero(tag)}};
    const bool dense = block.whole && block.stride[0] == 1;
    for (int z = 0; z < block.extent[2]; ++z) {
      for (int y = 0; y < block.extent[1]; ++y) {
        T* copy = m_original + at(y, z);
        const T* row = &block[{0, y, z}];
        prefetch_row<0>(block, y, z);
        if (!dense) {
          const int width = block.window.in_row(y, z).end;
          copy_row(row, block.stride[0], copy, 1, width);
          std::fill(copy + width, copy + Shape::x, filler);
          row = copy;
        }
        for (int x = 0; x < Shape::x; x += lanes) {
          const V value = hn::LoadU(tag, row + x);
          spans[x / lanes % 2].include(value);
          hn::Store(value, tag, copy + x);
        }
      }
    }
    if (!hn::AllTrue(tag, spans[0].probe == spans[1].probe)) {
      return {-T(INFINITY), T(INFINITY)};
    }
    return {hn::GetLane(hn::MinOfLanes(tag, smaller(spans[0].low, spans[1].low))),
            hn::GetLane(hn::MaxOfLanes(tag, larger(spans[0].high, spans[1].high)))};
  }

  void forward(Team& /*team*/, T centre, T inverse_step, const Extent& extent) {
    constexpr Direction way = Direction::forward;
    for (int z = 0; z < extent[2]; ++z) {
      for (int i = at(0, z); i < at(extent[1], z); i += lanes) {
        hn::Store(normalise(hn::Load(tag, m_original + i), centre, inverse_step), tag, m_values + i);
      }
      if constexpr (Shape::y > 1) {
        along_y<way>(z, extent);
        along_x<way>(z, extent);
      }
    }
    if constexpr (Shape::y == 1) {
      along_x<way>(0, extent);
    }
    along_z<way>(extent);
  }

  void inverse(Team& /*team*/, const Extent& extent) {
    constexpr Direction way = Direction::inverse;
    along_z<way>(extent);
    if constexpr (Shape::y == 1) {
      along_x<way>(0, extent);
    } else {
      for (int z = 0; z < extent[2]; ++z) {
        along_x<way>(z, extent);
        along_y<way>(z, extent);
      }
    }
  }

  [[nodiscard]] uint32_t distortion() const {
    I total = hn::Zero(integer_tag);
    for (int first_z = 0; first_z < Shape::z; first_z += 32) {
      for (int i = at(0, first_z); i < at(Shape::y, first_z); i += lanes) {
        V sum = hn::Zero(tag);
        for (int z = 0; z < 32; ++z) {
          sum = add_distortion(sum, hn::Load(tag, m_values + i + z * plane));
        }
        total = total + truncated(product(sum, splat<V>(distortion_units)));
      }
    }
    return uint32_t(hn::GetLane(hn::SumOfLanes(integer_tag, total)));
  }

  /// Also leaves the dequantised coefficients in the tile, while they are at hand.
  void quantise(T scale) {
    for (int chunk = 0; chunk < Shape::z / 32; ++chunk) {
      for (int i = 0; i < Shape::x * Shape::y; i += lanes) {
        I occupied = hn::Zero(integer_tag);
        for (int g = 0; g < groups_per_column; ++g) {
          const int first = at(0, 32 * chunk + 4 * g) + i;
          I any = hn::Zero(integer_tag);
          for (int cell = first; cell < first + 4 * plane; cell += plane) {
            const I folded = HWY_NAMESPACE::quantise(hn::Load(tag, m_values + cell), scale);
            hn::Store(folded, integer_tag, m_folded + cell);
            hn::Store(HWY_NAMESPACE::dequantise(folded), tag, m_values + cell);
            any = any | folded;
          }
          occupied = occupied | hn::IfThenZeroElse(any == hn::Zero(integer_tag), splat<I>(1 << g));
        }
        hn::StoreU(occupied, integer_tag, &m_occupied[chunk * Shape::x * Shape::y + i]);
      }
    }
  }

  static void dequantise() {}

  [[nodiscard]] uint32_t occupied_groups(int column) const {
    return uint32_t(m_occupied[2 * column] | m_occupied[2 * column + 1]);
  }

  void get_group(int column, int g, Group<Folded>& group) const {
    const SignedOf<T>* first = m_folded + group_start(column, g);
    for (int i = 0; i < group_size; ++i) {
      group[i] = Folded(first[i / 2 * plane + i % 2]);
    }
  }

  void set_group(int column, int g, const Group<Folded>& group) {
    T* first = m_values + group_start(column, g);
    for (int i = 0; i < group_size; ++i) {
      first[i / 2 * plane + i % 2] = scalar::dequantise(SignedOf<T>(group[i]));
    }
  }

  void check(const BlockRef<const T, Shape>& /*source*/, const PayloadHeader<T>& header, T bound,
             typename Team::template Owned<Misses>& misses) const {
    const T nudge = header.nudge();
    for (int strip = 0; strip < Shape::parts; strip += lanes) {
      const int x = strip % Shape::x;
      const int first_row = strip / Shape::x * 64;
      HWY_ALIGN SignedOf<T> bits[2][3][lanes];
      for (int half = 0; half < 2; ++half) {
        const I none = hn::Zero(integer_tag);
        Verdicts<I> verdicts{none, none, none};
        const int start = at(0, (first_row + 32 * half) / Shape::y) + x;
        for (int row = 31; row >= 0; --row) {
          const int cell = start + at(row % Shape::y, row / Shape::y);
          verdicts.check(hn::Load(tag, m_original + cell),
                         denormalise(hn::Load(tag, m_values + cell), header.centre, header.step), bound, nudge);
        }
        hn::Store(verdicts.within, integer_tag, bits[half][0]);
        hn::Store(verdicts.too_high, integer_tag, bits[half][1]);
        hn::Store(verdicts.within_after_nudge, integer_tag, bits[half][2]);
      }
      for (int lane = 0; lane < lanes; ++lane) {
        const auto joined = [&](int which) { return uint32_t(bits[0][which][lane]) | uint64_t(bits[1][which][lane]) << 32; };
        misses[strip + lane] = {~joined(0), joined(1), ~joined(2)};
      }
    }
  }

  void clear() { std::fill_n(m_values, padded_cells, T(0)); }

  template <class ReadNudges> bool restore(Team& /*team*/, const PayloadHeader<T>& header, ReadNudges read_nudges) {
    const T centre = header.centre;
    const T step = header.step;
    for (int i = 0; i < padded_cells; i += lanes) {
      hn::Store(denormalise(hn::Load(tag, m_values + i), centre, step), tag, m_values + i);
    }
    const T nudges[2] = {header.nudge(), -header.nudge()};
    return read_nudges([&](int strip, int row, uint32_t too_high) {
      const Cell cell = cell_at<Shape>(strip, row);
      m_values[at(cell.y, cell.z) + cell.x] += nudges[too_high];
    });
  }

  void store(const BlockRef<T, Shape>& block) const { store_rows<1>(block, m_values); }

  void fill(const BlockRef<T, Shape>& block, T value) {
    std::fill_n(m_values, Shape::x, value);
    store_rows<0>(block, m_values);
  }

  uint32_t* word_per_thread() { return m_bits; }
  uint32_t* bit_per_cell() { return m_bits; }

private:
  using Tag = hn::CappedTag<T, 16>;
  using V = hn::Vec<Tag>;
  using I = hn::Vec<hn::RebindToSigned<Tag>>;
  static constexpr Tag tag{};
  static constexpr hn::RebindToSigned<Tag> integer_tag{};
  static constexpr int lanes = lanes_of<Tag>;

  // A cache line of padding keeps the values of a line along z out of one another's cache sets.
  static constexpr int plane = Shape::x * Shape::y + 64 / int(sizeof(T));
  static constexpr int padded_cells = plane * Shape::z;
  static_assert(3 * padded_cells <= host::working_tiles * Shape::cells);

  static constexpr int at(int y, int z) { return y * Shape::x + z * plane; }

  static int group_start(int column, int g) {
    constexpr unsigned per_chunk = Shape::x * Shape::y / 2;
    return at(0, int(column / per_chunk) * 32 + 4 * g) + 2 * int(column % per_chunk);
  }

  static int used_width(const Extent& extent) { return ceil_div(extent[0], lanes) * lanes; }

  template <Direction Way> void along_x(int z, const Extent& extent) {
    const Rows<T> rows{m_values + at(0, z), Shape::y > 1 ? Shape::x : plane};
    // Rows of coefficients that are in use lie all over a short plane.
    transform_along<Way>(tag, rows, Shape::y > 1 ? Shape::y : extent[2], {extent[0], Shape::x});
  }

  template <Direction Way> void along_y(int z, const Extent& extent) {
    T* first = m_values + at(0, z);
    transform_across<Way>(tag, Rows<const T>{first, Shape::x}, Rows<T>{first, Shape::x}, used_width(extent), {extent[1], Shape::y});
  }

  template <Direction Way> void along_z(const Extent& extent) {
    transform_across<Way>(tag, Rows<const T>{m_values, plane}, Rows<T>{m_values, plane}, Shape::x * Shape::y, {extent[2], Shape::z});
  }

  static void copy_row(const T* source, int64_t source_step, T* target, int64_t target_step, int width) {
    int x = 0;
    for (; source_step == 1 && target_step == 1 && x + lanes <= width; x += lanes) {
      hn::StoreU(hn::LoadU(tag, source + x), tag, target + x);
    }
    for (; x < width; ++x) {
      target[x * target_step] = source[x * source_step];
    }
  }

  /// Rows are too short and too far apart for the hardware to foresee.
  template <int ForWriting, class U> static void prefetch_row(const BlockRef<U, Shape>& block, int y, int z) {
    constexpr int planes_ahead = Shape::y > 1 ? 1 : 8;
    if (z + planes_ahead < block.window.along[2].end) {
      const T* row = &block[{0, y, z + planes_ahead}];
      for (int x = 0; x < Shape::x; x += 64 / int(sizeof(T))) {
        __builtin_prefetch(row + x, ForWriting);
      }
    }
  }

  /// With a `RowStep` of 0, every row gets the first row of `values`.
  template <int RowStep> static void store_rows(const BlockRef<T, Shape>& block, const T* values) {
    const bool dense = block.whole && block.stride[0] == 1;
    for (int z = block.window.along[2].begin; z < block.window.along[2].end; ++z) {
      for (int y = block.window.along[1].begin; y < block.window.along[1].end; ++y) {
        const T* row = values + RowStep * at(y, z);
        prefetch_row<1>(block, y, z);
        if (dense) {
          copy_row(row, 1, &block[{0, y, z}], 1, Shape::x);
        } else if (const Interval xs = block.window.in_row(y, z); xs.begin < xs.end) {
          copy_row(row + xs.begin, 1, &block[{xs.begin, y, z}], block.stride[0], xs.end - xs.begin);
        }
      }
    }
  }

  T* m_values;
  T* m_original;
  SignedOf<T>* m_folded;
  SignedOf<T> m_occupied[2 * Shape::parts] = {}; ///< for each x of a column, a bit for each group
  uint32_t m_bits[2 * Shape::parts] = {};
};

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
