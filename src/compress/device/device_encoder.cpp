// Compiled once for each BLOCKWISE_REAL.
#include "compress/box_encoder.hpp"
#include "compress/device/device_codec.hpp"
#include "compress/device/device_tile.hpp"

namespace blockwise::detail::device {

namespace {

template <class T, class Shape> struct EncodeKernel {
  static constexpr int team_size = Shape::parts;
  static constexpr int resident_teams = teams_per_multiprocessor<T, Shape>;
  EncodeJob<T> job;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int worker) const {
    BoxEncoder<DeviceTile<T, Shape>>(team, job, worker).run();
  }
};

template <class T> struct FinishKernel {
  static constexpr int team_size = 1024;
  static constexpr int resident_teams = 1;
  EncodeJob<T> job;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int /*index*/) const {
    finish_stream(team, job);
  }
};

} // namespace

template <class T> void encode(const DeviceSpace& exec, const EncodeJob<T>& job) {
  with_shape<T>(job.box, [&](auto shape) {
    launch_teams("blockwise::compress::encode", exec, job.workers.count,
                 EncodeKernel<T, decltype(shape)>{job});
  });
  launch_teams("blockwise::compress::finish", exec, 1, FinishKernel<T>{job});
}

template void encode(const DeviceSpace&, const EncodeJob<BLOCKWISE_REAL>&);

} // namespace blockwise::detail::device
