// The GPU kernel for 32-cubes, which are too large for team storage.
#pragma once

#include "backend/device_hints.hpp"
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

/// One for both directions, or hipcc would give each kernel the other's too.
struct FetchSinks {
  uint32_t of_thread[RegisterCube<float, 32>::team_size];
};

/// A block fills a multiprocessor, so no other team's loads hide its arithmetic. A team therefore
/// takes two blocks, and fetches half of the second while it transforms the first. Teams that stay
/// longer drift apart, and then neighbouring blocks no longer meet in the cache over the sectors
/// that they share.
template <Direction Way, class T> struct CubeKernel {
  using Cube = RegisterCube<T, 32>;
  using Route = WaveletRoute<Way>;
  using Team = typename Cube::Team;
  static constexpr int team_size = Cube::team_size;
  static constexpr int resident_teams = 1;

  T* data;
  Pass pass;
  Tiling tiling;
  int abreast; ///< teams that run at one time

  [[nodiscard]] int teams() const {
    const auto tiles = int(tiling.total());
    return tiles / (turns * abreast) * abreast + min(tiles % (turns * abreast), abreast);
  }

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    const uint32_t first = uint32_t(index / abreast * abreast) * turns + index % abreast;
    const uint32_t end = min(first + turns * abreast, uint32_t(tiling.total()));
    for (uint32_t tile = first; tile < end; tile += abreast) {
      const TilePlace place = place_of(pass, tiling, tile);
      const auto& [nx, ny, nz] = place.extent;
      const bool whole = nx + ny + nz == 3 * 32;
      T* block = data + place.offset;
      T values[64];
      whole ? load<true>(block, 32, 32, 32, values) : load<false>(block, nx, ny, nz, values);
      Team::barrier();
      if (tile + abreast < end && pass.stride[0] == 1) {
        fetch(place_of(pass, tiling, tile + abreast));
      }
      Cube::template transform<Route>(values, place.extent, team_storage<typename Cube::Storage>());
      whole ? store<true>(block, 32, 32, 32, values) : store<false>(block, nx, ny, nz, values);
    }
    finish_fetches();
  }

private:
  static constexpr int turns = 2;
  static constexpr int planes_fetched = 16;

  BLOCKWISE_DEVICE void fetch(const TilePlace& place) const {
    constexpr int per_row = 32 * sizeof(T) / sector_bytes;
    const int rank = Team::rank();
    const int x = rank % per_row * (32 / per_row);
    const int y = rank / per_row % 32;
    const int planes = x < place.extent[0] && y < place.extent[1] ? place.extent[2] : 0;
    BLOCKWISE_NO_UNROLL
    for (int z = rank / (32 * per_row); z < min(planes, +planes_fetched);
         z += team_size / (32 * per_row)) {
      fetch_to_nearest(data + place.offset + x + y * pass.stride[1] + z * pass.stride[2],
                       team_storage<FetchSinks>().of_thread + rank);
    }
  }

  template <bool Whole>
  BLOCKWISE_DEVICE void load(const T* block, int nx, int ny, int nz, T (&values)[64]) const {
    const int rank = Team::rank();
    const int x = rank % 32;
    BLOCKWISE_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      const int z = rank / 32 * 2 + plane;
      const T* line = block + source_position<Way>(x, nx) * pass.stride[0] +
                      source_position<Way>(z, nz) * pass.stride[2];
      const int rows = Whole || (x < nx && z < nz) ? ny : 0;
      BLOCKWISE_UNROLL
      for (int y = 0; y < 32; ++y) {
        const T* cell = displaced(line, source_position<Way>(y, ny), int(pass.stride[1]));
        values[plane * 32 + y] = y < rows ? *cell : T(0);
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
      lines[i] = block + target_position<Way>(x, nx) * pass.stride[0] +
                 target_position<Way>(y, ny) * pass.stride[1];
      planes[i] = Whole || (x < nx && y < ny) ? nz : 0;
    }
    BLOCKWISE_UNROLL
    for (int z = 0; z < 32; ++z) {
      BLOCKWISE_UNROLL
      for (int i = 0; i < 2; ++i) {
        T* cell = displaced(lines[i], target_position<Way>(z, nz), int(pass.stride[2]));
        if (z < planes[i]) {
          store_past_nearest(cell, values[32 * i + Route::target(z, 32)]);
        }
      }
    }
  }
};

} // namespace blockwise::detail
