#include "hdf5/chunk.hpp"

#include "compress/errors.hpp"
#include "compress/host/plain_codec.hpp"
#include "compress/job_setup.hpp"
#include "io/convert.hpp"

#include <algorithm>

namespace blockwise::hdf5 {
namespace {

using namespace detail;

template <class T> T fill_of(const Settings& settings) {
  return bit_cast<T>(UnsignedOf<T>(settings.fill_bits));
}

template <class T> void swap_if_big_endian(const Settings& settings, T* values) {
  if (settings.big_endian) {
    swap_bytes(dtype_of<T>, reinterpret_cast<char*>(values), settings.chunk.span());
  }
}

/// The smallest box at the chunk's origin that leaves only `padding` outside. HDF5 pads a chunk at
/// the dataset's edge; coding that would cost bits at the cliff, and might not restore it exactly.
template <class T> ArrayShape without_padding(const ArrayRef<const T>& chunk, T padding) {
  const ArrayShape& whole = chunk.shape;
  const int last = whole.rank - 1;
  const auto is_padding = [&](T value) {
    return bit_cast<UnsignedOf<T>>(value) == bit_cast<UnsignedOf<T>>(padding);
  };
  ArrayShape used = whole;
  std::fill_n(used.extents.begin(), whole.rank, 1);
  const int64_t length = whole.extents[last];
  for (int64_t start = whole.span() - length; start >= 0 && used.extents != whole.extents;
       start -= length) {
    PerAxis reach = used.extents;
    for (int axis = 0; axis < last; ++axis) {
      reach[axis] = max(reach[axis], start / whole.strides[axis] % whole.extents[axis] + 1);
    }
    const int64_t known = reach == used.extents ? used.extents[last] : 0;
    int64_t end = length;
    while (end > known && is_padding(chunk.data[start + end - 1])) {
      --end;
    }
    if (end > known) {
      reach[last] = max(reach[last], end);
      used.extents = reach;
    }
  }
  return used;
}

/// Fills what lies outside the box of `used` extents, from `axis` on.
template <class T>
void restore_padding(const ArrayRef<T>& chunk, const int64_t* used, T padding, int axis = 0) {
  const ArrayShape& whole = chunk.shape;
  const int64_t stride = whole.strides[axis];
  std::fill(chunk.data + used[axis] * stride, chunk.data + whole.extents[axis] * stride, padding);
  if (!std::equal(used + axis + 1, used + whole.rank, whole.extents.begin() + axis + 1)) {
    for (int64_t i = 0; i < used[axis]; ++i) {
      restore_padding<T>({chunk.data + i * stride, whole}, used, padding, axis + 1);
    }
  }
}

template <class T> uint64_t encode(const Settings& settings, T* values, const Allocate& allocate) {
  swap_if_big_endian(settings, values);
  const T fill = fill_of<T>(settings);
  const ArrayRef<const T> used{values, without_padding<T>({values, settings.chunk}, fill)};
  return host::PlainCodec<T>().compress(
      used, settings.accuracy(), settings.has_fill ? std::optional(FillValue{fill}) : std::nullopt,
      static_cast<uint32_t*>(allocate(host::PlainCodec<T>::max_bytes(used))));
}

template <class T>
void decode(const Settings& settings, const Container& container, const void* stream, T* values) {
  const ArrayShape& chunk = settings.chunk;
  restore_padding<T>({values, chunk}, container.header.extents, fill_of<T>(settings));
  host::PlainCodec<T>().decompress(container, static_cast<const uint32_t*>(stream),
                                   {values, chunk});
  swap_if_big_endian(settings, values);
}

} // namespace

uint64_t encode_chunk(const Settings& settings, void* values, uint64_t bytes,
                      const Allocate& allocate) {
  if (bytes != settings.chunk_bytes()) {
    fail("hdf5", "a chunk has ", bytes, " bytes, but the filter was set up for ",
         settings.chunk_bytes());
  }
  return settings.value_bytes == 4 ? encode(settings, static_cast<float*>(values), allocate)
                                   : encode(settings, static_cast<double*>(values), allocate);
}

uint64_t decode_chunk(const Settings& settings, const void* stream, uint64_t bytes,
                      const Allocate& allocate) {
  check_alignment("hdf5", stream);
  const Container container = Container::read("hdf5", bytes, static_cast<const uint8_t*>(stream));
  const Header& header = container.header;
  const ArrayShape& chunk = settings.chunk;
  if (header.value_bytes != settings.value_bytes || header.rank != chunk.rank ||
      !std::equal(header.extents, header.extents + chunk.rank, chunk.extents.begin(),
                  std::less_equal<>())) {
    fail("hdf5", "a stream of ", extents_text(header.extents, header.rank), " values of ",
         header.value_bytes, " bytes does not fit a chunk of ",
         extents_text(chunk.extents.data(), chunk.rank), " values of ", settings.value_bytes);
  }
  void* values = allocate(settings.chunk_bytes());
  settings.value_bytes == 4 ? decode(settings, container, stream, static_cast<float*>(values))
                            : decode(settings, container, stream, static_cast<double*>(values));
  return settings.chunk_bytes();
}

} // namespace blockwise::hdf5
