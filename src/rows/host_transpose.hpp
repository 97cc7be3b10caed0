// Copies between layouts on a CPU, in square tiles of whole vectors.
#pragma once

#include <cstdint>

namespace blockwise::detail {

/// `rows` rows of `length` contiguous cells in the target, which are columns in the source. The
/// steps count cells, from one contiguous line to the next.
struct Transposition {
  int cell_bytes;
  std::int64_t rows;
  std::int64_t length;
  std::int64_t source_step;
  std::int64_t target_step;

  /// Whether `transpose` takes these cells, and is faster than a plain loop.
  [[nodiscard]] bool suits_tiles() const {
    return (cell_bytes == 4 || cell_bytes == 8) && rows >= 8 && length >= 8;
  }
};

void transpose(const Transposition& shape, const void* source, void* target);

} // namespace blockwise::detail
