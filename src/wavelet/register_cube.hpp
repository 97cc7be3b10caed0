// The wavelet on a block of 32 x Height x 32 cells that a GPU team holds in its registers.
#pragma once

#include <blockwise/detail/backend/device_team.hpp>
#include <blockwise/detail/wavelet/line.hpp>

namespace blockwise::detail {

/// Each thread holds 64 values, and lifts whole lines of them. With rows numbered z * Height + y,
/// thread t holds either
///
/// - a strip: x = t % 32 of the rows from 64 * (t / 32) on; or
/// - a column: `values[32 * i + z]` is x = 2 * (t % 16) + i, y = t / 16.
///
/// A Route says which `way` to lift, whether that goes `to_columns` or back to strips, and at which
/// index along each axis a sample is found (`source`) and left (`target`). If it
/// `packs_short_lines`, their coefficients lie at their own positions instead, with zeros after.
template <class T, int Height> class RegisterCube {
public:
  static constexpr int edge = 32;
  static constexpr int team_size = edge * Height * edge / 64;
  using Team = DeviceTeam<team_size>;
  using Values = T[64];

  using Wide = Packet<T>;
  static constexpr int half = edge / 2;
  static constexpr int packets = half / Wide::size; ///< in half a row

  union Storage {
    Wide lines[team_size / 2][2 * packets + 1]; ///< the padding spreads them over all banks
    Wide half_rows[team_size][packets];
  };

  /// The storage must be free on entry, and is free after the next barrier.
  ///
  /// The axes share one copy of the lifting. Unrolled, the encoder would outgrow the instruction
  /// cache, and run at half the speed.
  ///
  /// A thread that holds only zeros may say so, and skip its first lines.
  template <class Route>
  BLOCKWISE_DEVICE static void transform(Values& values, const int (&extent)[3], Storage& storage,
                                         bool only_zeros = false) {
    constexpr bool forward = Route::to_columns;
    BLOCKWISE_NO_UNROLL
    for (int turn = 0;; ++turn) {
      const bool along_y = turn == (forward ? 0 : 2);
      const int n = along_y ? extent[1] : turn == 1 ? extent[0] : extent[2];
      if (Height != edge && along_y) {
        lift_lines<Route, Height>(values, n);
      } else if (turn > 0 || !only_zeros) {
        lift_lines<Route, edge>(values, n);
      }
      if (turn == 2) {
        break;
      }
      if (turn == (forward ? 1 : 0)) {
        exchange_rows_and_columns<forward>(values, storage);
      } else {
        if constexpr (!forward) {
          Team::barrier();
        }
        transpose_squares(values, storage);
      }
    }
  }

  /// Lifts each thread's two lines of `n`. Then, unless `nx` is 0, lifts across each 32 threads.
  template <class Route>
  BLOCKWISE_DEVICE static void transform_squares(Values& values, int n, int nx, Storage& storage) {
    BLOCKWISE_NO_UNROLL
    for (int turn = 0; turn < 2; ++turn) {
      lift_lines<Route, edge>(values, turn == 0 ? n : nx);
      if (nx == 0) {
        break;
      }
      transpose_squares(values, storage);
    }
  }

private:
  template <class Route, int Length>
  BLOCKWISE_DEVICE static void lift_lines(Values& values, int n) {
    if (n == Length) {
      BLOCKWISE_UNROLL
      for (int first = 0; first < 64; first += Length) {
        lift_one<Route, Length>(values + first, values + first, Length);
      }
      return;
    }
    // Short lines are rare and their code is long, so they take turns in the same registers.
    BLOCKWISE_NO_UNROLL
    for (int first = 0; first < 64; first += Length) {
      T line[Length];
      if constexpr (Route::packs_short_lines) {
        lift_packed<Route::way, Length>(values, line, opaque(n));
      } else {
        lift_one<Route, Length>(values, line, opaque(n));
      }
      BLOCKWISE_UNROLL
      for (int i = 0; i < 64; ++i) {
        values[i] = i < 64 - Length ? values[i + Length] : line[i - (64 - Length)];
      }
    }
  }

  template <class Route, int Length>
  BLOCKWISE_DEVICE static void lift_one(const T* source, T* target, int n) {
    T line[Length];
    BLOCKWISE_UNROLL
    for (int i = 0; i < Length; ++i) {
      line[i] = source[Route::source(i, Length)];
    }
    scalar::lift_line<Route::way>(line, n);
    BLOCKWISE_UNROLL
    for (int i = 0; i < Length; ++i) {
      target[Route::target(i, Length)] = line[i];
    }
  }

  /// The positions depend on `n`, so the line passes through the thread's own memory.
  template <Direction Way, int Length>
  BLOCKWISE_DEVICE static void lift_packed(const T* source, T* target, int n) {
    T packed[Length];
    T line[Length];
    BLOCKWISE_UNROLL
    for (int i = 0; i < Length; ++i) {
      (Way == Direction::forward ? line : packed)[i] = source[i];
    }
    BLOCKWISE_UNROLL
    for (int i = 0; Way == Direction::inverse && i < Length; ++i) {
      line[i] = packed[i < n ? coefficient_position(i, n) : i];
    }
    scalar::lift_line<Way>(line, n);
    BLOCKWISE_UNROLL
    for (int i = 0; Way == Direction::forward && i < Length; ++i) {
      packed[i < n ? coefficient_position(i, n) : i] = line[i];
    }
    BLOCKWISE_UNROLL
    for (int i = 0; i < Length; ++i) {
      target[i] = Way == Direction::inverse ? line[i] : i < n ? packed[i] : T(0);
    }
  }

  // Values change threads a quarter of the block at a time. Rows pass with their even values first
  // and their odd ones after. No read is conditional, which would cost a copy of each register.

  BLOCKWISE_DEVICE static Wide pack(const T* line, int parity, int packet) {
    Wide packed;
    BLOCKWISE_UNROLL
    for (int i = 0; i < Wide::size; ++i) {
      packed.values[i] = line[2 * (packet * Wide::size + i) + parity];
    }
    return packed;
  }

  BLOCKWISE_DEVICE static void assign(Values& values, const Values& other) {
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      values[i] = other[i];
    }
  }

