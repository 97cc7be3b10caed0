#include "erf/kernels.hpp"
#include "rows/device_segments.hpp"

namespace blockwise::detail::device {
namespace {

/// `Packed`: rows are contiguous and equally aligned in both arrays, and move in whole packets from
/// the start of a sector.
template <InverseErf Function, class T, bool Packed> struct ErfKernel {
  using Cells = Packet<T, Packed ? Packet<T>::size : 1>;
  static constexpr int width = Cells::size;
  static constexpr int team_size = segment_team_size;
  static constexpr int resident_teams = 1280 / team_size;
  /// A thread loads all its cells before it uses one, to keep the memory busy.
  static constexpr int steps = (Packed ? 48 : 32) / sizeof(Cells);

  ErfJob<T> job;
  RowSegments segments;
  Axis row;
  int lanes;

  template <class Team> BLOCKWISE_DEVICE void operator()(const Team& team, int team_index) const {
    const RowSegment segment = segments.of_thread(team_index, team.rank());
    const int lead = Packed ? cells_into_sector(job.results + segment.row.cell) : 0;
    const int first = segment.first - lead + segment.lane * width;
    const Offsets stride = Packed ? Offsets{1, 1} : row.step;
    const int pace = lanes * width;
    Offsets place = segment.row;
    place.advance(stride, first);

    Cells values[steps];
    const T* argument = job.arguments + place.source;
    BLOCKWISE_UNROLL
    for (int step = 0; step < steps; ++step) {
      values[step] = load_cells<width>(argument, first + step * pace, int(row.extent), T(0.5));
      argument += pace * stride.source;
    }
    T* result = job.results + place.cell;
    BLOCKWISE_UNROLL
    for (int step = 0; step < steps && first + step * pace < int(row.extent); ++step) {
      BLOCKWISE_UNROLL
      for (T& value : values[step].values) {
        value = scalar::inverse_erf<Function>(value);
      }
      store_cells(values[step], result, first + step * pace, int(row.extent));
      result += pace * stride.cell;
    }
  }
};

template <class Kernel, class T>
void launch(const DeviceSpace& exec, const ErfJob<T>& job, const Rows& rows) {
  const int lead = Kernel::width > 1 ? most_cells_into_sector(job.results, rows) : 0;
  const int64_t length = rows.row().extent + lead;
  const int lanes =
      lanes_for(rows, ceil_div(length, Kernel::width * Kernel::steps), Kernel::width > 1 ? 4 : 16);
  // Between two layouts, a row's segments stay close enough to share the arguments' cache lines.
  const RowSegments segments(rows, length, {lanes, Kernel::width, Kernel::steps}, 1);
  launch_teams("blockwise::erf::rows", exec, segments.teams(),
               Kernel{job, segments, rows.row(), lanes});
}

} // namespace

template <class Exec, class T>
void invert_rows(const Exec& exec, const ErfJob<T>& job, const Rows& rows) {
  with_constant(job.function, [&](auto constant) {
    constexpr InverseErf function = decltype(constant)::value;
    in_countable_parts(rows, [&](const Rows& part) {
      const bool packed = is_worth_packing(part.row()) &&
                          packets_match(job.results, cells_into_sector(job.arguments), part);
      packed ? launch<ErfKernel<function, T, true>>(exec, job, part)
             : launch<ErfKernel<function, T, false>>(exec, job, part);
    });
  });
}

template void invert_rows(const DeviceSpace&, const ErfJob<float>&, const Rows&);
template void invert_rows(const DeviceSpace&, const ErfJob<double>&, const Rows&);

} // namespace blockwise::detail::device
