// Fields in NumPy's .npy format: float32 or float64 of rank 1 to 3, in either order and byte order.
#pragma once

#include <blockwise/detail/io/file.hpp>

#include <vector>

namespace blockwise::detail {

struct ArrayLayout {
  std::vector<std::int64_t> extents;
  int value_bytes = 4;
  bool fortran_order = false;

  [[nodiscard]] std::int64_t size() const;
};

class NpyReader {
public:
  /// Throws unless the file holds all the values that its header promises.
  explicit NpyReader(std::string path);

  static bool recognises(const InputFile& file);

  [[nodiscard]] const ArrayLayout& layout() const { return m_layout; }

  /// Reads `count` values from the `first` in the file's order, as the host's floats or doubles.
  void read(std::int64_t first, std::int64_t count, void* target) const;

private:
  InputFile m_file;
  ArrayLayout m_layout;
  std::uint64_t m_data_offset = 0;
  bool m_big_endian = false;
};

/// What precedes the values in a file of this layout.
std::string npy_header(const ArrayLayout& layout);

} // namespace blockwise::detail
