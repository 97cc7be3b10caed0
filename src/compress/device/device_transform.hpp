// How a GPU team turns its strips into columns of coefficients, and back, for each tile shape.
#pragma once

#include "compress/block/block_ref.hpp"
#include "wavelet/register_cube.hpp"
#include "wavelet/register_sheet.hpp"

namespace blockwise::detail {

/// A tile's team storage, which the steps of the codec use in turn.
template <class T, class TransformStorage, class Shape> union TileStorage {
  TransformStorage transform;
  T lines_along_z[Shape::parts / 2][33]; ///< a quarter of the tile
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

template <class T> struct DeviceTransform<T, SheetShape> {
  using Storage = SheetStorage<T>;
  using Sheet = RegisterSheet<T, TileStorage<T, Storage, SheetShape>>;

  BLOCKWISE_DEVICE static void forward(T (&values)[64], const int (&extent)[3], Storage& storage) {
    Sheet::template along_x<Direction::forward, true>(values, extent[0], storage);
    Sheet::template along_z<Direction::forward>(values, extent[2], storage);
  }

  BLOCKWISE_DEVICE static void inverse(T (&values)[64], const int (&extent)[3], Storage& storage,
                                       bool /*only_zeros*/) {
    Sheet::template along_z<Direction::inverse>(values, extent[2], storage);
    Sheet::template along_x<Direction::inverse, false>(values, extent[0], storage);
  }
};

} // namespace blockwise::detail
