/// What a compressed stream says of itself, and how a call on one ended.
#pragma once

#include <blockwise/accuracy.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace blockwise {

enum class ValueType : std::uint8_t { float32 = 4, float64 = 8 };

struct StreamInfo {
  int version = 0;
  ValueType type = ValueType::float32;
  std::vector<std::int64_t> extents;
  bool first_index_fastest = false; ///< the field was LayoutLeft, or in Fortran order
  Mode mode = Mode::absolute;
  double setting = 0; ///< the bound, fraction or decibels that was asked for
  double bound = 0;   ///< the absolute bound; in PSNR mode, the root mean square error aimed at
  std::uint64_t bytes = 0;
  std::uint64_t boxes = 0;
  std::uint64_t blocks = 0;
};

/// The first index of a region along each axis.
struct Origin {
  explicit Origin(std::int64_t i, std::int64_t j = 0, std::int64_t k = 0) : indices{i, j, k} {}
  std::array<std::int64_t, 3> indices;
};

enum class Status : std::uint32_t {
  ok,
  buffer_too_small,
  damaged_block,
  /// Damaged, cut, foreign, or not of this field's type, extents and layout.
  unexpected_stream,
};

/// What a call that does not fence leaves on the device.
struct Outcome {
  Status status;
  std::uint64_t bytes; ///< the size of the stream; also when the buffer was too small for it
};

} // namespace blockwise
