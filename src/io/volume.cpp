#include "io/stored_array.hpp"

#include <blockwise/error.hpp>

#include <algorithm>

namespace blockwise::detail {
namespace {

VolumeHeader first_words(const InputFile& file) {
  VolumeHeader header{};
  if (file.size() >= sizeof(header)) {
    file.read(0, sizeof(header), header.data());
  }
  return header;
}

} // namespace

// A float of ordinary size, read as an integer, is far above the limit.
bool is_volume(const InputFile& file) {
  const VolumeHeader header = first_words(file);
  return std::ranges::all_of(header, [](int32_t n) { return n > 0 && n < 1 << 24; });
}

std::string volume_header(StoredArray& stored, const BlockShape& block) {
  const ArrayInfo& info = stored.info;
  if (info.type != DType::float32 || info.extents.size() != 3 || block.rank != 3) {
    fail("write_volume", "a volume and its blocks have 3 axes and hold float32, but this is ",
         extents_text(info.extents), " of ", name_of(info.type), " in blocks of rank ", block.rank);
  }
  VolumeHeader header{};
  for (int axis = 0; axis < 3; ++axis) {
    const int edge = block.edges[axis];
    const int64_t extent = info.extents[axis];
    if (edge < 1 || extent % edge != 0 || extent == 0 || extent / edge > INT32_MAX) {
      fail("write_volume", "a volume is 1 to 2^31 - 1 whole blocks along each axis, but axis ",
           axis, " has ", extent, " cells in blocks of ", edge);
    }
    stored.block[axis] = header[2 - axis] = edge;
    header[5 - axis] = int32_t(extent / edge);
  }
  return {reinterpret_cast<const char*>(header.data()), sizeof(header)};
}

StoredArray read_volume_header(const InputFile& file) {
  const auto header = first_words(file);
  if (*std::ranges::min_element(header) < 1) {
    throw Error(file.path() + " is not a volume file: it does not start with six positive int32");
  }
  StoredArray stored{{}, FileKind::volume, sizeof(header)};
  for (int axis = 0; axis < 3; ++axis) {
    stored.block[axis] = header[2 - axis];
    stored.info.extents.push_back(stored.block[axis] * header[5 - axis]);
  }
  return stored;
}

} // namespace blockwise::detail
