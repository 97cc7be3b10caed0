// A tile in a CPU core's cache. Vector lanes run along x.
#if defined(BLOCKWISE_HOST_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLOCKWISE_HOST_TILE_INL
#undef BLOCKWISE_HOST_TILE_INL
#else
#define BLOCKWISE_HOST_TILE_INL
#endif

#include "backend/host_team.hpp"
#include "compress/block/block_encoder.hpp"
#include "compress/host/block_mover-inl.hpp"
#include "wavelet/simd_lines-inl.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

template <class T, class TileShape> class HostTile {
public:
  using Value = T;
  using Folded = UnsignedOf<T>;
  using Shape = TileShape;
  using Team = HostTeam<Shape::parts>;
  using Extent = int[3];

  explicit HostTile(T* memory)
      : m_values(memory), m_original(memory + padded_cells),
        m_folded(reinterpret_cast<SignedOf<T>*>(memory + 2 * padded_cells)) {}

  template <class Queue> void look_ahead(const Queue& queue) { m_mover.look_ahead(queue); }

  /// Keeps a copy of the block, which `forward` and `check` then read.
  Span<T> load(Team& /*team*/, const BlockRef<const T, Shape>& block) {
    return m_mover.load(block, m_original);
  }

  void forward(T centre, T inverse_step, const Extent& extent) {
    constexpr Direction way = Direction::forward;
    for (int z = 0; z < extent[2]; ++z) {
      normalise_along_y(z, Normalise{centre, inverse_step}, extent);
      if constexpr (Shape::y > 1) {
        along_x<way>(z, extent);
      } else if (z % 64 == 63 || z == extent[2] - 1) {
        along_x<way>(z - z % 64, extent);
      }
    }
    m_extent = &extent;
    m_lacks_z = true;
  }

  [[nodiscard]] uint32_t distortion() {
    along_z<Direction::forward>(0, Shape::x * Shape::y, *m_extent);
    m_lacks_z = false;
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

  /// Also classifies and packs the groups, a column in each lane.
  void quantise(const Quantiser<T>& quantiser) {
    for (int column = 0; column < Shape::parts; column += lanes) {
      const bool exists = has_line(2 * (column % per_chunk), *m_extent);
      // Unless the distortion was asked for, the lines along z are transformed here, in passing.
      if (exists && m_lacks_z && column < per_chunk) {
        along_z<Direction::forward>(2 * column, 2 * lanes, *m_extent);
      }
      const int groups = exists ? groups_from(column / per_chunk * 32, *m_extent) : 0;
      U occupied = hn::Zero(bits_tag);
      for (int g = 0; g < groups; ++g) {
        occupied = occupied |
                   hn::IfThenZeroElse(quantise_groups(column, g, quantiser) == hn::Zero(bits_tag),
                                      splat<U>(1 << g));
      }
      hn::StoreInterleaved2(occupied, occupied, bits_tag, &m_occupied[2 * column]);
    }
  }

  [[nodiscard]] uint32_t occupied_groups(int column) const {
    return uint32_t(m_occupied[2 * column]);
  }

  [[nodiscard]] GroupSize<Folded> group_size_of(int column, int g) const {
    return {*group_word(0, column, g), *group_word(1, column, g)};
  }

  template <class Writer>
  void write(int column, int g, int group_class, Writer& unary, Writer& plain) const {
    const PackedGroup<Folded> packed{*group_word(2, column, g),
                                     {*group_word(3, column, g), *group_word(4, column, g)}};
    const SignedOf<T>* first = m_folded + group_start(column, g);
    write_group(
        group_class, packed, [&](int i) { return Folded(first[i / 2 * plane + i % 2]); }, unary,
        plain);
  }

  void set_group(int column, int g, const Group<Folded>& group) {
    SignedOf<T>* first = m_folded + group_start(column, g);
    for (int i = 0; i < group_size; ++i) {
      first[i / 2 * plane + i % 2] = SignedOf<T>(group[i]);
    }
    m_occupied[2 * column] |= 1U << g;
    m_occupied[2 * column + 1] |= 1U << g;
  }

  void check(const BlockRef<const T, Shape>& source, const PayloadHeader<T>& header, T bound,
             T fill, typename Team::template Owned<Misses>& misses) {
    const T nudge = header.nudge();
    inverse_along_z(source.extent);
    for (int strip = 0; strip < Shape::parts; strip += lanes) {
      const int x = strip % Shape::x;
      const int first_row = strip / Shape::x * 64;
      if (x >= source.extent[0] || first_row >= source.extent[2] * Shape::y) {
        std::fill_n(&misses[strip], lanes, Misses{});
        continue;
      }
      if (x == 0) {
        inverse_in_rows(first_row, source.extent, header.lattice);
        if (header.lattice) {
          map_rows(m_original, first_row, ToLattice{header.step, 1 / header.step});
        }
      }
      HWY_ALIGN SignedOf<T> bits[2][3][lanes];
      for (int half = 0; half < 2; ++half) {
        const I none = hn::Zero(integer_tag);
        Verdicts<I> verdicts{none, none, none};
        const int start = at(0, (first_row + 32 * half) / Shape::y) + x;
        for (int row = (Shape::y == 32 ? source.extent[1] : 32) - 1; row >= 0; --row) {
          const int cell = start + at(row % Shape::y, row / Shape::y);
          verdicts.check(hn::Load(tag, m_original + cell),
                         denormalise(hn::Load(tag, m_values + cell), header.centre, header.step),
                         bound, nudge);
        }
        hn::Store(verdicts.within, integer_tag, bits[half][0]);
        hn::Store(verdicts.too_high, integer_tag, bits[half][1]);
        hn::Store(verdicts.within_after_nudge, integer_tag, bits[half][2]);
      }
      for (int lane = 0; lane < lanes; ++lane) {
        const auto joined = [&](int which) {
          return uint32_t(bits[0][which][lane]) | uint64_t(bits[1][which][lane]) << 32;
        };
        misses[strip + lane] = {~joined(0), joined(1), ~joined(2)};
        for (int row = 0; !std::isnan(fill) && row < 64; ++row) {
          const Cell cell = cell_at<Shape>(strip + lane, row);
          misses[strip + lane].add_hopeless(
              uint64_t(may_become_fill(m_values[at(cell.y, cell.z) + cell.x], header, fill))
              << row);
        }
      }
    }
  }

  void clear() { std::fill(std::begin(m_occupied), std::end(m_occupied), 0); }

  template <class ReadNudges>
  bool restore(const PayloadHeader<T>& header, const Extent& extent, ReadNudges read_nudges) {
    inverse_along_z(extent);
    for (int row = 0; row < extent[2] * Shape::y; row += 64) {
      inverse_in_rows(row, extent, header.lattice);
      map_rows(m_values, row, Denormalise{header.centre, header.step});
    }
    const T nudges[2] = {header.nudge(), -header.nudge()};
    return read_nudges([&](int strip, int row, uint32_t too_high) {
      const Cell cell = cell_at<Shape>(strip, row);
      m_values[at(cell.y, cell.z) + cell.x] += nudges[too_high];
    });
  }

  void store(const BlockRef<T, Shape>& block) const { m_mover.template store<1>(block, m_values); }

  void fill(const BlockRef<T, Shape>& block, T value) {
    std::fill_n(m_values, Shape::x, value);
    m_mover.template store<0>(block, m_values);
  }

  uint32_t* word_per_thread() { return m_bits; }
  uint32_t* bit_per_cell() { return m_bits; }

private:
  using Tag = hn::CappedTag<T, 16>;
  using V = hn::Vec<Tag>;
  using I = hn::Vec<hn::RebindToSigned<Tag>>;
  using U = hn::Vec<hn::RebindToUnsigned<Tag>>;
  static constexpr Tag tag{};
  static constexpr hn::RebindToUnsigned<Tag> bits_tag{};
  static constexpr hn::RebindToSigned<Tag> integer_tag{};
  static constexpr int lanes = lanes_of<Tag>;

  using Mover = BlockMover<T, Shape>;
  static constexpr int plane = Mover::plane;
  static constexpr int padded_cells = plane * Shape::z;

  static constexpr int at(int y, int z) { return Mover::at(y, z); }

  static constexpr int per_chunk = Shape::x * Shape::y / 2; ///< columns for each 32 z

  /// Whether the block has the line along z that starts at this place of a plane.
  static bool has_line(int place, const Extent& extent) {
    return place % Shape::x < extent[0] && place / Shape::x < extent[1];
  }

  /// How many groups the block has in a column that starts at `z`.
  static int groups_from(int z, const Extent& extent) {
    return clamp((extent[2] - z + 3) / 4, 0, groups_per_column);
  }

  static int group_start(int column, int g) {
    return at(0, int(unsigned(column) / per_chunk) * 32 + 4 * g) +
           2 * int(unsigned(column) % per_chunk);
  }

  /// Five words describe a group: its GroupSize and its PackedGroup.
  static constexpr int group_words = 5;
  [[nodiscard]] Folded* group_word(int which, int column, int g) const {
    const unsigned vector = unsigned(column) / lanes * groups_per_column + g;
    return reinterpret_cast<Folded*>(m_folded + padded_cells) +
           (vector * group_words + which) * lanes + unsigned(column) % lanes;
  }
  static_assert(3 * padded_cells + group_words * Shape::cells / group_size <=
                host::working_tiles * Shape::cells);

  /// Returns the classes. Writes nothing if all are empty, and leaves the real coefficients alone.
  HWY_INLINE U quantise_groups(int column, int g, const Quantiser<T>& quantiser) {
    const int first = group_start(column, g);
    const auto cell = [&](int i) { return first + i / 2 * plane + i % 2 * lanes; };
    V peak = hn::Zero(tag);
    for (int i = 0; i < group_size; ++i) {
      peak = larger(peak, magnitude(hn::Load(tag, m_values + cell(i))));
    }
    if (hn::AllTrue(tag, biased_magnitude(peak, quantiser) < splat<V>(1))) {
      return hn::Zero(bits_tag);
    }
    Group<U> group;
    for (int i = 0; i < group_size; ++i) {
      const I folded = fold(biased(hn::Load(tag, m_values + cell(i)), quantiser));
      hn::Store(folded, integer_tag, m_folded + cell(i));
      group[i] = hn::BitCast(bits_tag, folded);
    }
    for (int i = 0; i < group_size; i += 2) {
      unshuffle<2, 2>(bits_tag, group + i);
    }
    const GroupSize<U> size = classify(group);
    const PackedGroup<U> packed = pack(group, size.group_class);
    const U words[group_words] = {size.group_class, size.unary_bits, packed.unary_codes,
                                  packed.halves[0], packed.halves[1]};
    for (int which = 0; which < group_words; ++which) {
      hn::Store(words[which], bits_tag, group_word(which, column, g));
    }
    return size.group_class;
  }

  /// A plane, or in a sheet the 64 rows from `z` on.
  template <Direction Way> void along_x(int z, const Extent& extent) {
    const FixedRows<T, (Shape::y > 1 ? Shape::x : plane)> rows{m_values + at(0, z), {}, 0};
    // The forward transform also pads the rows that the block lacks.
    const int count = Shape::y == 1               ? min(64, extent[2] - z)
                      : Way == Direction::forward ? Shape::y
                                                  : extent[1];
    transform_along<Way>(tag, rows, count, 1, {extent[0], Shape::x}, m_mover.ahead());
  }

  template <Direction Way> void along_y(int z, const Extent& extent) {
    // The halves of the rows stand in for layers.
    const FixedRows<T, Shape::x> rows{m_values + at(0, z), {}, Shape::x / 2};
    transform_across<Way>(tag, rows, rows, Shape::x / 2, extent[0] > Shape::x / 2 ? 2 : 1,
                          {extent[1], Shape::y}, m_mover.ahead());
  }

  template <Direction Way> void along_z(int first, int width, const Extent& extent) {
    const FixedRows<T, plane> rows{m_values + first, {}, 0};
    transform_across<Way>(tag, rows, rows, width, 1, {extent[2], Shape::z}, m_mover.ahead());
  }

  /// Dequantises a vector of lines at a time, and transforms it unless it is all zero.
  void inverse_along_z(const Extent& extent) {
    for (int i = 0; i < Shape::x * Shape::y; i += lanes) {
      if (!has_line(i, extent)) {
        continue;
      }
      bool any = false;
      for (int z = 0; z < Shape::z; z += 32) {
        const I occupied = hn::BitCast(
            integer_tag, hn::LoadU(bits_tag, &m_occupied[z / 32 * Shape::x * Shape::y + i]));
        const bool some = !hn::AllTrue(integer_tag, occupied == hn::Zero(integer_tag));
        any = any || some;
        for (int g = 0, groups = groups_from(z, extent); g < groups; ++g) {
          const auto stored = hn::TestBit(occupied, splat<I>(1 << g));
          const int first = at(0, z + 4 * g) + i;
          for (int cell = first; cell < first + 4 * plane; cell += plane) {
            hn::Store(some ? unfold(hn::MaskedLoad(stored, integer_tag, m_folded + cell))
                           : hn::Zero(tag),
                      tag, m_values + cell);
          }
        }
      }
      if (any) {
        along_z<Direction::inverse>(i, lanes, extent);
      }
    }
  }

  // Not lambdas, which compilers do not give the instruction set of the code around them.
  struct Normalise {
    T centre;
    T inverse_step;
    HWY_INLINE V operator()(V value) const { return normalise(value, centre, inverse_step); }
  };
  struct Denormalise {
    T centre;
    T step;
    HWY_INLINE V operator()(V value) const { return denormalise(value, centre, step); }
  };
  struct ToLattice {
    T step;
    T inverse_step;
    HWY_INLINE V operator()(V value) const { return on_lattice(value, step, inverse_step); }
  };
  struct ToWhole {
    HWY_INLINE V operator()(V value) const { return nearest_whole(value); }
  };

  /// Takes a plane from the original, and transforms it along y if the tile has that axis.
  void normalise_along_y(int z, Normalise map, const Extent& extent) {
    const FixedRows<T, Shape::x> source{m_original + at(0, z), {}, 0};
    const FixedRows<T, Shape::x> target{m_values + at(0, z), {}, 0};
    if constexpr (Shape::y == 32 && HWY_NATIVE_FMA != 0) {
      if (extent[1] == 32 && extent[0] > Shape::x / 2) {
        return lift_across<Direction::forward, WholeLines>(tag, source, target, Shape::x, 1,
                                                           {32, 32}, m_mover.ahead(), map);
      }
    }
    for (int i = 0, end = at(extent[1], 0); i < end; i += lanes) {
      hn::Store(map(hn::Load(tag, source.data + i)), tag, target.data + i);
    }
    if constexpr (Shape::y > 1) {
      along_y<Direction::forward>(z, extent);
    }
  }

  /// Replaces each value of 64 rows.
  template <class Map> static HWY_INLINE void map_rows(T* tile, int first_row, Map map) {
    for (int i = at(0, first_row / Shape::y); i < at(0, (first_row + 64) / Shape::y); i += lanes) {
      hn::Store(map(hn::Load(tag, tile + i)), tag, tile + i);
    }
  }

  /// Finishes the inverse transform in 64 rows, which then are in the nearest cache.
  void inverse_in_rows(int first_row, const Extent& extent, bool lattice) {
    const int first = first_row / Shape::y;
    for (int z = first; z < min(extent[2], Shape::y > 1 ? first + 64 / Shape::y : first + 1); ++z) {
      along_x<Direction::inverse>(z, extent);
      if constexpr (Shape::y > 1) {
        along_y<Direction::inverse>(z, extent);
      }
    }
    if (lattice) {
      map_rows(m_values, first_row, ToWhole());
    }
  }

  Mover m_mover;
  bool m_lacks_z = false; ///< the forward transform has yet to go along z
  const Extent* m_extent = nullptr;
  T* m_values;
  T* m_original;
  SignedOf<T>* m_folded;
  Folded m_occupied[2 * Shape::parts] = {}; ///< for each x of a column, a bit for each group
  uint32_t m_bits[2 * Shape::parts] = {};
};

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
