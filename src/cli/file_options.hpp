// From the text of the options about files to what it means. Each throws on text that it cannot
// read.
#pragma once

#include <blockwise/detail/io/format.hpp>

namespace blockwise::cli {

/// `shape` is like "100,500,500" or "100x500x500", and `dtype` like "float32" or ">f4".
ArrayInfo parse_raw(const std::string& shape, const std::string& dtype, const std::string& order);

/// `name` is "npy", "raw" or "volume". If it is empty, the ending of the path decides.
detail::FileFormat parse_format(const std::string& name, const std::string& path, int block_edge);

enum class Content : std::uint8_t { array, stream, picture };

/// Throws if the ending belongs to other content. The path is then more likely a second input, as
/// from `compress *.npy`, which must not be replaced.
void check_ending(const std::string& output, Content content);

} // namespace blockwise::cli
