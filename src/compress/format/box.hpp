// A box: a part of the field that is coded on its own, as an index and a grid of blocks.
#pragma once

#include "compress/format/block_order.hpp"
#include "compress/format/checksum.hpp"
#include "compress/format/words.hpp"

#include <blockwise/detail/field_ref.hpp>

namespace blockwise::detail {

/// The array in which a block is transformed and coded. Its rows are numbered z * Y + y.
template <int X, int Y, int Z> struct TileShape {
  static constexpr int x = X;
  static constexpr int y = Y;
  static constexpr int z = Z;
  static constexpr int cells = X * Y * Z;
  /// A tile has this many strips (64 rows at one x) and columns (32 z at two neighbouring x).
  static constexpr int parts = cells / 64;
};

/// 128 KiB of either type, which is what the registers of a GPU team can hold.
template <class T> using CubeShape = TileShape<32, 128 / int(sizeof(T)), 32>;
using SheetShape = TileShape<128, 1, 128>;

/// A run is 16384 cells along x, folded into the rows of a sheet.
enum class BlockForm : uint8_t { cube, sheet, run };

/// In a box of a field with fewer than three axes, the axis that stands for none.
inline constexpr uint8_t no_axis = 0xFF;

struct Box {
  BlockForm form;
  uint8_t axis[3]; ///< the field's axes that are x, y and z
  int64_t extent[3];
  // The rest follows from the above and the value type.
  int edge[3];
  uint32_t count[3];
  BlockOrder order;
  uint32_t seed; ///< part of every block's checksum, so that no block decodes in another geometry

  [[nodiscard]] BLOCKWISE_INLINE uint32_t blocks() const { return count[0] * count[1] * count[2]; }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t number_of(const GridIndex& block) const {
    return (block.along[2] * count[1] + block.along[1]) * count[0] + block.along[0];
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t descriptor() const {
    return uint32_t(axis[0]) | uint32_t(axis[1]) << 8 | uint32_t(axis[2]) << 16 |
           uint32_t(form) << 24;
  }
};

inline constexpr int64_t most_blocks = int64_t(1) << 30;

/// Fills in the derived members. False if the box has too many blocks.
[[nodiscard]] bool complete_box(Box& box, int value_bytes);

/// The box that covers a whole field, in its memory order.
template <class T> Box choose_box(const FieldRef<const T>& field);

/// The decoder loads, but never uses, this many words after a box. In a stream the directory
/// follows.
inline constexpr int words_read_past_box = 1;

enum class BlockKind : uint32_t { constant, raw, coded };

struct IndexEntry {
  static constexpr int words = 4;

  uint64_t where; ///< the payload's offset in words from the box's start, or a constant's bits
  uint32_t size;  ///< of the payload, in words
  BlockKind kind;

  [[nodiscard]] BLOCKWISE_INLINE uint32_t size_and_kind() const {
    return size | uint32_t(kind) << 30;
  }

  /// `payload_sum` is the checksum of the payload alone.
  [[nodiscard]] BLOCKWISE_INLINE uint32_t checksum(uint32_t seed, uint32_t block,
                                                   uint32_t payload_sum) const {
    return seed + payload_sum + checksum_term(block, ~0U) + checksum_term(uint32_t(where), ~1U) +
           checksum_term(uint32_t(where >> 32), ~2U) + checksum_term(size_and_kind(), ~3U);
  }

  BLOCKWISE_INLINE void write(uint32_t* box, uint32_t seed, uint32_t block,
                              uint32_t payload_sum) const {
    uint32_t* entry = box + uint64_t(block) * words;
    write_value(entry, where);
    entry[2] = size_and_kind();
    entry[3] = checksum(seed, block, payload_sum);
  }

  BLOCKWISE_INLINE static IndexEntry read(const uint32_t* box, uint32_t block,
                                          uint32_t& stored_checksum) {
    const uint32_t* entry = box + uint64_t(block) * words;
    stored_checksum = entry[3];
    return {read_value<uint64_t>(entry), entry[2] & low_bits(30), BlockKind(entry[2] >> 30)};
  }
};

BLOCKWISE_INLINE uint64_t index_words(const Box& box) {
  return uint64_t(box.blocks()) * IndexEntry::words;
}

} // namespace blockwise::detail
