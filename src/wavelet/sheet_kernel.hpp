// The GPU kernel for 128-squares, which are too large for team storage.
#pragma once

#include "wavelet/pass.hpp"
#include "wavelet/register_sheet.hpp"

namespace blockwise::detail {

/// One for both directions, or hipcc would give each kernel the other's too.
template <class T> struct SheetRoom {
  SheetStorage<T> transform;
};

/// Loads columns and stores strips, in either direction. The sheet's z is the pass's y.
template <Direction Way, class T> struct SheetKernel {
  using Room = SheetRoom<T>;
  using Sheet = RegisterSheet<T, Room>;
  using Team = typename Sheet::Team;
  static constexpr int team_size = Sheet::team_size;
  static constexpr int resident_teams = 8 / int(sizeof(T));

  T* data;
  Pass pass;
  Tiling tiling;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    const TilePlace place = place_of(pass, tiling, uint32_t(index));
    T values[64];
    BLOCKWISE_UNROLL
    for (int i = 0; i < 2; ++i) {
      walk<32>(place, Team::rank() % 64 * 2 + i, Team::rank() / 64 * 32,
               [&](int row, const T* cell, bool exists) {
                 values[32 * i + row] = exists ? *cell : T(0);
               });
    }
    auto& storage = team_storage<Room>().transform;
    Sheet::template along_z<Way>(values, place.extent[1], storage);
    Sheet::template along_x<Way, false>(values, place.extent[0], storage);
    walk<64>(place, Team::rank() % 128, Team::rank() / 128 * 64,
             [&](int row, T* cell, bool exists) {
               if (exists) {
                 store_once(cell, values[row]);
               }
             });
  }

private:
  template <int Rows, class Visit>
  BLOCKWISE_DEVICE void walk(const TilePlace& place, int x, int y, Visit visit) const {
    T* line = data + place.offset + x * pass.stride[0] + y * pass.stride[1];
    const int rows = x < place.extent[0] ? place.extent[1] - y : 0;
    BLOCKWISE_UNROLL
    for (int row = 0; row < Rows; ++row) {
      visit(row, displaced(line, row, int(pass.stride[1])), row < rows);
    }
  }
};

} // namespace blockwise::detail
