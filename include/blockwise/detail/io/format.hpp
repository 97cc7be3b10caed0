#pragma once

#include <blockwise/array_file.hpp>
#include <blockwise/block_shape.hpp>

#include <optional>

namespace blockwise::detail {

enum class FileKind : std::uint8_t { npy, raw, volume };

/// How to write an array.
struct FileFormat {
  FileKind kind;
  std::optional<Order> order = std::nullopt;      ///< by default, the array's own
  std::optional<BlockShape> block = std::nullopt; ///< of a volume
};

} // namespace blockwise::detail
