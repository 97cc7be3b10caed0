// The GPU kernel for whole 256-squares, which are too large even for a team's registers.
#pragma once

#include "wavelet/pass.hpp"
#include "wavelet/split_line.hpp"

namespace blockwise::detail {

/// Room for each 32 threads to transpose 32 values each. The padding spreads a column over the
/// banks.
template <class T> struct WideSquareStorage {
  T values[8][32][33];
};

/// Two threads share each line. The team transforms the columns in place, and then the rows. With
/// one team on each multiprocessor, a square mostly stays in the last-level cache in between.
template <Direction Way, class T> struct WideSquareKernel {
  static constexpr int team_size = 256;
  static constexpr int resident_teams = 1;
  using Team = DeviceTeam<team_size>;

  T* data;
  Pass pass;
  Tiling tiling;

  BLOCKWISE_DEVICE void operator()(Team& /*team*/, int index) const {
    T* const square = data + place_of(pass, tiling, uint32_t(index)).offset;
    BLOCKWISE_NO_UNROLL
    for (int x = Team::rank() / 2; x < edge; x += team_size / 2) {
      T* const column = square + x * pass.stride[0];
      const int step = opaque(int(pass.stride[1]));
      const auto at = [&](int y) -> T& { return *displaced(column, y, step); };
      own_half().template transform<Way, T>(at, at, edge);
    }
    Team::barrier();
    BLOCKWISE_NO_UNROLL
    for (int y = Team::rank() / 32 * 16; y < edge; y += team_size / 2) {
      transform_rows(square + y * pass.stride[1]);
    }
  }

private:
  static constexpr int edge = longest_line;
  static constexpr int half = edge / 2;

  BLOCKWISE_DEVICE static LinePart<2, half> own_half() { return {Team::rank() % 2}; }

  /// 32 threads take 16 rows.
  BLOCKWISE_DEVICE void transform_rows(T* rows) const {
    constexpr bool forward = Way == Direction::forward;
    T values[half];
    walk(rows, !forward, [&](int i, const T* cell) { values[i] = *cell; });
    transpose(values);
    T line[half];
    BLOCKWISE_UNROLL
    for (int i = 0; i < half; ++i) {
      line[i] = values[source_position<Way>(i, half)];
    }
    scalar::lift_line<Way>(line, edge, own_half());
    BLOCKWISE_UNROLL
    for (int i = 0; i < half; ++i) {
      values[target_position<Way>(i, half)] = line[i];
    }
    transpose(values);
    walk(rows, forward, [&](int i, T* cell) { store_once(cell, values[i]); });
  }

  /// Where a row keeps the coefficient that is at `position` among those of one of its halves.
  BLOCKWISE_DEVICE static int position_in_row(int position, int part) {
    return position == 0 ? part : position + ((1 + part) << (bit_width(position) - 1));
  }

  /// Visits, for each of 32 half rows in turn, the thread's one in every 32 cells.
  template <class Visit>
  BLOCKWISE_DEVICE void walk(T* rows, bool of_coefficients, const Visit& visit) const {
    const int lane = Team::rank() % 32;
    const int step = opaque(int(pass.stride[1]));
    BLOCKWISE_UNROLL
    for (int i = 0; i < half; ++i) {
      const int position = i / 32 * 32 + lane;
      const int x = of_coefficients ? position_in_row(position, i % 2) : i % 2 * half + position;
      visit(i, displaced(rows + x * pass.stride[0], i % 32 / 2, step));
    }
  }

  BLOCKWISE_DEVICE static void transpose(T (&values)[half]) {
    auto& square = team_storage<WideSquareStorage<T>>().values[Team::rank() / 32];
    const int lane = Team::rank() % 32;
    BLOCKWISE_UNROLL
    for (int first = 0; first < half; first += 32) {
      Team::lane_barrier();
      BLOCKWISE_UNROLL
      for (int i = 0; i < 32; ++i) {
        square[i][lane] = values[first + i];
      }
      Team::lane_barrier();
      BLOCKWISE_UNROLL
      for (int i = 0; i < 32; ++i) {
        values[first + i] = square[lane][i];
      }
    }
  }
};

} // namespace blockwise::detail
