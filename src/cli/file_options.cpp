#include "cli/file_options.hpp"

#include "io/stored_array.hpp"

#include <blockwise/error.hpp>

#include <filesystem>
#include <regex>

namespace blockwise::cli {
namespace {

constexpr const char* raw_endings = "raw|bin|dat|f32|f64|d64";

bool ends_in(const std::string& path, const std::string& endings) {
  return std::regex_match(std::filesystem::path(path).extension().string(),
                          std::regex("\\.(" + endings + ")", std::regex::icase));
}

} // namespace

ArrayInfo parse_raw(const std::string& shape, const std::string& dtype, const std::string& order) {
  const std::regex pattern(
      R"(\s{0,9}[(\[]?\s{0,9}\d{1,18}(?:\s{0,9}[,xX]\s{0,9}\d{1,18}){0,7}[\s,]{0,9}[)\]]?\s{0,9})");
  if (!std::regex_match(shape, pattern)) {
    throw Error("--shape needs 1 to 8 extents, as in 100,500,500 or 100x500x500, not '" + shape +
                "'");
  }
  ArrayInfo info;
  const std::regex digits(R"(\d+)");
  for (std::sregex_iterator i(shape.begin(), shape.end(), digits), end; i != end; ++i) {
    info.extents.push_back(std::stoll(i->str()));
  }
  if (!detail::parse_type_string(dtype, info)) {
    throw Error("--dtype needs a NumPy type, such as float32, int16 or >f8, not '" + dtype + "'");
  }
  info.order = order == "F" ? Order::fortran : Order::c;
  return info;
}

detail::FileFormat parse_format(const std::string& name, const std::string& path, int block_edge) {
  if (name == "volume") {
    return {detail::FileKind::volume, Order::c, BlockShape{block_edge, block_edge, block_edge}};
  }
  const bool raw = name.empty() ? ends_in(path, raw_endings) : name == "raw";
  return {raw ? detail::FileKind::raw : detail::FileKind::npy};
}

void check_ending(const std::string& output, Content content) {
  const std::string endings[] = {std::string("npy|") + raw_endings, "bwz", "png"};
  constexpr const char* names[] = {"an array", "a .bwz stream", "a PNG picture"};
  for (const Content other : {Content::array, Content::stream, Content::picture}) {
    if (other != content && ends_in(output, endings[int(other)])) {
      throw Error("the output " + output + " is named like " + names[int(other)] +
                  ", but would hold " + names[int(content)]);
    }
  }
}

} // namespace blockwise::cli