  /// Turns strips into rows, and rows into strips: 32 threads transpose their two squares. As rows,
  /// thread t holds number 64 * (t / 32) + t % 32, and that plus 32.
  BLOCKWISE_DEVICE static void transpose_squares(Values& values, Storage& storage) {
    const int lane = Team::rank() % edge;
    auto* lines = storage.lines + Team::rank() / edge * half;
    Values result;
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      if (lane / half == round % 2) {
        BLOCKWISE_UNROLL
        for (int packet = 0; packet < 2 * packets; ++packet) {
          lines[lane % half][packet] =
              pack(values + round / 2 * edge, packet / packets, packet % packets);
        }
      }
      Team::lane_barrier();
      BLOCKWISE_UNROLL
      for (int line = 0; line < half; ++line) {
        result[round * half + line] =
            reinterpret_cast<const T*>(lines[line])[lane % 2 * half + lane / 2];
      }
      Team::lane_barrier();
    }
    assign(values, result);
  }

  /// Shuffles the packets of a half row, so that neither rows nor columns meet a bank twice.
  BLOCKWISE_DEVICE static int shuffled(int packet, int row) {
    return packet ^ (row / (8 / packets) % packets);
  }

  /// Each round passes the even or odd half of every thread's first or second row: 16 planes.
  template <bool ToColumns>
  BLOCKWISE_DEVICE static void exchange_rows_and_columns(Values& values, Storage& storage) {
    const int rank = Team::rank();
    const int y = rank / half;
    T* column =
        storage.half_rows[y][shuffled(rank % half / Wide::size, y)].values + rank % Wide::size;
    Values result;
    BLOCKWISE_UNROLL
    for (int round = 0; round < 4; ++round) {
      const int which_row = round / 2;
      const int parity = round % 2;
      const auto in_column = [&](int plane) {
        const int thread = plane * Height;
        return parity * edge + (thread / edge * 64 + which_row * edge + thread % edge) / Height;
      };
      if (ToColumns || round > 0) {
        Team::barrier();
      }
      BLOCKWISE_UNROLL
      for (int packet = 0; ToColumns && packet < packets; ++packet) {
        storage.half_rows[rank][shuffled(packet, rank)] =
            pack(values + which_row * edge, parity, packet);
      }
      BLOCKWISE_UNROLL
      for (int plane = 0; !ToColumns && plane < half; ++plane) {
        column[plane * Height * half] = values[in_column(plane)];
      }
      Team::barrier();
      BLOCKWISE_UNROLL
      for (int plane = 0; ToColumns && plane < half; ++plane) {
        result[in_column(plane)] = column[plane * Height * half];
      }
      BLOCKWISE_UNROLL
      for (int packet = 0; !ToColumns && packet < packets; ++packet) {
        const Wide packed = storage.half_rows[rank][shuffled(packet, rank)];
        BLOCKWISE_UNROLL
        for (int i = 0; i < Wide::size; ++i) {
          result[which_row * edge + 2 * (packet * Wide::size + i) + parity] = packed.values[i];
        }
      }
    }
    assign(values, result);
  }
};

} // namespace blockwise::detail
