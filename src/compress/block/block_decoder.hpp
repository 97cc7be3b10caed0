// Decodes one block. No payload, however damaged, leads outside the stream or the block.
#pragma once

#include "compress/block/coefficient_reader.hpp"
#include "compress/block/special_values.hpp"

namespace blockwise::detail {

/// Collective. False, on some thread, if the payload is malformed.
template <class Tile, class Team, class T, class Shape>
[[nodiscard]] BLOCKWISE_INLINE bool decode_payload(Team& team, Tile& tile, const BitReader& in,
                                                   const BlockRef<T, Shape>& block) {
  const auto header = PayloadHeader<T>::read(in);
  if (max(header.nudges, header.exact_values) > Shape::cells) {
    return false;
  }
  uint32_t cursor = PayloadHeader<T>::words;
  for (int mask = 0; mask < header.masks; ++mask) {
    const int words = mask_words<T, Shape>(in, cursor);
    if (words == 0) {
      return false;
    }
    cursor += words;
  }

  tile.clear();
  bool valid = read_coefficients(team, in, cursor, header.coefficients, tile);
  team.barrier(); // the transform reuses the storage of the unary index
  const CellList<Shape, true> nudges(header.nudges);
  valid &= tile.restore(header, block.extent,
                        [&](auto nudge) { return nudges.read(team, in, cursor, nudge); });
  tile.store(block);
  cursor += nudges.words();

  uint32_t mask_at = PayloadHeader<T>::words;
  for (int mask = 0; mask < header.masks; ++mask) {
    valid &= apply_mask(team, in, mask_at, tile.bit_per_cell(), block);
    mask_at += mask_words<T, Shape>(in, mask_at);
  }
  const CellList<Shape, false, words_of<T>> exact_values(header.exact_values);
  valid &= exact_values.read(team, in, cursor, [&](int strip, int row, uint32_t word) {
    const Cell cell = cell_at<Shape>(strip, row);
    if (block.window.contains(cell)) {
      block[cell] = in.value<T>(word);
    }
  });
  return valid && cursor + exact_values.words() == in.size;
}

/// Collective. `payload_sum` is what the entry's checksum leaves for the payload. A block that
/// fails its checksum writes nothing.
template <class Tile, class Team, class T, class Shape>
[[nodiscard]] BLOCKWISE_INLINE bool
decode_block(Team& team, Tile& tile, const uint32_t* box, uint64_t box_words,
             const IndexEntry& entry, uint32_t payload_sum, const BlockRef<T, Shape>& block) {
  if (entry.kind == BlockKind::constant) {
    if (payload_sum != 0) {
      return false;
    }
    tile.fill(block, bit_cast<T>(UnsignedOf<T>(entry.where)));
    return true;
  }

  const uint32_t raw_words = block.cells * words_of<T>;
  const bool sized = entry.kind == BlockKind::raw
                         ? entry.size == raw_words
                         : entry.kind == BlockKind::coded &&
                               entry.size >= PayloadHeader<T>::words && entry.size < raw_words;
  if (!sized || entry.where > box_words || entry.size > box_words - entry.where) {
    return false;
  }
  const BitReader in{box + entry.where, entry.size};
  if (team_checksum(team, in.words, in.size, [](uint32_t, uint32_t) {}) != payload_sum) {
    return false;
  }
  if (entry.kind == BlockKind::coded) {
    return decode_payload(team, tile, in, block);
  }
  block.for_each_cell(team, [&](Cell cell) {
    block[cell] = read_value<T>(in.words + block.order_of(cell) * words_of<T>);
  });
  return true;
}

} // namespace blockwise::detail
