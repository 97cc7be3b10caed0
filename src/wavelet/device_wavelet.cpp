// Chooses and launches the GPU wavelet kernels. Compiled once for each BLOCKWISE_REAL.
#include "wavelet/device_wavelet.hpp"

#include "wavelet/cube_kernel.hpp"
#include "wavelet/sheet_kernel.hpp"
#include "wavelet/square_kernel.hpp"
#include "wavelet/tile_kernel.hpp"
#include "wavelet/wide_cube_kernel.hpp"
#include "wavelet/wide_square_kernel.hpp"

namespace blockwise::detail::device {
namespace {

bool is_thin_along(int axis, const Pass& pass) {
  return pass.edge[axis] > 1 && pass.extent[axis] < shortest_block_edge;
}

/// A tile then holds more blocks of a thin field, and their short lines take short code.
Pass with_thin_edges(Pass pass) {
  for (int axis = 0; axis < 3 && pass.longest_edge() <= longest_thin_block; ++axis) {
    if (is_thin_along(axis, pass) && pass.extent[axis] <= thin_edge) {
      pass.edge[axis] = thin_edge;
    }
  }
  return pass;
}

template <class Kernel, class T>
void launch_tiles(const DeviceSpace& exec, T* data, const Pass& pass) {
  const Tiling tiling = choose_tiling(pass, 32, Kernel::cells);
  launch_teams("blockwise::wavelet::tiles", exec, int(tiling.total()), Kernel{data, pass, tiling});
}

template <Direction Way, class T, int Capacity = shortest_block_edge>
void launch_fitting(const DeviceSpace& exec, T* data, const Pass& pass) {
  using Kernel = TileKernel<Way, T, Capacity>;
  if constexpr (Capacity < longest_line) {
    if (pass.longest_edge() > Capacity ||
        pass.edge[0] * pass.edge[1] * pass.edge[2] > Kernel::cells) {
      return launch_fitting<Way, T, 2 * Capacity>(exec, data, pass);
    }
  }
  if constexpr (Capacity <= longest_thin_block) {
    if (is_thin_along(0, pass) || is_thin_along(1, pass) || is_thin_along(2, pass)) {
      return launch_tiles<TileKernel<Way, T, Capacity, true>>(exec, data, pass);
    }
  }
  launch_tiles<Kernel>(exec, data, pass);
}

template <Direction Way, class T>
void launch_any(const DeviceSpace& exec, T* data, const Pass& pass) {
  if (pass.is_square(128)) {
    const Tiling tiling = choose_tiling(pass, 128, 128 * 128);
    return launch_teams("blockwise::wavelet::sheets", exec, int(tiling.total()),
                        SheetKernel<Way, T>{data, pass, tiling});
  }
  for (const Pass& step : split_to_fit(pass, largest_device_tile<T>)) {
    launch_fitting<Way>(exec, data, step);
  }
}

/// The same, with a faster kernel for whole squares. It needs many of them to repay the launches
/// for the cut ones, or to fill the GPU with the widest.
template <Direction Way, class T, int Edge = 64>
void launch_step(const DeviceSpace& exec, T* data, const Pass& pass) {
  constexpr bool wide = Edge > largest_held_square<T>;
  if constexpr (wide && !(Edge == longest_line && std::is_same_v<T, float>)) {
    launch_any<Way>(exec, data, pass);
  } else {
    constexpr int64_t many_cells = 1 << 24;
    const Pass whole = whole_squares(pass);
    const Passes strips = cut_squares(pass);
    if (!pass.is_square(Edge) ||
        (whole.extent[0] * whole.extent[1] * whole.extent[2] < many_cells &&
         (wide || strips.begin() != strips.end()))) {
      return launch_step<Way, T, 2 * Edge>(exec, data, pass);
    }
    using Kernel = std::conditional_t<wide, WideSquareKernel<Way, T>, SquareKernel<Way, T, Edge>>;
    const Tiling tiling = choose_tiling(whole, Edge, Edge * Edge);
    launch_teams("blockwise::wavelet::squares", exec, int(tiling.total()),
                 Kernel{data, whole, tiling});
    for (const Pass& strip : strips) {
      launch_any<Way>(exec, data, strip);
    }
  }
}

template <Direction Way, class T>
void launch_cubes(const DeviceSpace& exec, T* data, const Pass& pass) {
  const Tiling tiling = choose_tiling(pass, 32, 32 * 32 * 32);
  const char* label = "blockwise::wavelet::cubes";
  if constexpr (std::is_same_v<T, double>) {
    launch_teams(label, exec, int(tiling.total()), WideCubeKernel<Way, T>{data, pass, tiling});
  } else {
    const CubeKernel<Way, T> kernel{data, pass, tiling, multiprocessor_count(exec)};
    launch_teams(label, exec, kernel.teams(), kernel);
  }
}

template <Direction Way, class T> void launch(const DeviceSpace& exec, T* data, const Pass& pass) {
  if (pass.is_cube(32) && is_short_step(pass.stride[2])) {
    return launch_cubes<Way>(exec, data, pass);
  }
  const int edge = pass.edge[0];
  const bool in_large_squares =
      edge >= 128 && pass.edge[1] == edge && is_short_step(pass.stride[1]);
  for (const Pass& step : split_to_fit(with_thin_edges(pass),
                                       in_large_squares ? edge * edge : largest_device_tile<T>)) {
    launch_step<Way>(exec, data, step);
  }
}

} // namespace

template <class T>
void transform(const DeviceSpace& exec, Direction way, T* data, const Pass& pass) {
  if (way == Direction::forward) {
    launch<Direction::forward>(exec, data, pass);
  } else {
    launch<Direction::inverse>(exec, data, pass);
  }
}

template void transform(const DeviceSpace&, Direction, BLOCKWISE_REAL*, const Pass&);

} // namespace blockwise::detail::device
