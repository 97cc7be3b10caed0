#include "io/convert.hpp"
#include "io/stored_array.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

namespace blockwise {
namespace detail {
namespace {

/// Nothing if the size exceeds what any file can hold.
std::optional<uint64_t> bytes_in(const ArrayInfo& info) {
  if (std::count(info.extents.begin(), info.extents.end(), 0) > 0) {
    return 0;
  }
  int64_t bytes = bytes_of(info.type);
  for (const int64_t extent : info.extents) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      return std::nullopt;
    }
  }
  return bytes;
}

/// `advice` is for a file that holds too much.
ArrayFile checked(const std::shared_ptr<OpenArray>& open, const char* advice = "") {
  const ArrayInfo& info = open->stored.info;
  const uint64_t held = open->file.size() - open->stored.offset;
  const auto needed = bytes_in(info);
  if (needed != held) {
    const bool longer = needed && held > *needed;
    throw Error(open->file.path() + (longer ? " is too long" : " is cut short") + ": it has " +
                std::to_string(held) + " bytes of values, but " + extents_text(info.extents) +
                " of " + name_of(info.type) + " takes " +
                (needed ? std::to_string(*needed) : "over 2^63") + (longer ? advice : ""));
  }
  return ArrayFile(open);
}

} // namespace

std::string extents_text(const std::vector<int64_t>& extents) {
  return extents_text(extents.data(), int(extents.size()));
}

StoredArray start_array(const OutputFile& file, const FileFormat& format, ArrayInfo info) {
  info.order = format.order.value_or(info.order);
  info.big_endian = false;
  StoredArray stored{std::move(info), format.kind};
  const std::string header = format.block                   ? volume_header(stored, *format.block)
                             : format.kind == FileKind::npy ? npy_header(stored.info)
                                                            : "";
  file.write(0, header.size(), header.data());
  stored.offset = header.size();
  return stored;
}

void check_type_and_rank(const ArrayFile& file, DType type, int rank) {
  const ArrayInfo& info = file.info();
  if (!widens(info.type, type)) {
    fail("read_array", file.path(), " holds ", name_of(info.type), ", which a View of ",
         name_of(type), " cannot hold without loss");
  }
  if (int(info.extents.size()) != rank) {
    fail("read_array", file.path(), " is ", extents_text(info.extents), ", but the View has rank ",
         rank);
  }
}

} // namespace detail

std::int64_t ArrayInfo::size() const {
  return std::int64_t(
      std::accumulate(extents.begin(), extents.end(), std::uint64_t(1), std::multiplies<>()));
}

const ArrayInfo& ArrayFile::info() const { return m_open->stored.info; }
const std::string& ArrayFile::path() const { return m_open->file.path(); }

ArrayFile open_npy(const std::string& path) {
  const auto open = std::make_shared<detail::OpenArray>(path);
  open->stored = detail::read_npy_header(open->file);
  // numpy.save can append further arrays to an open file, and they must not be dropped unnoticed.
  return detail::checked(open, "; save one array to a file");
}

ArrayFile open_raw(const std::string& path, const ArrayInfo& info) {
  if (std::ranges::any_of(info.extents, [](auto n) { return n < 0; })) {
    detail::fail("open_raw", "the extents ", detail::extents_text(info.extents),
                 " include a negative one");
  }
  const auto open = std::make_shared<detail::OpenArray>(path);
  open->stored.info = info;
  return detail::checked(open);
}

ArrayFile open_volume(const std::string& path) {
  const auto open = std::make_shared<detail::OpenArray>(path);
  open->stored = detail::read_volume_header(open->file);
  return detail::checked(open);
}

} // namespace blockwise
