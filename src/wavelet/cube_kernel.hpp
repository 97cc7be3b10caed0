// The GPU kernel for 32-cubes, which are too large for team storage.
#pragma once

#include "wavelet/pass.hpp"
#include "wavelet/register_cube.hpp"

namespace blockwise::detail {

/// Loads strips and stores columns, in either direction. The results are left so that the 16
/// threads of a row write 16 neighbouring values at a time.
template <Direction Way> struct WaveletRoute {
  static constexpr Direction way = Way;
  static constexpr bool to_columns = true;
  static constexpr bool packs_short_lines = false;
  BLOCKWISE_DEVICE static int source(int sample, int /*length*/) { return sample; }
  BLOCKWISE_DEVICE static int target(int sample, int /*length*/) {
    return Way == Direction::forward ? sample : sample % 16 * 2 + sample / 16;
  }
  BLOCKWISE_DEVICE static int sample_at(int target) {
    return Way == Direction::forward ? target : target % 2 * 16 + target / 2;
  }
};

/// `Batch` says that the blocks are contiguous, so that every offset is a constant.
template <Direction Way, class T, bool Batch> struct CubeKernel {
  using Cube = RegisterCube<T, 32>;
  using Route = WaveletRoute<Way>;
  using Team = typename Cube::Team;
  static constexpr int team_size = Cube::team_size;
  static constexpr int resident_teams = 1;

  T* data;
  Pass pass;
  Tiling tiling;
  int tiles;
  int teams;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    for (int tile = index; tile < tiles; tile += teams) {
      const TilePlace place = place_of(pass, tiling, uint32_t(tile));
      const auto& [nx, ny, nz] = place.extent;
      const bool whole = nx + ny + nz == 3 * 32;
      T* block = data + place.offset;
      T values[64];
      whole ? load<true>(block, 32, 32, 32, values) : load<false>(block, nx, ny, nz, values);
      if (tile != index) {
        Team::barrier();
      }
      Cube::template transform<Route>(values, place.extent, team_storage<typename Cube::Storage>());
      whole ? store<true>(block, 32, 32, 32, values) : store<false>(block, nx, ny, nz, values);
      if constexpr (!Batch) {
        break;
      }
    }
  }

private:
  template <int Axis> [[nodiscard]] BLOCKWISE_DEVICE int64_t stride() const {
    return Batch ? 1 << (5 * Axis) : pass.stride[Axis];
  }

  template <int Axis, class U> BLOCKWISE_DEVICE U* along(U* line, int index) const {
    return Batch ? line + index * stride<Axis>() : displaced(line, index, int(pass.stride[Axis]));
  }
  template <bool Whole>
  BLOCKWISE_DEVICE void load(const T* block, int nx, int ny, int nz, T (&values)[64]) const {
    const int rank = Team::rank();
    const int x = rank % 32;
    BLOCKWISE_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      const int z = rank / 32 * 2 + plane;
      const T* line = block + source_position<Way>(x, nx) * stride<0>() +
                      source_position<Way>(z, nz) * stride<2>();
      const int rows = Whole || (x < nx && z < nz) ? ny : 0;
      BLOCKWISE_UNROLL
      for (int y = 0; y < 32; ++y) {
        const T* cell = along<1>(line, source_position<Way>(y, ny));
        values[plane * 32 + y] = y < rows ? load_once(cell) : T(0);
      }
    }
  }

  template <bool Whole>
  BLOCKWISE_DEVICE void store(T* block, int nx, int ny, int nz, const T (&values)[64]) const {
    const int rank = Team::rank();
    const int y = Route::sample_at(rank / 16);
    T* lines[2];
    int planes[2];
    BLOCKWISE_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int x = Route::sample_at(rank % 16 * 2 + i);
      lines[i] = block + target_position<Way>(x, nx) * stride<0>() +
                 target_position<Way>(y, ny) * stride<1>();
      planes[i] = Whole || (x < nx && y < ny) ? nz : 0;
    }
    BLOCKWISE_UNROLL
    for (int z = 0; z < 32; ++z) {
      BLOCKWISE_UNROLL
      for (int i = 0; i < 2; ++i) {
        T* cell = along<2>(lines[i], target_position<Way>(z, nz));
        if (z < planes[i]) {
          store_once(cell, values[32 * i + Route::target(z, 32)]);
        }
      }
    }
  }
};

} // namespace blockwise::detail
