// The GPU kernel for 32-cubes of doubles, which are too large even for a team's registers.
#pragma once

#include "wavelet/cube_kernel.hpp"

namespace blockwise::detail {

/// Transforms 16 planes at a time, and then the lines along z, in place. With one team on each
/// multiprocessor, a block mostly stays in the last-level cache in between.
template <Direction Way, class T> struct WideCubeKernel {
  using Cube = RegisterCube<T, 16>;
  using Route = WaveletRoute<Way>;
  using Team = typename Cube::Team;
  static constexpr int team_size = Cube::team_size;
  static constexpr int resident_teams = 1;

  T* data;
  Pass pass;
  Tiling tiling;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    const TilePlace place = place_of(pass, tiling, uint32_t(index));
    const auto& [nx, ny, nz] = place.extent;
    T* block = data + place.offset;
    BLOCKWISE_NO_UNROLL
    for (int part = 0; part < 4; ++part) {
      // Each thread has two lines: along y in the first two parts, and along z in the others.
      const bool planar = part < 2;
      const int rank = Team::rank();
      const int x = rank % 32;
      const int first = part % 2 * 16 + rank / 32 * 2;
      const int n = planar ? ny : nz;
      const int step = int(pass.stride[planar ? 1 : 2]);
      const int64_t across = pass.stride[planar ? 2 : 1];
      const int lines = x < nx ? (planar ? nz : ny) - first : 0;
      if (part == 2) {
        Team::barrier();
      }
      T values[64];
      const T* source =
          block + (planar ? source_position<Way>(x, nx) : x) * pass.stride[0] + first * across;
      BLOCKWISE_UNROLL
      for (int i = 0; i < 64; ++i) {
        const T* cell = displaced(source + i / 32 * across, source_position<Way>(i % 32, n), step);
        values[i] = i / 32 < lines && i % 32 < n ? *cell : T(0);
      }
      Cube::template transform_squares<Route>(values, n, planar ? nx : 0,
                                              team_storage<typename Cube::Storage>());
      const int sample = planar ? Route::sample_at(x) : x;
      const int stored = sample < nx ? (planar ? nz : ny) - first : 0;
      T* target =
          block + (planar ? target_position<Way>(sample, nx) : x) * pass.stride[0] + first * across;
      BLOCKWISE_UNROLL
      for (int i = 0; i < 64; ++i) {
        T* cell = displaced(target + i / 32 * across, target_position<Way>(i % 32, n), step);
        if (i / 32 < stored && i % 32 < n) {
          *cell = values[i / 32 * 32 + Route::target(i % 32, 32)];
        }
      }
    }
  }
};

} // namespace blockwise::detail
