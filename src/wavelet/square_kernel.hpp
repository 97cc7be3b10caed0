// The GPU kernel for whole squares of 64 or 128, of which a thread can hold a whole line.
#pragma once

#include "wavelet/pass.hpp"

#include <blockwise/detail/backend/device_team.hpp>

namespace blockwise::detail {

template <class T> inline constexpr int largest_held_square = 512 / int(sizeof(T));

/// Room for a 64-square for each 64 threads. The padding keeps a column out of one bank.
template <class T, int Edge> struct SquareStorage {
  T values[Edge / 64][64][65];
};

template <Direction Way, class T, int Edge> struct SquareKernel {
  static constexpr int team_size = Edge;
  static constexpr int resident_teams = 65536 / (Edge * (Edge * int(sizeof(T)) / 4 + 38));
  using Team = DeviceTeam<team_size>;

  T* data;
  Pass pass;
  Tiling tiling;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    T* const column =
        data + place_of(pass, tiling, uint32_t(index)).offset + Team::rank() * pass.stride[0];
    T values[Edge];
    walk(column, [&](int y, const T* cell) { values[y] = *cell; });
    BLOCKWISE_NO_UNROLL
    for (int axis = 0; axis < 2; ++axis) {
      scalar::transform_line<Way, Edge>(values, 1, values, 1, Edge);
      transpose(values);
    }
    walk(column, [&](int y, T* cell) { *cell = values[y]; });
  }

private:
  template <class Visit> BLOCKWISE_DEVICE void walk(T* cell, const Visit& visit) const {
    BLOCKWISE_UNROLL
    for (int y = 0; y < Edge; ++y, cell = advanced(cell, pass.stride[1])) {
      visit(y, cell);
    }
  }

  /// Of a 128-square, the quarters on the diagonal go first, and then the other two trade places.
  BLOCKWISE_DEVICE static void transpose(T (&values)[Edge]) {
    auto& squares = team_storage<SquareStorage<T, Edge>>().values;
    const int own = Team::rank() / 64;
    const int lane = Team::rank() % 64;
    BLOCKWISE_NO_UNROLL
    for (int round = 0; round < Edge / 64; ++round) {
      const auto in_quarter = [&](const auto& move) {
        Team::barrier();
        BLOCKWISE_UNROLL
        for (int other = 0; other < Edge / 64; ++other) { // registers need constant indices
          if (other == (own ^ round)) {
            BLOCKWISE_UNROLL
            for (int i = 0; i < 64; ++i) {
              move(other, i, values[64 * other + i]);
            }
          }
        }
      };
      in_quarter([&](int /*other*/, int i, T value) { squares[own][i][lane] = value; });
      in_quarter([&](int other, int i, T& value) { value = squares[other][lane][i]; });
    }
  }
};

} // namespace blockwise::detail
