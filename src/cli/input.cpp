#include "cli/input.hpp"

#include "cli/stream_boxes.hpp"

#include <blockwise/error.hpp>

#include <filesystem>

namespace blockwise::cli {
namespace {

bool is_stream(const detail::InputFile& file) {
  std::uint32_t start = 0;
  file.read(0, std::min<std::uint64_t>(sizeof(start), file.size()), &start);
  return start == detail::stream_magic;
}

detail::Container read_stream(const detail::InputFile& file) {
  const std::string context = "reading " + file.path();
  auto container = detail::Container::read(
      context.c_str(), file.size(),
      [&](std::uint64_t offset, std::uint64_t bytes, void* to) { file.read(offset, bytes, to); });
  if (container.header.bytes != file.size()) {
    detail::fail(context.c_str(), "the file has ", file.size() - container.header.bytes,
                 " bytes after the end of its stream");
  }
  return container;
}

ArrayFile open_array(const detail::InputFile& file, const std::optional<ArrayInfo>& raw) {
  if (detail::is_npy(file) || detail::is_npz(file)) {
    return open_npy(file.path());
  }
  const std::string advice = "; if it holds raw values, give --shape and --dtype";
  // Raw integers can start like a volume, but then they lack the bytes of its header.
  if (detail::is_volume(file) &&
      (!raw || file.size() == raw->size() * sizeof(float) + sizeof(detail::VolumeHeader))) {
    try {
      return open_volume(file.path());
    } catch (const Error& error) {
      throw Error(std::string("as a volume, ") + error.what() + advice);
    }
  }
  if (!raw) {
    throw Error(file.path() + " is not a .npy, .bwz or volume file" + advice);
  }
  return open_raw(file.path(), *raw);
}

} // namespace

Input::Input(const std::string& path, const std::optional<ArrayInfo>& raw) : m_file(path) {
  if (is_stream(m_file)) {
    m_stream = std::make_shared<detail::Container>(read_stream(m_file));
    const StreamInfo stream = m_stream->info();
    m_info = {stream.type == ValueType::float32 ? DType::float32 : DType::float64, stream.extents,
              stream.first_index_fastest ? Order::fortran : Order::c};
  } else {
    m_array = open_array(m_file, raw);
    m_info = m_array->info();
  }
  if (raw && raw->extents != m_info.extents) {
    throw Error(path + " says that it is " + detail::extents_text(m_info.extents) +
                ", but --shape is " + detail::extents_text(raw->extents));
  }
}

const char* Input::format() const {
  constexpr const char* names[] = {"npy", "raw", "volume"};
  return m_array ? names[int(m_array->contents().stored.kind)] : "bwz";
}

std::optional<StreamInfo> Input::stream_info() const {
  return m_stream ? std::optional(m_stream->info()) : std::nullopt;
}

void Input::require_rank(int least, int most) const {
  if (const auto rank = int(m_info.extents.size()); rank < least || rank > most) {
    throw Error(path() + " has " + std::to_string(rank) + " dimensions; this subcommand takes " +
                std::to_string(least) + " to " + std::to_string(most));
  }
}

void Input::require_field() const {
  if (m_info.type != DType::float32 && m_info.type != DType::float64) {
    throw Error(path() + " holds " + name_of(m_info.type) + ", not float32 or float64");
  }
}

void Input::protect_from(const std::string& output) const {
  std::error_code no_output_yet;
  if (std::filesystem::equivalent(path(), output, no_output_yet)) {
    throw Error("the output " + output + " is the input file");
  }
}

void Input::read(const detail::PerAxis& origin, const detail::TypedArray<void>& box) const {
  if (m_array) {
    detail::read_box(m_array->contents(), origin, box);
  } else {
    decode_box(m_file, *m_stream, origin, box);
  }
}

} // namespace blockwise::cli
