// What a dataset stores about the filter, as its `cd_values`.
#pragma once

#include <blockwise/accuracy.hpp>
#include <blockwise/detail/array_ref.hpp>

#include <vector>

namespace blockwise::hdf5 {

struct Settings {
  /// h5py reads no more of a filter's values than this.
  static constexpr std::size_t most_values = 16;

  // From the user.
  bool write_once = false;
  double bound = 0;
  // From the dataset.
  int value_bytes = 0;
  bool big_endian = false;
  bool has_fill = false;
  std::uint64_t fill_bits = 0; ///< of what unwritten cells hold, also if that is no fill value
  detail::ArrayShape chunk;    ///< dense

  /// Reads only the user's part.
  static Settings asked_for(const unsigned* values, std::size_t count);
  static Settings read(const unsigned* values, std::size_t count);
  [[nodiscard]] std::vector<unsigned> values() const;

  /// Chooses the shape in which a chunk is coded.
  void set_chunk(std::vector<std::int64_t> extents);

  [[nodiscard]] Accuracy accuracy() const {
    return write_once ? Accuracy(AbsoluteError{bound}) : Accuracy(LatticeError{bound});
  }
  [[nodiscard]] std::uint64_t chunk_bytes() const { return chunk.span() * value_bytes; }
};

} // namespace blockwise::hdf5
