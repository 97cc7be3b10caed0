#include "cli/file_options.hpp"

#include "io/stored_array.hpp"

#include <blockwise/error.hpp>

#include <filesystem>
#include <regex>

namespace blockwise::cli {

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
  const bool raw =
      name.empty()
          ? std::regex_match(std::filesystem::path(path).extension().string(),
                             std::regex(R"(\.(raw|bin|dat|f32|f64|d64))", std::regex::icase))
          : name == "raw";
  return {raw ? detail::FileKind::raw : detail::FileKind::npy};
}

} // namespace blockwise::cli
