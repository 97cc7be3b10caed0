// The GPU kernel for 32-cubes, which are too large for team storage.
#pragma once

#include "wavelet/pass.hpp"
#include "wavelet/register_cube.hpp"

namespace blockwise::detail {

template <Direction Way, class T> struct CubeKernel {
  using Cube = RegisterCube<T, 32, false>;
  using Team = typename Cube::Team;
  static constexpr int team_size = Cube::team_size;
  static constexpr int resident_teams = 1;

  T* data;
  Pass pass;
  Tiling tiling;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    const TilePlace place = place_of(pass, tiling, uint32_t(index));
    T values[64];
    move<true>(place, values);
    Cube::template transform<Way>(values, place.extent, team_storage<typename Cube::Storage>());
    move<false>(place, values);
  }

private:
  template <bool Loads> BLOCKWISE_DEVICE void move(const TilePlace& place, T (&values)[64]) const {
    if (place.extent[0] + place.extent[1] + place.extent[2] == 3 * 32) {
      move_within<Loads>(data + place.offset, 32, 32, 32, values);
    } else {
      move_within<Loads>(data + place.offset, place.extent[0], place.extent[1], place.extent[2], values);
    }
  }

  template <bool Loads> BLOCKWISE_DEVICE static void move_one(bool inside, T* cell, T& value) {
    if constexpr (Loads) {
      value = inside ? *cell : T(0);
    } else if (inside) {
      *cell = value;
    }
  }

  /// Samples move as strips, and coefficients as columns.
  template <bool Loads>
  BLOCKWISE_DEVICE void move_within(T* block, int nx, int ny, int nz, T (&values)[64]) const {
    const int rank = Team::rank();
    const bool whole = nx + ny + nz == 3 * 32;
    if constexpr (Loads == (Way == Direction::forward)) {
      const int x = rank % 32;
      BLOCKWISE_UNROLL
      for (int plane = 0; plane < 2; ++plane) {
        const int z = rank / 32 * 2 + plane;
        T* line = block + x * pass.stride[0] + z * pass.stride[2];
        BLOCKWISE_UNROLL
        for (int y = 0; y < 32; ++y) {
          move_one<Loads>(whole || (x < nx && y < ny && z < nz), displaced(line, y, int(pass.stride[1])), values[plane * 32 + y]);
        }
      }
    } else {
      const int y = rank / 16;
      const int x = rank % 16 * 2;
      T* row = block + coefficient_position(y, ny) * pass.stride[1];
      T* even = row + coefficient_position(x, nx) * pass.stride[0];
      T* odd = row + coefficient_position(x + 1, nx) * pass.stride[0];
      BLOCKWISE_UNROLL
      for (int z = 0; z < 32; ++z) {
        const int position = coefficient_position(z, nz);
        move_one<Loads>(whole || (x < nx && y < ny && z < nz), displaced(even, position, int(pass.stride[2])), values[z]);
        move_one<Loads>(whole || (x + 1 < nx && y < ny && z < nz), displaced(odd, position, int(pass.stride[2])), values[32 + z]);
      }
    }
  }
};

} // namespace blockwise::detail
