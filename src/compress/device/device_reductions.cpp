// The small GPU kernels: the value range, and the report at the end of decoding.
#include "compress/block/scalar_math.hpp"
#include "compress/box_decoder.hpp"
#include "compress/device/device_codec.hpp"
#include "compress/range_merge.hpp"

#include <blockwise/detail/backend/device_team.hpp>

namespace blockwise::detail::device {

/// Each group of 32 threads reads stretches of a row.
template <class T> struct RangeKernel {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 4;
  static constexpr int depth = 64 / int(sizeof(T));
  using Team = DeviceTeam<team_size>;
  RangeJob<T> job;

  BLOCKWISE_DEVICE void operator()(Team& team, int worker) const {
    const CellGrid& cells = job.cells;
    const int64_t per_row = ceil_div(cells.extent[0], 32 * depth);
    const int64_t stretches = per_row * cells.extent[1] * cells.extent[2];
    auto lowest = scalar::SmallestLanes<T>::none();
    auto negated = lowest;
    for (int64_t stretch = (worker * team_size + Team::rank()) / 32; stretch < stretches;
         stretch += job.workers * (team_size / 32)) {
      const int64_t row = stretch < per_row ? 0 : stretch / per_row;
      const int64_t z = row < cells.extent[1] ? 0 : row / cells.extent[1];
      const int64_t x = (stretch - row * per_row) * (32 * depth) + Team::rank() % 32;
      const T* cell = job.data + x * cells.stride[0] +
                      (row - z * cells.extent[1]) * cells.stride[1] + z * cells.stride[2];
      const int left = int(min<int64_t>(cells.extent[0] - x, 32 * depth));
      T values[depth];
      BLOCKWISE_UNROLL
      for (int i = 0; i < depth; ++i, cell += 32 * cells.stride[0]) {
        values[i] = 32 * i < left ? *cell : T(NAN);
      }
      // Most batches lie well inside what has been seen.
      T low = values[0];
      T high = values[0];
      BLOCKWISE_UNROLL
      for (const T value : values) {
        low = ::fmin(low, value);
        high = ::fmax(high, value);
      }
      if (low < lowest.limit()) {
        BLOCKWISE_UNROLL
        for (const T value : values) {
          lowest.include(value, job.fill);
        }
      }
      if (-high < negated.limit()) {
        BLOCKWISE_UNROLL
        for (const T value : values) {
          negated.include(-value, -job.fill);
        }
      }
    }
    const ValueRange range = merge_in_team(team, range_of_lane(lowest, negated));
    if (Team::rank() == 0) {
      job.partial[worker] = range;
    }
  }
};

template <class T> struct FinishRangeKernel {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 1;
  RangeJob<T> job;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int /*index*/) const {
    finish_range(team, job);
  }
};

struct ReportKernel {
  static constexpr int team_size = 64;
  static constexpr int resident_teams = 1;
  ReportJob job;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int /*index*/) const {
    report_decoding(team, job);
  }
};

int multiprocessors(const DeviceSpace& exec) { return multiprocessor_count(exec); }

template <class T> void measure(const DeviceSpace& exec, const RangeJob<T>& job) {
  launch_teams("blockwise::compress::range", exec, job.workers, RangeKernel<T>{job});
  launch_teams("blockwise::compress::merge_ranges", exec, 1, FinishRangeKernel<T>{job});
}

template void measure(const DeviceSpace&, const RangeJob<float>&);
template void measure(const DeviceSpace&, const RangeJob<double>&);

void report(const DeviceSpace& exec, const ReportJob& job) {
  launch_teams("blockwise::compress::report", exec, 1, ReportKernel{job});
}

} // namespace blockwise::detail::device
