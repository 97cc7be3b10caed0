#include <blockwise/detail/wavelet/transform.hpp>

#include "wavelet/host_wavelet.hpp"
#include <blockwise/detail/backend/host_launch.hpp>

#include <blockwise/detail/backend/spaces.hpp>

#if defined(BLOCKWISE_ENABLE_DEVICE)
#include "wavelet/device_wavelet.hpp"
#endif

namespace blockwise::detail {
namespace {

template <class Exec, class T>
void run(const Exec& exec, Direction way, T* data, const Pass& pass) {
  if constexpr (runs_on_host<Exec>) {
    for (const Pass& fitting : split_to_fit(pass, host::wavelet_tile_cells)) {
      const Pass step = turned_if_thin(fitting);
      const Tiling tiling = host::wavelet_tiling(step);
      const int64_t tiles = tiling.total();
      const int workers = int(min<int64_t>(tiles, exec.concurrency()));
      launch_workers("blockwise::wavelet::tiles", exec, workers, [&](int worker) {
        host::transform_tiles(way, data, step, tiling, uint32_t(tiles * worker / workers),
                              uint32_t(tiles * (worker + 1) / workers));
      });
    }
  } else {
#if defined(BLOCKWISE_ENABLE_DEVICE)
    device::transform(exec, way, data, pass);
#endif
  }
}

template <class Exec, class T>
void run(const Exec& exec, Direction way, T* data, const Passes& passes) {
  const ProfilingRegion region(way == Direction::forward ? "blockwise::wavelet::forward"
                                                         : "blockwise::wavelet::inverse");
  for (const Pass& pass : passes) {
    run(exec, way, data, pass);
  }
}

template <class T> FieldRef<void> untyped(const FieldRef<T>& field) {
  return {field.data, field.rank, field.extents, field.strides};
}

} // namespace

template <class Exec, class T>
void Wavelet<Exec, T>::of_field(const Exec& exec, Direction way, const FieldRef<T>& field,
                                const BlockShape& shape) {
  const char* function = way == Direction::forward ? "forward_wavelet" : "inverse_wavelet";
  run(exec, way, field.data, field_passes(function, untyped(field), shape));
}

template <class Exec, class T>
void Wavelet<Exec, T>::of_batch(const Exec& exec, Direction way, const FieldRef<T>& batch,
                                const BlockShape& shape) {
  const char* function =
      way == Direction::forward ? "forward_wavelet_batch" : "inverse_wavelet_batch";
  run(exec, way, batch.data, batch_passes(function, untyped(batch), shape));
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template struct Wavelet<Space, float>;                                                           \
  template struct Wavelet<Space, double>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
