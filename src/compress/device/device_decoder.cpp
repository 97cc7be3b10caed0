// Compiled once for each BLOCKWISE_REAL.
#include "compress/box_decoder.hpp"
#include "compress/device/device_codec.hpp"
#include "compress/device/device_tile.hpp"

namespace blockwise::detail::device {

namespace {

template <class T, class Shape> struct DecodeKernel {
  static constexpr int team_size = Shape::parts;
  static constexpr int resident_teams = teams_per_multiprocessor<T, Shape>;
  DecodeJob<T> job;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int worker) const {
    decode_box<DeviceTile<T, Shape>>(team, job, worker);
  }
};

} // namespace

template <class T> void decode(const DeviceSpace& exec, const DecodeJob<T>& job) {
  with_shape<T>(job.box, [&](auto shape) {
    launch_teams("blockwise::compress::decode", exec, job.workers.count,
                 DecodeKernel<T, decltype(shape)>{job});
  });
}

template void decode(const DeviceSpace&, const DecodeJob<BLOCKWISE_REAL>&);

} // namespace blockwise::detail::device
