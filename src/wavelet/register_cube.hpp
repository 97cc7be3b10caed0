// The wavelet on a block of 32 x Height x 32 cells that a GPU team holds in its registers.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/wavelet/line.hpp>

namespace blockwise::detail {

/// Each thread holds 64 values, and lifts whole lines of them. With rows numbered z * Height + y:
///
/// - before the forward transform, thread t holds a strip: x = t % 32 of rows 64 * (t / 32) on;
/// - after it, a column: `values[2 * z + i]` is x = 2 * (t % 16) + i, y = t / 16.
///
/// `Ordered` puts coefficients at their positions in a full line, with zeros where a short line
/// has none. Otherwise each stays at the sample where lifting leaves it.
template <class T, int Height, bool Ordered> class RegisterCube {
public:
  static constexpr int edge = 32;
  static constexpr int team_size = edge * Height * edge / 64;
  using Team = DeviceTeam<team_size>;
  using Values = T[64];

  /// A quarter of the block. The padding spreads the rows over all banks.
  struct Storage {
    alignas(16) T rows[team_size / 2][edge + Packet<T>::size];
  };

  /// The storage must be free on entry, and is free on return.
  BLOCKWISE_DEVICE static void forward(Values& values, const int (&extent)[3], Storage& storage) {
    lift_lines<Direction::forward, Height, 1>(values, extent[1]);
    strips_to_rows(values, storage);
    lift_lines<Direction::forward, edge, 1>(values, extent[0]);
    rows_to_columns(values, storage);
    lift_lines<Direction::forward, edge, 2>(values, extent[2]);
  }

  /// The storage must be free on entry, and is free after the next barrier.
  BLOCKWISE_DEVICE static void inverse(Values& values, const int (&extent)[3], Storage& storage) {
    lift_lines<Direction::inverse, edge, 2>(values, extent[2]);
    columns_to_rows(values, storage);
    lift_lines<Direction::inverse, edge, 1>(values, extent[0]);
    rows_to_strips(values, storage);
    lift_lines<Direction::inverse, Height, 1>(values, extent[1]);
  }

private:
  using Wide = Packet<T>;
  using Pair = Packet<T, 2>;
  static constexpr int half = edge / 2;
  static constexpr int buffered_rows = team_size / 2;

  /// Lines of `Length` lie one after another (`Step` 1) or interleaved in pairs (`Step` 2).
  template <Direction Way, int Length, int Step>
  BLOCKWISE_DEVICE static void lift_lines(Values& values, int n) {
    if (n == Length) {
      lift_lines_of<Way, Length, Step>(values, Length);
    } else {
      lift_lines_of<Way, Length, Step>(values, n);
    }
  }

  template <Direction Way, int Length, int Step>
  BLOCKWISE_DEVICE static void lift_lines_of(Values& values, int n) {
    BLOCKWISE_UNROLL
    for (int which = 0; which < 64 / Length; ++which) {
      const int first = Step == 1 ? which * Length : which;
      T line[Length];
      BLOCKWISE_UNROLL
      for (int i = 0; i < Length; ++i) {
        line[i] = values[first + Step * (Ordered ? source_position<Way>(i, Length) : i)];
      }
      scalar::lift_line<Way>(line, n);
      BLOCKWISE_UNROLL
      for (int i = 0; i < Length; ++i) {
        const bool unused = Ordered && Way == Direction::forward && i >= n;
        values[first + Step * (Ordered ? target_position<Way>(i, Length) : i)] = unused ? T(0) : line[i];
      }
    }
  }

  BLOCKWISE_DEVICE static void read_row(const T* row, T* values) {
    BLOCKWISE_UNROLL
    for (int x = 0; x < edge; x += Wide::size) {
      const Wide packet = *reinterpret_cast<const Wide*>(row + x);
      BLOCKWISE_UNROLL
      for (int i = 0; i < Wide::size; ++i) {
        values[x + i] = packet.values[i];
      }
    }
  }

  /// Half the threads read their first row in round 0 and the others in round 1; the second rows
  /// follow likewise. The zeros tell the compiler where the registers' lives begin.
  BLOCKWISE_DEVICE static void read_row_if(bool reads, int round, const T* row, Values& values) {
    BLOCKWISE_UNROLL
    for (int x = 0; round % 2 == 0 && x < edge; ++x) {
      values[round / 2 * edge + x] = 0;
    }
    if (reads) {
      read_row(row, values + round / 2 * edge);
    }
  }

  BLOCKWISE_DEVICE static void write_row(const T* values, T* row) {
    BLOCKWISE_UNROLL
    for (int x = 0; x < edge; x += Wide::size) {
      Wide packet;
      BLOCKWISE_UNROLL
      for (int i = 0; i < Wide::size; ++i) {
        packet.values[i] = values[x + i];
      }
      *reinterpret_cast<Wide*>(row + x) = packet;
    }
  }

  BLOCKWISE_DEVICE static void assign(Values& values, const Values& other) {
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      values[i] = other[i];
    }
  }

