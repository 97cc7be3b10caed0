// An array as it lies in a file, and its boxes to and from host memory.
#pragma once

#include "io/file.hpp"

#include <blockwise/detail/array_ref.hpp>
#include <blockwise/detail/io/format.hpp>

namespace blockwise::detail {

inline constexpr PerAxis single_cell{1, 1, 1, 1, 1, 1, 1, 1};

struct StoredArray {
  ArrayInfo info;
  FileKind kind = FileKind::raw;
  std::uint64_t offset = 0;    ///< of the first value, in bytes
  PerAxis block = single_cell; ///< a volume lies block after block
};

struct OpenArray {
  explicit OpenArray(const std::string& path) : file(path) {}

  InputFile file;
  StoredArray stored;
};

/// Whether the file starts as one of this kind does.
bool is_npy(const InputFile& file);
bool is_npz(const InputFile& file);
bool is_volume(const InputFile& file);

/// A NumPy type string, such as "<f4" or "float32", into the type and byte order. False if there is
/// no such DType.
bool parse_type_string(const std::string& text, ArrayInfo& info);

/// The header of a .npy file, and the array that a file's header describes.
std::string npy_header(const ArrayInfo& info);
StoredArray read_npy_header(const InputFile& file);

/// Block edges along x, y and z, and then the counts of blocks.
using VolumeHeader = std::array<std::int32_t, 6>;

/// The same two of a volume. The first also sets the array's block.
std::string volume_header(StoredArray& stored, const BlockShape& block);
StoredArray read_volume_header(const InputFile& file);

/// Writes the header. The format's order, if it has one, replaces that of `info`.
StoredArray start_array(const OutputFile& file, const FileFormat& format, ArrayInfo info);

/// The box lies within the array, and the file's type widens to its own.
void read_box(const OpenArray& open, const PerAxis& origin, const TypedArray<void>& box);

/// The box has the file's type.
void write_box(const OutputFile& file, const StoredArray& stored, const PerAxis& origin,
               const TypedArray<const void>& box);

/// As in "3x5x7", for messages.
std::string extents_text(const std::vector<std::int64_t>& extents);

} // namespace blockwise::detail
