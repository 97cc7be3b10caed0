// How a GPU team turns its strips into columns of coefficients, and back, for each tile shape.
#pragma once

#include "compress/block/block_ref.hpp"
#include "wavelet/register_cube.hpp"

namespace blockwise::detail {

template <Direction Way> struct CodecRoute {
  static constexpr Direction way = Way;
  static constexpr bool to_columns = Way == Direction::forward;
  static constexpr bool zeroes_unused = to_columns;
  BLOCKWISE_DEVICE static int source(int sample, int length) { return source_position<Way>(sample, length); }
  BLOCKWISE_DEVICE static int target(int sample, int length) { return target_position<Way>(sample, length); }
};

template <class T, class Shape> struct DeviceTransform {
  using Cube = RegisterCube<T, Shape::y>;
  using Storage = typename Cube::Storage;

  BLOCKWISE_DEVICE static void forward(T (&values)[64], const int (&extent)[3], Storage& storage, T* /*tile*/) {
    Cube::template transform<CodecRoute<Direction::forward>>(values, extent, storage);
  }
  BLOCKWISE_DEVICE static void inverse(T (&values)[64], const int (&extent)[3], Storage& storage, T* /*tile*/, bool only_zeros) {
    Cube::template transform<CodecRoute<Direction::inverse>>(values, extent, storage, only_zeros);
  }
};

/// A sheet's lines are longer than a thread's share, so it goes through a tile in the workspace.
template <class T> struct DeviceTransform<T, SheetShape> {
  using Shape = SheetShape;
  using Team = DeviceTeam<Shape::parts>;
  static constexpr int buffered_rows = 256 / int(sizeof(T));
  struct Storage {
    T rows[buffered_rows][Shape::x + 1];
  };

  BLOCKWISE_DEVICE static void forward(T (&values)[64], const int (&extent)[3], Storage& storage, T* tile) {
    T* strip = tile + Team::rank() / Shape::x * 64 * Shape::x + Team::rank() % Shape::x;
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      strip[i * Shape::x] = values[i];
    }
    along_x<Direction::forward>(extent, storage, tile);
    along_z<Direction::forward>(extent, tile);
    Team::barrier();
    const T* column = tile + Team::rank() / 64 * 32 * Shape::x + Team::rank() % 64 * 2;
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      values[i] = column[i % 32 * Shape::x + i / 32];
    }
  }

  BLOCKWISE_DEVICE static void inverse(T (&values)[64], const int (&extent)[3], Storage& storage, T* tile, bool /*only_zeros*/) {
    T* column = tile + Team::rank() / 64 * 32 * Shape::x + Team::rank() % 64 * 2;
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      column[i % 32 * Shape::x + i / 32] = values[i];
    }
    Team::barrier();
    along_z<Direction::inverse>(extent, tile);
    along_x<Direction::inverse>(extent, storage, tile);
    const T* strip = tile + Team::rank() / Shape::x * 64 * Shape::x + Team::rank() % Shape::x;
    BLOCKWISE_UNROLL
    for (int i = 0; i < 64; ++i) {
      values[i] = strip[i * Shape::x];
    }
  }

private:
  template <Direction Way> BLOCKWISE_DEVICE static void line(T* first, int step, int n) {
    scalar::transform_line<Way, 128>(first, step, first, step, n, 128);
    for (int i = n; Way == Direction::forward && i < 128; ++i) {
      first[coefficient_position(i, 128) * step] = 0;
    }
  }

  template <Direction Way> BLOCKWISE_DEVICE static void along_z(const int (&extent)[3], T* tile) {
    if (Team::rank() < Shape::x) {
      line<Way>(tile + Team::rank(), Shape::x, extent[2]);
    }
  }

  template <Direction Way> BLOCKWISE_DEVICE static void along_x(const int (&extent)[3], Storage& storage, T* tile) {
    Team::barrier();
    BLOCKWISE_NO_UNROLL
    for (int first = 0; first < extent[2]; first += buffered_rows) {
      T* rows = tile + first * Shape::x;
      for (int i = Team::rank(); i < buffered_rows * Shape::x; i += Team::size) {
        storage.rows[i / Shape::x][i % Shape::x] = rows[i];
      }
      Team::barrier();
      if (Team::rank() < buffered_rows) {
        line<Way>(storage.rows[Team::rank()], 1, extent[0]);
      }
      Team::barrier();
      for (int i = Team::rank(); i < buffered_rows * Shape::x; i += Team::size) {
        rows[i] = storage.rows[i / Shape::x][i % Shape::x];
      }
    }
    Team::barrier();
  }
};

} // namespace blockwise::detail
