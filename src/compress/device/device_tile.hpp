// A tile in the registers of a GPU team. Each thread holds one strip or one column.
#pragma once

#include "compress/block/block_encoder.hpp"
#include "compress/block/scalar_math.hpp"
#include "compress/device/device_transform.hpp"

namespace blockwise::detail {

template <class T, class TileShape> class DeviceTile {
public:
  using Value = T;
  using Folded = UnsignedOf<T>;
  using Shape = TileShape;
  using Team = DeviceTeam<Shape::parts>;
  using Extent = int[3];

  BLOCKWISE_DEVICE explicit DeviceTile(T* /*memory*/) {}

  /// Prefetching does not pay here: the blocks in work already fill the last-level cache.
  template <class Queue> BLOCKWISE_DEVICE static void look_ahead(const Queue& /*queue*/) {}

  BLOCKWISE_DEVICE Span<T> load(Team& team, const BlockRef<const T, Shape>& block) {
    const T filler = block.whole ? T(0) : block[block.last_cell()];
    walk<0, 64>(
        block, [&](int row, const T* cell) { m_values[row] = *cell; },
        [&](int row) { m_values[row] = filler; });
    scalar::SpanLanes<T> lanes{m_values[0], m_values[0], 0};
    BLOCKWISE_UNROLL
    for (const T value : m_values) {
      lanes.include(value);
    }
    const Span<T> own =
        lanes.probe == 0 ? Span<T>{lanes.low, lanes.high} : Span<T>{-T(INFINITY), T(INFINITY)};
    return team.reduce(own, [](const Span<T>& a, const Span<T>& b) {
      return Span<T>{scalar::smaller(a.low, b.low), scalar::larger(a.high, b.high)};
    });
  }

  BLOCKWISE_DEVICE void forward(T centre, T inverse_step, const Extent& extent) {
    BLOCKWISE_UNROLL
    for (T& value : m_values) {
      value = scalar::normalise(value, centre, inverse_step);
    }
    Transform::forward(m_values, extent, storage().transform);
  }

  [[nodiscard]] BLOCKWISE_DEVICE uint32_t distortion() const {
    T sums[2] = {0, 0};
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      sums[i / 32] = scalar::add_distortion(sums[i / 32], m_values[i]);
    }
    return uint32_t(sums[0] * distortion_units) + uint32_t(sums[1] * distortion_units);
  }

  /// The coefficients stay real. The coder and the check each truncate them.
  BLOCKWISE_DEVICE void quantise(const Quantiser<T>& quantiser) {
    m_occupied = 0;
    BLOCKWISE_UNROLL
    for (int g = 0; g < groups_per_column; ++g) {
      T peak = 0;
      BLOCKWISE_UNROLL
      for (int i = 0; i < group_size; ++i) {
        peak = scalar::larger(peak, scalar::magnitude(m_values[slot(g, i)]));
      }
      if (scalar::biased_magnitude(peak, quantiser) >= 1) {
        m_occupied |= 1U << g;
        BLOCKWISE_UNROLL
        for (int i = 0; i < group_size; ++i) {
          m_values[slot(g, i)] = scalar::biased(m_values[slot(g, i)], quantiser);
        }
      } else {
        BLOCKWISE_UNROLL
        for (int i = 0; i < group_size; ++i) {
          m_values[slot(g, i)] = 0;
        }
      }
    }
  }

  [[nodiscard]] BLOCKWISE_DEVICE uint32_t occupied_groups(int /*column*/) const {
    return m_occupied;
  }

  [[nodiscard]] BLOCKWISE_DEVICE GroupSize<Folded> group_size_of(int /*column*/, int g) const {
    Group<Folded> group;
    fold_group(g, group);
    return scalar::classify(group);
  }

  template <class Writer>
  BLOCKWISE_DEVICE void write(int /*column*/, int g, int group_class, Writer& unary,
                              Writer& plain) const {
    Group<Folded> group;
    fold_group(g, group);
    write_group(
        group_class, scalar::pack(group, Folded(group_class)), [&](int i) { return group[i]; },
        unary, plain);
  }

  BLOCKWISE_DEVICE void set_group(int /*column*/, int g, const Group<Folded>& group) {
    m_occupied |= 1U << g;
    BLOCKWISE_UNROLL
    for (int i = 0; i < group_size; ++i) {
      m_values[slot(g, i)] = scalar::unfold(SignedOf<T>(group[i]));
    }
  }

