// The wavelet on a block of 128 x 128 cells that a GPU team holds in its registers.
#pragma once

#include "wavelet/split_line.hpp"

namespace blockwise::detail {

template <class T> struct SheetStorage {
  static constexpr int length = 128;
  static constexpr int lines = 256 / int(sizeof(T));

  T values[lines * (length + 33)];

  /// The gaps put the parts of neighbouring lines in different banks.
  BLOCKWISE_DEVICE T& operator()(int line, int i) {
    return values[line * (length + 33) + i + i / 32 * 8];
  }
};

/// Each thread holds 64 values. Thread t holds either
///
/// - a strip: x = t % 128 of the rows from z = 64 * (t / 128) on; or
/// - a column: `values[32 * i + j]` is x = 2 * (t % 64) + i, z = 32 * (t / 64) + j.
///
/// Lines are longer than a thread's share. They pass through team storage in rounds, and four
/// threads lift each. That storage is the member `transform` of the team's `Room`.
template <class T, class Room> class RegisterSheet {
public:
  using Storage = SheetStorage<T>;
  static constexpr int length = Storage::length;
  static constexpr int team_size = length * length / 64;
  using Team = DeviceTeam<team_size>;

  /// Also turns strips into columns, or back. A round takes every `rounds`-th row.
  template <Direction Way, bool ToColumns>
  BLOCKWISE_DEVICE static void along_x(T (&values)[64], int n, Storage& storage) {
    const int rank = Team::rank();
    const auto in_strip = [&](int i) -> T& {
      return storage(rank / length * (64 / rounds) + i / rounds, rank % length);
    };
    const auto in_column = [&](int i) -> T& {
      return storage(rank / 64 * (32 / rounds) + i % 32 / rounds, rank % 64 * 2 + i / 32);
    };
    BLOCKWISE_UNROLL
    for (int round = 0; round < rounds; ++round) {
      Team::barrier();
      BLOCKWISE_UNROLL
      for (int i = round; i < 64; i += rounds) {
        (ToColumns ? in_strip(i) : in_column(i)) = values[i];
      }
      lift_stored<Way>(n);
      BLOCKWISE_UNROLL
      for (int i = round; i < 64; i += rounds) {
        values[i] = ToColumns ? in_column(i) : in_strip(i);
      }
    }
  }

  /// On columns. A round takes the even or the odd x of as many columns as there is room for.
  template <Direction Way>
  BLOCKWISE_DEVICE static void along_z(T (&values)[64], int n, Storage& storage) {
    const int rank = Team::rank();
    T* part = &storage(rank % lines, rank / 64 * 32);
    BLOCKWISE_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const bool takes_part = rank % 64 / lines == round / 2;
      Team::barrier();
      BLOCKWISE_UNROLL
      for (int z = 0; z < 32 && takes_part; ++z) {
        part[z] = values[round % 2 * 32 + z];
      }
      lift_stored<Way>(n);
      BLOCKWISE_UNROLL
      for (int z = 0; z < 32 && takes_part; ++z) {
        values[round % 2 * 32 + z] = part[z];
      }
    }
  }

private:
  static constexpr int lines = Storage::lines;
  static constexpr int rounds = length / lines;

  /// Not inlined, so that the rounds share its code.
  template <Direction Way> BLOCKWISE_DEVICE_CALL static void lift_stored(int n) {
    Storage& storage = team_storage<Room>().transform;
    Team::barrier();
    if (const int rank = Team::rank(); rank < 4 * lines) {
      const auto at = [&](int i) -> T& { return storage(rank / 4, i); };
      LinePart<4>{rank % 4}.transform<Way, T>(at, at, n);
      for (int i = n + rank % 4; Way == Direction::forward && i < length; i += 4) {
        at(i) = 0;
      }
    }
    Team::barrier();
  }
};

} // namespace blockwise::detail
