#pragma once

#include "compress/format/container.hpp"

#include <blockwise/detail/io/npy.hpp>
#include <blockwise/error.hpp>

namespace blockwise::cli {

/// Checks that the file is one whole stream.
inline StreamInfo read_stream_file(const char* command, detail::InputFile& file) {
  const std::string context = command + (" " + file.path());
  StreamInfo info = detail::Container::read(context.c_str(), file.size(), file.map()).info();
  if (info.bytes != file.size()) {
    detail::fail(context.c_str(), "the file has ", file.size() - info.bytes,
                 " bytes after the end of its stream");
  }
  return info;
}

inline detail::ArrayLayout layout_of(const StreamInfo& info) {
  return {info.extents, int(info.type), info.first_index_fastest};
}

} // namespace blockwise::cli