  /// Reads the block again: there are no registers to keep it in, and it is still in cache.
  BLOCKWISE_DEVICE void check(const BlockRef<const T, Shape>& source,
                              const PayloadHeader<T>& header, T bound, T fill,
                              typename Team::template Owned<Misses>& misses) {
    truncate();
    inverse(source.extent, header.lattice);
    uint64_t like_fill = 0;
    if (!std::isnan(fill)) {
      BLOCKWISE_UNROLL
      for (int row = 0; row < 64; ++row) {
        like_fill |= uint64_t(may_become_fill(m_values[row], header, fill)) << row;
      }
    }
    T original[64];
    scalar::Verdicts<uint32_t> halves[2] = {};
    const auto compare = [&](int first) {
      if (header.lattice) {
        const T inverse_step = 1 / header.step;
        BLOCKWISE_UNROLL
        for (int row = first; row < first + 16; ++row) {
          original[row] = scalar::on_lattice(original[row], header.step, inverse_step);
        }
      }
      BLOCKWISE_UNROLL
      for (int row = first + 15; row >= first; --row) {
        halves[row / 32].check(original[row],
                               scalar::denormalise(m_values[row], header.centre, header.step),
                               bound, header.nudge());
      }
    };
    // Each load is under way while earlier rows are compared, and takes their registers.
    reload<32, 32>(source, original);
    compare(48);
    reload<0, 32>(source, original);
    compare(32);
    compare(16);
    compare(0);
    const auto joined = [](uint32_t low, uint32_t high) { return uint64_t(high) << 32 | low; };
    misses[0] = {~joined(halves[0].within, halves[1].within),
                 joined(halves[0].too_high, halves[1].too_high),
                 ~joined(halves[0].within_after_nudge, halves[1].within_after_nudge)};
    misses[0].add_hopeless(like_fill);
  }

  BLOCKWISE_DEVICE void clear() {
    m_occupied = 0;
    BLOCKWISE_UNROLL
    for (T& value : m_values) {
      value = 0;
    }
  }

  /// Any thread may read a nudge; it reaches the strip's owner as two bits in team storage.
  template <class ReadNudges>
  BLOCKWISE_DEVICE bool restore(const PayloadHeader<T>& header, const Extent& extent,
                                ReadNudges read_nudges) {
    inverse(extent, header.lattice);
    BLOCKWISE_UNROLL
    for (T& value : m_values) {
      value = scalar::denormalise(value, header.centre, header.step);
    }
    if (header.nudges == 0) {
      return true;
    }
    auto& bits = storage().nudges;
    Team::barrier();
    bits[Team::rank()] = {};
    // Reading starts with a scan, whose barrier also ends the clearing.
    const bool valid = read_nudges([&](int strip, int row, uint32_t too_high) {
      Team::merge(&bits[strip].values[row / 16], (3 - 2 * too_high) << (row % 16 * 2));
    });
    Team::barrier();
    const auto own = bits[Team::rank()];
    const T half_nudge = header.nudge() / 2;
    BLOCKWISE_UNROLL
    for (int row = 0; row < 64; ++row) {
      // As the top of a number, the two bits make 2, -2 or -0, and adding -0 changes nothing.
      const uint32_t top =
          (own.values[row / 16] << (30 - row % 16 * 2) & 0xC0000000U) ^ 0x80000000U;
      m_values[row] = scalar::fused(bit_cast<T>(Folded(top) << (8 * sizeof(T) - 32)), half_nudge,
                                    m_values[row]);
    }
    return valid;
  }

  BLOCKWISE_DEVICE void store(const BlockRef<T, Shape>& block) const {
    store_rows(block, [&](int row) { return m_values[row]; });
  }

  BLOCKWISE_DEVICE static void fill(const BlockRef<T, Shape>& block, T value) {
    store_rows(block, [&](int /*row*/) { return value; });
  }

  BLOCKWISE_DEVICE static uint32_t* word_per_thread() { return storage().words; }
  BLOCKWISE_DEVICE static uint32_t* bit_per_cell() { return storage().words; }

private:
  using Transform = DeviceTransform<T, Shape>;

  using Storage = TileStorage<T, typename Transform::Storage, Shape>;

  BLOCKWISE_DEVICE static Storage& storage() { return team_storage<Storage>(); }

  BLOCKWISE_DEVICE static constexpr int slot(int g, int i) { return i % 2 * 32 + 4 * g + i / 2; }

  /// `g` need not be a constant, although the indices of registers must be.
  template <int First = 0, int Count = groups_per_column>
  BLOCKWISE_DEVICE void get_group(int g, Group<T>& group) const {
    if constexpr (Count == 1) {
      BLOCKWISE_UNROLL
      for (int i = 0; i < group_size; ++i) {
        group[i] = m_values[slot(First, i)];
      }
    } else if (g < First + Count / 2) {
      get_group<First, Count / 2>(g, group);
    } else {
      get_group<First + Count / 2, Count / 2>(g, group);
    }
  }

