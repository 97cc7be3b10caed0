// A thread computes one block of samples at a time, and stores as many consecutive cells of a row.
#include "random/kernels.hpp"
#include "rows/device_segments.hpp"

namespace blockwise::detail::device {
namespace {

constexpr int sector_bytes = 32;

/// By how many cells a row starts past the start of a memory sector.
template <class T> BLOCKWISE_INLINE int cells_into_sector(const T* row) {
  return int(reinterpret_cast<std::uintptr_t>(row) % sector_bytes / sizeof(T));
}

/// The block's worth of samples that starts `borrowed` before `own`, in the block before it.
template <class Block>
BLOCKWISE_DEVICE Block straddling(const Block& before, const Block& own, int borrowed) {
  constexpr int count = Block::count;
  std::remove_cv_t<std::remove_reference_t<decltype(own.at[0])>> both[2 * count];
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
  Block result;
  BLOCKWISE_UNROLL
  for (int i = 0; i < count; ++i) {
    result.at[i] = both[count + i];
  }
  return result;
}

/// `Packed`: rows are contiguous, and are stored in aligned packets from the start of a sector.
/// `Straddles`: a thread's cells may take samples from two blocks.
template <class Law, bool Packed, bool Straddles> struct FillKernel {
  using T = typename Law::Real;
  using Block = SampleBits<T>;
  static constexpr int width = Block::count;
  static constexpr int team_size = segment_team_size;
  static constexpr int resident_teams = 5;

  T* data;
  Seed seed;
  RoundKeys keys;
  Law law;
  Segments segments;
  Axis row;
  Walk walk;

  template <class Team> BLOCKWISE_DEVICE void operator()(const Team& team, int team_index) const {
    const Segment segment = segments.of_thread(team_index, team.rank());
    T* target = data + segment.row.cell;
    const int lead = Packed ? cells_into_sector(target) : 0;
    const int64_t first = segment.first - lead + segment.lane * width;
    const int64_t stride = Packed ? 1 : row.step.cell;
    target += first * stride;

    // Rows in one launch are short enough for 32 bits.
    const int length = int(row.extent);
    int cell = int(min<int64_t>(first, length));
    uint64_t number = seed.offset() + segment.row.source + first;
    const int borrowed = int((0 - number) % width);
    number += borrowed;
    Block earlier{};
    if constexpr (Straddles) {
      earlier = block_of<T>(keys, seed.stream(), number - walk.lanes * width);
    }

    BLOCKWISE_NO_UNROLL
    for (int step = 0; step < walk.steps; ++step) {
      Block bits = block_of<T>(keys, seed.stream(), number);
      if constexpr (Straddles) {
        const Block before = block_before(bits, earlier, segment.lane, team.rank());
        earlier = bits;
        bits = straddling(before, bits, borrowed);
      }
      store(bits, target, stride, cell, length);
      number += walk.lanes * width;
      cell += walk.lanes * width;
      target += walk.lanes * width * stride;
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

  BLOCKWISE_DEVICE void store(const Block& bits, T* target, int64_t stride, int cell,
                              int length) const {
    Packet<T> samples;
    BLOCKWISE_UNROLL
    for (int i = 0; i < width; ++i) {
      samples.values[i] = scalar::sample(law, bits.at[i]);
    }
    if (Packed && cell >= 0 && cell <= length - width) {
      *reinterpret_cast<Packet<T>*>(target) = samples;
      return;
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < width; ++i) {
      if (uint32_t(cell + i) < uint32_t(length)) {
        target[i * stride] = samples.values[i];
      }
    }
  }
};

/// Long walks spread the cost of finding a segment, but a small array must still fill the GPU.
Walk walk_for(const Rows& rows, int64_t length, int width, int multiprocessors) {
  constexpr int most_steps = 16;
  constexpr int threads_per_multiprocessor = 4096;
  const int64_t turns = ceil_div(length, width);
  const int lanes = rows.rows_interleave() ? 1 : lanes_for(turns, 4);
  const int64_t affordable = rows.size() / width / threads_per_multiprocessor / multiprocessors;
  const int64_t row_steps = ceil_div(turns, lanes);
  const int64_t segments = ceil_div(row_steps, clamp<int64_t>(affordable, 1, most_steps));
  return {lanes, width, int(ceil_div(row_steps, segments))};
}

template <bool Packed, class T, class Law>
void launch(const DeviceSpace& exec, const FillJob<T>& job, const Law& law, const Rows& rows) {
  constexpr int width = SampleBits<T>::count;
  constexpr int sector = sector_bytes / sizeof(T);
  int most_lead = Packed ? cells_into_sector(job.data + rows.start().cell) : 0;
  bool straddles = (job.seed.offset() + rows.start().source - most_lead) % width != 0;
  for (int i = 0; i < rows.outer_axes(); ++i) {
    const Offsets step = rows.outer(i).step;
    straddles |= (step.source - (Packed ? step.cell : 0)) % width != 0;
    most_lead = Packed && step.cell % sector != 0 ? sector - 1 : most_lead;
  }
  const int64_t length = rows.row().extent + most_lead;
  const Walk walk = walk_for(rows, length, width, multiprocessor_count(exec));
  const Segments segments(rows, length, walk);
  const auto run = [&](auto straddling_rows) {
    using Kernel = FillKernel<Law, Packed, decltype(straddling_rows)::value>;
    launch_teams(
        "blockwise::random::rows", exec, segments.teams(),
        Kernel{job.data, job.seed, RoundKeys(job.seed.value()), law, segments, rows.row(), walk});
  };
  straddles ? run(std::true_type()) : run(std::false_type());
}

} // namespace

template <class Exec, class T>
void fill_rows(const Exec& exec, const FillJob<T>& job, const Rows& rows) {
  in_countable_parts(rows, [&](const Rows& part) {
    const bool packed = part.row().step.cell == 1 && part.row().extent >= 32;
    std::visit(
        [&](const auto& law) {
          packed ? launch<true>(exec, job, law, part) : launch<false>(exec, job, law, part);
        },
        job.law);
  });
}

template void fill_rows(const DeviceSpace&, const FillJob<float>&, const Rows&);
template void fill_rows(const DeviceSpace&, const FillJob<double>&, const Rows&);

} // namespace blockwise::detail::device
