// The subcommands. Each throws on failure.
#pragma once

#include <blockwise/accuracy.hpp>

#include <string>

namespace blockwise::cli {

struct Paths {
  std::string input;
  std::string output;
};

void compress_file(const Paths& paths, Accuracy accuracy, std::optional<FillValue> fill);
void decompress_file(const Paths& paths, const std::optional<std::string>& region);
void transform_file(const Paths& paths, int block_edge, bool inverse);
void describe_file(const std::string& path, bool as_json);

} // namespace blockwise::cli
