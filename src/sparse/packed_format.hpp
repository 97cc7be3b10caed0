// The layout of packed cells, in a message or a file; see docs/format.md.
#pragma once

#include <blockwise/detail/sparse/schema.hpp>

namespace blockwise::detail::sparse {

class PackedLayout {
public:
  PackedLayout(Schema schema, int64_t block_count, int64_t cell_count);

  /// The most bytes that `parse` looks at, if the cells are of this schema.
  static std::size_t header_size(const Schema& schema) {
    return PackedLayout(schema, 0, 0).keys_at;
  }

  /// Reads the header of `size` bytes, of which `start` has the first `header_size` or all. Throws,
  /// naming `subject`, unless the cells fit in them and have the dimension and types `expected`.
  static PackedLayout parse(const char* function, const std::string& subject, const uint8_t* start,
                            std::size_t size, const Schema& expected);

  [[nodiscard]] std::vector<uint8_t> header() const;

  Schema schema;
  int64_t block_count;
  int64_t cell_count;

  std::size_t keys_at;
  std::size_t masks_at;
  std::vector<std::size_t> values_at; ///< for each property, and then the end

  [[nodiscard]] std::size_t size() const { return values_at.back(); }
};

/// Adds a checksum.
void write_packed_file(const std::string& path, const uint8_t* bytes, std::size_t size);

struct PackedFile {
  PackedLayout layout;
  std::vector<uint64_t> words;
};

/// Checks all that a map takes for granted, and that the block size is the one expected.
PackedFile read_packed_file(const std::string& path, const Schema& expected);

void write_vtk_file(const std::string& path, const PackedLayout& layout, const uint8_t* bytes,
                    const VtkOptions& options);

} // namespace blockwise::detail::sparse
