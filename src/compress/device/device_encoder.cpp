// Compiled once for each BLOCKWISE_REAL.
#include "compress/box_encoder.hpp"
#include "compress/device/device_codec.hpp"
#include "compress/device/device_tile.hpp"

namespace blockwise::detail::device {

namespace {

/// Lattice mode has its own kernel: its code slows the other modes by 9% on rough fields, even
/// where it does not run.
template <class T, class Shape, bool WithLattice> struct EncodeKernel {
  static constexpr int team_size = Shape::parts;
  static constexpr int resident_teams = teams_per_multiprocessor<T, Shape>;
  EncodeJob<T> job;

  BLOCKWISE_DEVICE void operator()(DeviceTeam<team_size>& team, int worker) const {
    BoxEncoder<DeviceTile<T, Shape>, WithLattice>(team, job, worker).run();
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
    const auto launch = [&](const auto& kernel) {
      launch_teams("blockwise::compress::encode", exec, job.workers.count, kernel);
    };
    using Shape = decltype(shape);
    job.request.mode == Mode::lattice ? launch(EncodeKernel<T, Shape, true>{job})
                                      : launch(EncodeKernel<T, Shape, false>{job});
  });
  launch_teams("blockwise::compress::finish", exec, 1, FinishKernel<T>{job});
}

template void encode(const DeviceSpace&, const EncodeJob<BLOCKWISE_REAL>&);

} // namespace blockwise::detail::device
