#include "erf/kernels.hpp"
#include "rows/device_segments.hpp"

namespace blockwise::detail::device {
namespace {

template <InverseErf Function, class T> struct ErfKernel {
  static constexpr int team_size = segment_team_size;
  static constexpr int resident_teams = 6;
  /// A thread loads all its cells before it uses one, to keep the memory busy.
  static constexpr int steps = 32 / sizeof(T);

  ErfJob<T> job;
  Segments segments;
  Axis row;
  int lanes;

  template <class Team> BLOCKWISE_DEVICE void operator()(const Team& team, int team_index) const {
    const Segment segment = segments.of_thread(team_index, team.rank());
    const int64_t first = segment.first + segment.lane;
    const int left = int(clamp<int64_t>(row.extent - first, 0, steps * lanes));
    Offsets place = segment.row;
    place.advance(row.step, first);

    T values[steps];
    const T* argument = job.arguments + place.source;
    BLOCKWISE_UNROLL
    for (int step = 0; step < steps; ++step) {
      values[step] = step * lanes < left ? *argument : T(0);
      argument += lanes * row.step.source;
    }
    T* result = job.results + place.cell;
    BLOCKWISE_UNROLL
    for (int step = 0; step < steps; ++step) {
      if (step * lanes >= left) {
        break;
      }
      *result = scalar::inverse_erf<Function>(values[step]);
      result += lanes * row.step.cell;
    }
  }
};

} // namespace

template <class Exec, class T>
void invert_rows(const Exec& exec, const ErfJob<T>& job, const Rows& rows) {
  with_constant(job.function, [&](auto function) {
    using Kernel = ErfKernel<decltype(function)::value, T>;
    in_countable_parts(rows, [&](const Rows& part) {
      const int64_t length = part.row().extent;
      const Walk walk{lanes_for(length, 16), 1, Kernel::steps};
      const Segments segments(part, length, walk);
      launch_teams("blockwise::erf::rows", exec, segments.teams(),
                   Kernel{job, segments, part.row(), walk.lanes});
    });
  });
}

template void invert_rows(const DeviceSpace&, const ErfJob<float>&, const Rows&);
template void invert_rows(const DeviceSpace&, const ErfJob<double>&, const Rows&);

} // namespace blockwise::detail::device
