// The compressor on the calling thread, for code that cannot start Kokkos.
#pragma once

#include "compress/format/container.hpp"
#include "compress/jobs.hpp"

#include <blockwise/detail/array_ref.hpp>

#include <memory>

namespace blockwise::detail::host {

/// Takes arrays of rank 1 to 8, and accuracies that need no range.
template <class T> class PlainCodec {
public:
  using Fill = std::optional<FillValue>;

  PlainCodec();
  ~PlainCodec();

  [[nodiscard]] static uint64_t max_bytes(const ArrayRef<const T>& array);

  /// `stream` has room for `max_bytes`. Returns the bytes written.
  uint64_t compress(const ArrayRef<const T>& array, const Accuracy& accuracy, const Fill& fill,
                    uint32_t* stream);

  /// The array must have the stream's type and rank, and at least its extents.
  void decompress(const Container& container, const uint32_t* stream, const ArrayRef<T>& array);

private:
  uint64_t compress_field(const FieldRef<const T>& field, const Accuracy& accuracy,
                          const Fill& fill, void* stream);
  [[nodiscard]] Workers one_worker();

  struct Tiles;
  std::unique_ptr<Tiles> m_tiles;
  Control m_control{};
};

} // namespace blockwise::detail::host
