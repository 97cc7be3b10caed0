// Checks a caller's arguments and turns them into the parts of a job. Needs no Kokkos.
#pragma once

#include "compress/format/container.hpp"
#include "compress/jobs.hpp"
#include "rows/rows.hpp"

#include <optional>
#include <string>

namespace blockwise::detail {

template <class T> struct JobSetup {
  /// A job without a stream or workers.
  static EncodeJob<T> encoding(const FieldRef<const T>& field, const Accuracy& accuracy,
                               const std::optional<FillValue>& fill);
  static Request<T> request(const Accuracy& accuracy, const std::optional<FillValue>& fill);
  static uint64_t max_bytes(const FieldRef<const T>& field);
  static T fill_value(const std::optional<FillValue>& fill);
  static SingleBoxFrame frame(const FieldRef<const T>& field);
  static CellGrid cell_grid(const FieldRef<const T>& field);

  /// A job without a stream or workers, for a field that has the geometry of `box`.
  static DecodeJob<T> whole_field(const Box& box, const FieldRef<T>& field);

  /// Without an origin, the region must be the whole field.
  static void check_region(const char* function, const Header& header,
                           const FieldRef<const T>& region, const std::optional<Origin>& origin);

  /// A job without a stream or workers, if the region touches the box.
  static std::optional<DecodeJob<T>> window(const BoxRecord& record, const FieldRef<T>& region,
                                            const Origin& origin);

  /// Checks the region, and gives a job without workers for each box that it touches.
  static std::vector<DecodeJob<T>> region(const Container& container, const uint32_t* stream,
                                          const FieldRef<T>& region,
                                          const std::optional<Origin>& origin);
};

template <class T> BoxMemory<T> box_memory(const Box& box, const FieldRef<T>& field) {
  BoxMemory<T> memory{field.data, 0, {}, {}, {}};
  for (int i = 0; i < 3; ++i) {
    memory.stride[i] = box.axis[i] == no_axis ? 0 : field.strides[box.axis[i]];
    memory.end[i] = box.extent[i];
  }
  return memory;
}

/// Such as "4x5 of float".
std::string field_text(int value_bytes, const int64_t* extents, int rank);

void check_setting(const char* function, const Accuracy& accuracy);

/// Throws unless the bytes can be read as words.
void check_alignment(const char* function, const void* stream);

} // namespace blockwise::detail
