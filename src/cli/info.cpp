#include "cli/commands.hpp"
#include "cli/stream_file.hpp"

#include <nlohmann/json.hpp>

#include <iomanip>
#include <iostream>

namespace blockwise::cli {
namespace {

using Facts = nlohmann::ordered_json;

Facts array_facts(const char* format, const detail::ArrayLayout& layout, std::uint64_t bytes) {
  return {{"format", format},
          {"dtype", layout.value_bytes == 4 ? "float32" : "float64"},
          {"shape", layout.extents},
          {"order", layout.fortran_order ? "F" : "C"},
          {"bytes", bytes}};
}

Facts stream_facts(const StreamInfo& info) {
  const detail::ArrayLayout layout = layout_of(info);
  const bool psnr = info.mode == Mode::psnr;
  Facts facts = array_facts("bwz", layout, info.bytes);
  facts["version"] = info.version;
  facts["ratio"] = double(layout.size()) * layout.value_bytes / double(info.bytes);
  facts["mode"] = psnr ? "psnr" : info.mode == Mode::absolute ? "abs" : "rel";
  facts["setting"] = info.setting;
  facts[psnr ? "rmse" : "bound"] = info.bound;
  facts["boxes"] = info.boxes;
  facts["blocks"] = info.blocks;
  return facts;
}

} // namespace

void describe_file(const std::string& path, bool as_json) {
  detail::InputFile file(path);
  const Facts facts = detail::NpyReader::recognises(file)
                          ? array_facts("npy", detail::NpyReader(path).layout(), file.size())
                          : stream_facts(read_stream_file("info", file));
  if (as_json) {
    std::cout << facts.dump() << '\n';
  } else {
    for (const auto& fact : facts.items()) {
      const Facts& value = fact.value();
      std::cout << std::left << std::setw(9) << fact.key()
                << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
    }
  }
  if (!std::cout.flush()) {
    throw Error("cannot write to standard output");
  }
}

} // namespace blockwise::cli
