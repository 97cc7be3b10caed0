#include "cli/stream_boxes.hpp"

#include "cli/runtime.hpp"

#include <blockwise/detail/compress/codec.hpp>

namespace blockwise::cli {

using namespace detail;

namespace {

/// The codec takes three axes, so each box goes to it as a stream of its own, indexed (x, y, z).
template <class T>
void decode_as(const InputFile& file, const Container& stream, const PerAxis& origin,
               const TypedArray<void>& box) {
  std::optional<Codec<Exec, T>> codec;
  for (const BoxRecord& record : stream.records) {
    Container alone{stream.header, {{record.box, 0, record.bytes, {}}}};
    alone.header.rank = 3;
    alone.header.bytes = record.bytes;
    for (uint8_t i = 0; i < 3; ++i) {
      alone.header.extents[i] = record.box.extent[i];
      alone.records[0].box.axis[i] = i;
    }
    FieldRef<T> overlap{static_cast<T*>(box.data), 3};
    Origin within(0);
    bool touched = true;
    for (int axis = 0; axis < box.shape.rank && touched; ++axis) {
      const auto i = std::find(record.box.axis, record.box.axis + 3, axis) - record.box.axis;
      const int64_t first = max(origin[axis], record.origin[axis]);
      const int64_t end = min(origin[axis] + box.shape.extents[axis],
                              record.origin[axis] + (i < 3 ? record.box.extent[i] : 1));
      touched = first < end;
      overlap.data += touched ? (first - origin[axis]) * box.shape.strides[axis] : 0;
      if (i < 3) {
        overlap.extents[i] = end - first;
        overlap.strides[i] = box.shape.strides[axis];
        within.indices[i] = first - record.origin[axis];
      }
    }
    if (touched) {
      const MappedBytes bytes(file, record.offset, record.bytes + words_read_past_box * word_bytes);
      if (!codec) {
        codec.emplace(Exec(), overlap.as_const());
      }
      codec->decompress(alone, bytes.data(), overlap, within);
    }
  }
}

} // namespace

void decode_box(const InputFile& file, const Container& stream, const PerAxis& origin,
                const TypedArray<void>& box) {
  with_real(box.type, [&](auto zero) { decode_as<decltype(zero)>(file, stream, origin, box); });
}

} // namespace blockwise::cli
