#include "compress/host/plain_codec.hpp"

#include "compress/errors.hpp"
#include "compress/field_stack.hpp"
#include "compress/host/host_codec.hpp"
#include "compress/job_setup.hpp"

#include <cstring>

namespace blockwise::detail::host {
namespace {

std::vector<int64_t> first(const PerAxis& values, int count) {
  return {values.begin(), values.begin() + count};
}

std::vector<int> axes_of(const ArrayShape& shape) {
  return coded_axes(first(shape.extents, shape.rank), Order::c);
}

} // namespace

template <class T> struct PlainCodec<T>::Tiles {
  static_assert(CubeShape<T>::cells >= SheetShape::cells);
  alignas(64) uint8_t bytes[sizeof(T) * (encoder_tiles + working_tiles) * CubeShape<T>::cells];
};

template <class T> PlainCodec<T>::PlainCodec() : m_tiles(new Tiles) {}
template <class T> PlainCodec<T>::~PlainCodec() = default;

template <class T> Workers PlainCodec<T>::one_worker() {
  return {&m_control, m_tiles->bytes, sizeof(Tiles), 1};
}

template <class T> uint64_t PlainCodec<T>::max_bytes(const ArrayRef<const T>& array) {
  uint64_t bytes = 0;
  for_each_field(array, axes_of(array.shape), [&](const PerAxis& /*origin*/, const auto& field) {
    bytes += JobSetup<T>::max_bytes(field) + BoxRecord::words(array.shape.rank) * word_bytes;
  });
  return bytes + Header::words(array.shape.rank) * word_bytes;
}

template <class T>
uint64_t PlainCodec<T>::compress_field(const FieldRef<const T>& field, const Accuracy& accuracy,
                                       const Fill& fill, void* stream) {
  EncodeJob<T> job = JobSetup<T>::encoding(field, accuracy, fill);
  std::vector<uint32_t> progress(job.box.blocks());
  job.stream = static_cast<uint32_t*>(stream);
  job.capacity = JobSetup<T>::max_bytes(field) / word_bytes;
  job.progress = progress.data();
  job.workers = one_worker();
  Kernels<T>::encode(job, 0);
  Kernels<T>::finish(job);
  return m_control.outcome.bytes;
}

template <class T>
uint64_t PlainCodec<T>::compress(const ArrayRef<const T>& array, const Accuracy& accuracy,
                                 const Fill& fill, uint32_t* stream) {
  const int rank = array.shape.rank;
  const std::vector<int> axes = axes_of(array.shape);
  if (rank <= 3) {
    uint64_t bytes = 0;
    for_each_field(array, axes, [&](const PerAxis& /*origin*/, const auto& field) {
      bytes = compress_field(field, accuracy, fill, stream);
    });
    return bytes;
  }
  ContainerWriter writer(first(array.shape.extents, rank), false,
                         [stream](uint64_t offset, uint64_t bytes, const void* source) {
                           std::memcpy(stream + offset / word_bytes, source, bytes);
                         });
  std::vector<uint32_t> part;
  for_each_field(array, axes, [&](const PerAxis& origin, const auto& field) {
    part.resize(JobSetup<T>::max_bytes(field) / word_bytes);
    const uint64_t bytes = compress_field(field, accuracy, fill, part.data());
    writer.add(first(origin, rank), reinterpret_cast<const uint8_t*>(part.data()), bytes, axes);
  });
  return writer.finish();
}

template <class T>
void PlainCodec<T>::decompress(const Container& container, const uint32_t* stream,
                               const ArrayRef<T>& array) {
  for (const BoxRecord& record : container.records) {
    PerAxis origin;
    std::copy_n(record.origin, origin.size(), origin.begin());
    // A field has three axes, so the box's are renamed to those.
    FieldRef<T> field{array.data + offset_of(array.shape, origin), 3};
    Box box = record.box;
    for (uint8_t i = 0; i < 3; ++i) {
      field.strides[i] = box.axis[i] == no_axis ? 0 : array.shape.strides[box.axis[i]];
      box.axis[i] = i;
    }
    DecodeJob<T> job = JobSetup<T>::whole_field(box, field);
    job.words = stream + record.offset / word_bytes;
    job.size = record.bytes / word_bytes;
    job.workers = one_worker();
    Kernels<T>::decode(job, 0);
    Kernels<T>::finish(ReportJob{&m_control, false, {}, {}, job.words, job.size});
    if (m_control.outcome.status != Status::ok) {
      fail_on_damaged_block();
    }
  }
}

template class PlainCodec<float>;
template class PlainCodec<double>;

} // namespace blockwise::detail::host
