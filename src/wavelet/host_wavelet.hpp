// The CPU wavelet kernels. They need no Kokkos.
#pragma once

#include "wavelet/pass.hpp"

namespace blockwise::detail::host {

inline constexpr int wavelet_tile_cells = 32 * 32 * 32;

/// One block, or as many small ones as make a tile worth a call.
Tiling wavelet_tiling(const Pass& pass);

/// Transforms the tiles from `first` up to `last`.
template <class T>
void transform_tiles(Direction way, T* data, const Pass& pass, const Tiling& tiling, uint32_t first,
                     uint32_t last);

} // namespace blockwise::detail::host