  BLOCKWISE_DEVICE void fold_group(int g, Group<Folded>& group) const {
    Group<T> steps;
    get_group(g, steps);
    BLOCKWISE_UNROLL
    for (int i = 0; i < group_size; ++i) {
      group[i] = Folded(scalar::fold(steps[i]));
    }
  }

  BLOCKWISE_DEVICE void truncate() {
    BLOCKWISE_UNROLL
    for (int g = 0; g < groups_per_column; ++g) {
      BLOCKWISE_UNROLL
      for (int i = 0; i < group_size && (m_occupied >> g & 1) != 0; ++i) {
        m_values[slot(g, i)] = scalar::whole_part(m_values[slot(g, i)]);
      }
    }
  }

  BLOCKWISE_DEVICE void inverse(const Extent& extent, bool lattice) {
    Transform::inverse(m_values, extent, storage().transform, m_occupied == 0);
    if (lattice) {
      BLOCKWISE_UNROLL
      for (T& value : m_values) {
        value = scalar::nearest_whole(value);
      }
    }
  }

  static constexpr int strip_axis = Shape::y > 1 ? 1 : 2;

  /// Calls `visit(row, cell)` for some rows of the thread's strip. Where the block lacks the cell,
  /// or it lies outside the window, it calls `skip(row)` instead.
  template <int First, int Count, class U, class Visit, class Skip>
  BLOCKWISE_DEVICE static void walk(const BlockRef<U, Shape>& block, Visit visit, Skip skip) {
    constexpr int run = Shape::y > 1 ? Shape::y : Count;
    const int64_t step = block.stride[strip_axis];
    const int strip = Team::rank();
    if (block.whole && is_short_step(step)) {
      BLOCKWISE_UNROLL
      for (int first = First; first < First + Count; first += run) {
        U* line = &block[cell_at<Shape>(strip, first)];
        BLOCKWISE_UNROLL
        for (int i = 0; i < run; ++i) {
          visit(first + i, displaced(line, i, int(step)));
        }
      }
      return;
    }
    const uint64_t rows = block.window.in_strip(strip);
    BLOCKWISE_UNROLL
    for (int first = First; first < First + Count; first += run) {
      U* cell = &block[cell_at<Shape>(strip, first)];
      BLOCKWISE_UNROLL
      for (int row = first; row < first + run; ++row, cell = advanced(cell, step)) {
        if ((rows >> row & 1) != 0) {
          visit(row, cell);
        } else {
          skip(row);
        }
      }
    }
  }

  template <int First, int Count>
  BLOCKWISE_DEVICE static void reload(const BlockRef<const T, Shape>& source, T (&original)[64]) {
    walk<First, Count>(
        source, [&](int row, const T* cell) { original[row] = load_once(cell); },
        [&](int row) { original[row] = 0; });
  }

  template <class ValueOf>
  BLOCKWISE_DEVICE static void store_rows(const BlockRef<T, Shape>& block, ValueOf value_of) {
    if (block.stride[2] == 1) {
      return store_transposed(block, value_of);
    }
    walk<0, 64>(
        block, [&](int row, T* cell) { store_once(cell, value_of(row)); }, [](int /*row*/) {});
  }

  /// Into a field of the other layout, in four rounds through team storage. A round takes a quarter
  /// of a cube's y, or of each of a sheet's strips.
  template <class ValueOf>
  BLOCKWISE_DEVICE static void store_transposed(const BlockRef<T, Shape>& block, ValueOf value_of) {
    constexpr bool flat = Shape::y == 1;
    constexpr int ys = flat ? 1 : Shape::y / 4;
    constexpr int zs = 16 / ys; // of one thread
    auto& lines = storage().lines_along_z;
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      const int rank = Team::rank();
      Team::barrier();
      BLOCKWISE_UNROLL
      for (int i = 0; i < 16; ++i) {
        lines[i % ys * Shape::x + rank % Shape::x][rank / Shape::x * zs + i / ys] =
            value_of(flat ? 16 * round + i : i / ys * Shape::y + round * ys + i % ys);
      }
      Team::barrier();
      const int lane = rank % 32;
      const int z = flat ? lane / 16 * 64 + 16 * round + lane % 16 : lane;
      BLOCKWISE_UNROLL_BY(4)
      for (int line = rank / 32; line < ys * Shape::x; line += Shape::parts / 32) {
        const Cell cell{line % Shape::x, flat ? 0 : round * ys + line / Shape::x, z};
        if (block.whole || block.window.contains(cell)) {
          store_once(&block[cell], lines[line][lane]);
        }
      }
    }
    Team::barrier();
  }

  T m_values[64];
  uint32_t m_occupied = 0;
};

} // namespace blockwise::detail
