// How a GPU team turns its strips into columns of coefficients, and back, for each tile shape.
#pragma once

#include "compress/block/block_ref.hpp"
#include "wavelet/register_cube.hpp"
#include "wavelet/split_line.hpp"

namespace blockwise::detail {

/// A tile's team storage, which the steps of the codec use in turn.
template <class TransformStorage, class Shape> union TileStorage {
  TransformStorage transform;
  Packet<uint32_t, 4> nudges[Shape::parts];
  uint32_t words[2 * Shape::parts];
};

template <Direction Way> struct CodecRoute {
  static constexpr Direction way = Way;
  static constexpr bool to_columns = Way == Direction::forward;
  static constexpr bool packs_short_lines = true;
  BLOCKWISE_DEVICE static int source(int sample, int length) {
    return source_position<Way>(sample, length);
  }
  BLOCKWISE_DEVICE static int target(int sample, int length) {
    return target_position<Way>(sample, length);
  }
};

template <class T, class Shape> struct DeviceTransform {
  using Cube = RegisterCube<T, Shape::y>;
  using Storage = typename Cube::Storage;

  BLOCKWISE_DEVICE static void forward(T (&values)[64], const int (&extent)[3], Storage& storage) {
    Cube::template transform<CodecRoute<Direction::forward>>(values, extent, storage);
  }
  BLOCKWISE_DEVICE static void inverse(T (&values)[64], const int (&extent)[3], Storage& storage,
                                       bool only_zeros) {
    Cube::template transform<CodecRoute<Direction::inverse>>(values, extent, storage, only_zeros);
  }
};

/// A sheet's lines are longer than a thread's share. They pass through team storage in rounds, and
/// four threads lift each.
template <class T> struct DeviceTransform<T, SheetShape> {
  using Team = DeviceTeam<SheetShape::parts>;
  static constexpr int length = 128;
  static constexpr int lines = 256 / int(sizeof(T));
  static constexpr int rounds = length / lines;

  struct Storage {
    T values[lines * (length + 33)];

    /// The gaps put the parts of neighbouring lines in different banks.
    BLOCKWISE_DEVICE T& operator()(int line, int i) {
      return values[line * (length + 33) + i + i / 32 * 8];
    }
  };

  BLOCKWISE_DEVICE static void forward(T (&values)[64], const int (&extent)[3], Storage& storage) {
    along_x<Direction::forward>(values, extent[0], storage);
    along_z<Direction::forward>(values, extent[2], storage);
  }

  BLOCKWISE_DEVICE static void inverse(T (&values)[64], const int (&extent)[3], Storage& storage,
                                       bool /*only_zeros*/) {
    along_z<Direction::inverse>(values, extent[2], storage);
    along_x<Direction::inverse>(values, extent[0], storage);
  }

private:
  /// Not inlined, so that the rounds share its code.
  template <Direction Way> __device__ __attribute__((noinline)) static void lift_stored(int n) {
    Storage& storage = team_storage<TileStorage<Storage, SheetShape>>().transform;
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

  /// Turns strips into columns, or back. A round takes every `rounds`-th row.
  template <Direction Way>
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
        (Way == Direction::forward ? in_strip(i) : in_column(i)) = values[i];
      }
      lift_stored<Way>(n);
      BLOCKWISE_UNROLL
      for (int i = round; i < 64; i += rounds) {
        values[i] = Way == Direction::forward ? in_column(i) : in_strip(i);
      }
    }
  }

  /// A round takes the even or the odd x of as many columns as there is room for.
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
};

} // namespace blockwise::detail
