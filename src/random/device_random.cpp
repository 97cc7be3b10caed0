// A thread computes one block of samples at a time, and stores as many consecutive cells of a row.
#include "random/kernels.hpp"
#include "random/short_rows_kernel.hpp"
#include "random/team_table.hpp"
#include "rows/device_segments.hpp"

namespace blockwise::detail::device {
namespace {

/// The block's worth of samples that starts `borrowed` before `own`, in the block before it.
template <class T>
BLOCKWISE_DEVICE SampleBits<T> straddling(const SampleBits<T>& before, const SampleBits<T>& own,
                                          int borrowed) {
  constexpr int count = SampleBits<T>::count;
  UnsignedOf<T> both[2 * count];
  BLOCKWISE_UNROLL
  for (int i = 0; i < count; ++i) {
    both[i] = before.at[i];
    both[count + i] = own.at[i];
  }
  BLOCKWISE_UNROLL
  for (int shift = count / 2; shift > 0; shift /= 2) {
    BLOCKWISE_UNROLL
    for (int i = 2 * count - 1; i >= shift; --i) {
      both[i] = (borrowed & shift) != 0 ? both[i - shift] : both[i];
    }
  }
  SampleBits<T> result;
  BLOCKWISE_UNROLL
  for (int i = 0; i < count; ++i) {
    result.at[i] = both[count + i];
  }
  return result;
}

template <class T> class StridedCells {
public:
  explicit StridedCells(int64_t stride) {
    for (int i = 0; i < Packet<T>::size; ++i) {
      m_bytes[i] = i * stride * int64_t(sizeof(T)); // a GPU would compute these at every step
    }
  }

  /// Stores no more than `count` of the cells.
  BLOCKWISE_DEVICE void store(const Packet<T>& cells, T* target, int count) const {
    BLOCKWISE_UNROLL
    for (int i = 0; i < Packet<T>::size; ++i) {
      T* cell = reinterpret_cast<T*>(reinterpret_cast<char*>(target) + (i == 0 ? 0 : m_bytes[i]));
      if (i < count) {
        *cell = cells.values[i];
      }
    }
  }

private:
  int64_t m_bytes[Packet<T>::size];
};

/// `Packed`: rows are contiguous, and are stored in aligned packets from the start of a sector.
/// `Regular`: a thread's cells take their samples from one block, and all blocks share the upper
/// word of their number, which saves one of Philox's slow products.
template <class Law, bool Packed, bool Regular> struct FillKernel {
  using T = typename Law::Real;
  using Block = SampleBits<T>;
  static constexpr int width = Block::count;
  static constexpr int team_size = segment_team_size;
  static constexpr int resident_teams = 1280 / team_size;

  T* data;
  Seed seed;
  Law law;
  RowSegments segments;
  Axis row;
  Walk walk;
  uint32_t upper_word;
  RoundKeys keys{seed.value()};
  int pace = walk.lanes * width; ///< in cells of a row
  int64_t target_pace = pace * row.step.cell;
  StridedCells<T> strided{row.step.cell};

  template <class Team> BLOCKWISE_DEVICE void operator()(const Team& team, int team_index) const {
    TeamTable<T>::prepare(team, law);
    const RowSegment segment = segments.of_thread(team_index, team.rank());
    T* target = data + segment.row.cell;
    const int lead = Packed ? cells_into_sector(target) : 0;
    int cell = segment.first - lead + segment.lane * width;
    target += Packed ? cell : cell * row.step.cell;

    uint64_t number = seed.offset() + segment.row.source + cell;
    const int borrowed = Regular ? 0 : int((0 - number) % width);
    number += borrowed;
    auto lower_word = uint32_t(number / width);
    Block earlier{};
    if constexpr (!Regular) {
      earlier = block_of<T>(keys, seed.stream(), (number - pace) / width);
    }

    team.barrier();
    BLOCKWISE_NO_UNROLL
    for (int step = walk.steps; step > 0; --step) {
      Block bits = block_of<T>(keys, seed.stream(),
                               Regular ? scalar::joined(lower_word, upper_word) : number / width);
      if constexpr (!Regular) {
        const Block before = block_before(bits, earlier, segment.lane, team.rank());
        earlier = bits;
        bits = straddling(before, bits, borrowed);
      }
      Packet<T> samples;
      scalar::to_samples<TeamTable<T>>(law, bits.at, samples.values);
      Packed ? store_cells(samples, target, cell, int(row.extent))
             : strided.store(samples, target, int(row.extent) - cell);
      if constexpr (!Packed) {
        // A sector that two threads share should be complete before it leaves the cache.
        team.barrier();
      }
      cell += pace;
      number += uint32_t(pace);
      lower_word += walk.lanes;
      target += target_pace;
    }
  }

  /// The lane below holds it, and for the first lane the last one held it a step earlier.
  BLOCKWISE_DEVICE Block block_before(const Block& own, const Block& earlier, int lane,
                                      int rank) const {
    if (!Packed && walk.lanes == 1) {
      return earlier;
    }
    Block given;
    BLOCKWISE_UNROLL
    for (int i = 0; i < width; ++i) {
      given.at[i] = lane == walk.lanes - 1 ? earlier.at[i] : own.at[i];
    }
    return exchange_among<native_lane_width>(given, lane == 0 ? rank + walk.lanes - 1 : rank - 1);
  }
};

/// Teams drift apart on a long walk, and then write the sectors that they share in two halves.
/// Doubles come too slowly for that to matter.
template <class T> int longest_walk(const T* data, const Rows& rows) {
  const bool shares_sectors =
      rows.rows_interleave() && (cells_into_sector(data + rows.start().cell) != 0 ||
                                 rows.row().step.cell * sizeof(T) % sector_bytes != 0);
  return shares_sectors && sizeof(T) == 4 ? 8 : 32;
}

/// Long walks spread the cost of finding a segment, but leave part of the GPU idle at the end. The
/// two losses balance at the root of a thread's share.
Walk walk_for(const Rows& rows, int64_t length, int width, int most_steps, int multiprocessors) {
  constexpr int cache_line_lanes = 8;
  constexpr int threads_per_multiprocessor = 1024;
  const int64_t share = rows.size() / width / threads_per_multiprocessor / multiprocessors;
  const int64_t turns = ceil_div(length, width);
  const int steps = min(int(std::sqrt(share)) + 1, most_steps);
  int lanes = lanes_for(rows, turns, 4);
  while (lanes > cache_line_lanes && turns < lanes * steps) {
    lanes /= 2;
  }
  const int64_t row_steps = ceil_div(turns, lanes);
  const int64_t segments = ceil_div(row_steps, steps);
  return {lanes, width, int(ceil_div(row_steps, segments))};
}

template <bool Packed, class T, class Law>
void launch(const DeviceSpace& exec, const FillJob<T>& job, const Law& law, const Rows& rows) {
  constexpr int width = SampleBits<T>::count;
  const auto whole_blocks = [](const Offsets& step) { return step.source % width == 0; };
  const uint64_t first = job.seed.offset() + rows.start().source;
  const uint64_t last = job.seed.offset() + rows.last().source;
  const uint32_t upper_word = scalar::upper_word(first / width);
  const bool in_step = Packed ? packets_match(job.data, job.seed.offset(), rows)
                              : first % width == 0 && for_every_outer_step(rows, whole_blocks);
  const bool regular = in_step && scalar::upper_word(last / width) == upper_word;
  const int64_t length = rows.row().extent + (Packed ? most_cells_into_sector(job.data, rows) : 0);
  const Walk walk =
      walk_for(rows, length, width, longest_walk(job.data, rows), multiprocessor_count(exec));
  const RowSegments segments(rows, length, walk, highest_view_rank);
  const auto run = [&](auto constant) {
    using Kernel = FillKernel<Law, Packed, decltype(constant)::value>;
    launch_teams("blockwise::random::rows", exec, segments.teams(),
                 Kernel{job.data, job.seed, law, segments, rows.row(), walk, upper_word});
  };
  regular ? run(std::true_type()) : run(std::false_type());
}

template <class T, class Law>
void launch_fill(const DeviceSpace& exec, const FillJob<T>& job, const Law& law, const Rows& rows) {
  if (ShortRowsKernel<Law>::suits(rows)) {
    const ShortRowsKernel<Law> kernel(job, law, rows);
    launch_teams("blockwise::random::short_rows", exec, kernel.teams(), kernel);
  } else if (is_worth_packing(rows.row())) {
    launch<true>(exec, job, law, rows);
  } else {
    launch<false>(exec, job, law, rows);
  }
}

} // namespace

template <class Exec, class T>
void fill_rows(const Exec& exec, const FillJob<T>& job, const Rows& rows) {
  in_countable_parts(rows, [&](const Rows& part) {
    std::visit([&](const auto& law) { launch_fill(exec, job, law, part); }, job.law);
  });
}

template void fill_rows(const DeviceSpace&, const FillJob<float>&, const Rows&);
template void fill_rows(const DeviceSpace&, const FillJob<double>&, const Rows&);

} // namespace blockwise::detail::device
