// What the compressor's kernels are given. Workers draw blocks from a counter until none is left.
#pragma once

#include "compress/block/block_ref.hpp"
#include "compress/block/tolerance.hpp"
#include "compress/format/frame.hpp"

#include <blockwise/stream.hpp>

namespace blockwise::detail {

/// Shared by the workers. The last kernel of each call zeroes the counters for the next.
struct Control {
  Outcome outcome;
  uint32_t next_turn;
  uint32_t damaged;
  ValueRange range;
  ValueRange::Ends ends;
};

/// The workspace of a worker, in tiles: two payloads that wait for their place in the stream, and a
/// copy of a block with its special values smoothed over. Those of the Tile class follow.
inline constexpr int payload_slots = 2;
inline constexpr int encoder_tiles = payload_slots + 1;

struct Workers {
  Control* control;
  uint8_t* memory;
  uint64_t bytes_each;
  int count;

  template <class T> [[nodiscard]] BLOCKWISE_INLINE T* memory_of(int worker) const {
    return reinterpret_cast<T*>(memory + worker * bytes_each);
  }
};

/// A field's cells in memory order, with axes joined where they are contiguous.
struct CellGrid {
  int64_t extent[3];
  int64_t stride[3];
};

template <class T> struct RangeJob {
  const T* data;
  CellGrid cells;
  T fill;
  Control* control;
  ValueRange* partial; ///< one for each worker
  int workers;
};

template <class T> struct EncodeJob {
  Box box;
  BoxMemory<const T> memory;
  Request<T> request;
  SingleBoxFrame frame;
  uint32_t* stream;
  uint64_t capacity;  ///< in words
  uint32_t* progress; ///< for each turn: 0 until its block is encoded, then its words plus one
  Workers workers;
};

template <class T> struct DecodeJob {
  Box box;
  BoxMemory<T> memory;
  const uint32_t* words; ///< of the box
  uint64_t size;
  uint32_t first[3]; ///< the blocks that the window touches
  uint32_t count[3];
  BlockOrder order;
  Workers workers;

  [[nodiscard]] BLOCKWISE_INLINE uint32_t blocks() const { return count[0] * count[1] * count[2]; }
};

/// Ends a decoding call. A call that has not read the frame on the host has it checked here.
struct ReportJob {
  Control* control;
  bool checks_frame;
  Box box;
  SingleBoxFrame frame;
  const uint32_t* stream;
  uint64_t size; ///< in words
};

/// Calls `action` with the tile shape of the box.
template <class T, class Action> auto with_shape(const Box& box, Action action) {
  return box.form == BlockForm::cube ? action(CubeShape<T>()) : action(SheetShape());
}

} // namespace blockwise::detail