  // Between strips and rows, 32 threads transpose their own two squares, 16 rows at a time. Then
  // thread t holds rows 64 * (t / 32) + t % 32 and that plus 32.
  BLOCKWISE_DEVICE static void strips_to_rows(Values& values, Storage& storage) {
    const int lane = Team::rank() % edge;
    auto* rows = storage.rows + Team::rank() / edge * half;
    Values result;
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      BLOCKWISE_UNROLL
      for (int row = 0; row < half; ++row) {
        rows[row][lane] = values[round * half + row];
      }
      Team::lane_barrier();
      read_row_if(lane / half == round % 2, round, rows[lane % half], result);
      Team::lane_barrier();
    }
    assign(values, result);
  }

  BLOCKWISE_DEVICE static void rows_to_strips(Values& values, Storage& storage) {
    const int lane = Team::rank() % edge;
    auto* rows = storage.rows + Team::rank() / edge * half;
    Values result;
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      if (lane / half == round % 2) {
        write_row(values + round / 2 * edge, rows[lane % half]);
      }
      Team::lane_barrier();
      BLOCKWISE_UNROLL
      for (int row = 0; row < half; ++row) {
        result[round * half + row] = rows[row][lane];
      }
      Team::lane_barrier();
    }
    assign(values, result);
  }

  /// Between rows and columns, each round passes one row of half the threads: eight planes.
  BLOCKWISE_DEVICE static constexpr int plane_in(int round, int buffered_plane) {
    const int thread = round % 2 * buffered_rows + buffered_plane * Height;
    return (thread / edge * 64 + round / 2 * edge + thread % edge) / Height;
  }

  BLOCKWISE_DEVICE static Pair& column_pair(Storage& storage, int buffered_plane) {
    T* row = storage.rows[buffered_plane * Height + Team::rank() / half];
    return reinterpret_cast<Pair*>(row)[Team::rank() % half];
  }

  BLOCKWISE_DEVICE static void rows_to_columns(Values& values, Storage& storage) {
    Values result;
    Team::barrier();
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      if (Team::rank() / buffered_rows == round % 2) {
        write_row(values + round / 2 * edge, storage.rows[Team::rank() % buffered_rows]);
      }
      Team::barrier();
      BLOCKWISE_UNROLL
      for (int plane = 0; plane < 8; ++plane) {
        const Pair pair = column_pair(storage, plane);
        result[2 * plane_in(round, plane)] = pair.values[0];
        result[2 * plane_in(round, plane) + 1] = pair.values[1];
      }
      Team::barrier();
    }
    assign(values, result);
  }

  BLOCKWISE_DEVICE static void columns_to_rows(Values& values, Storage& storage) {
    Values result;
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      BLOCKWISE_UNROLL
      for (int plane = 0; plane < 8; ++plane) {
        const int z = plane_in(round, plane);
        column_pair(storage, plane) = Pair{{values[2 * z], values[2 * z + 1]}};
      }
      Team::barrier();
      read_row_if(Team::rank() / buffered_rows == round % 2, round, storage.rows[Team::rank() % buffered_rows], result);
      Team::barrier();
    }
    assign(values, result);
  }
};

} // namespace blockwise::detail
