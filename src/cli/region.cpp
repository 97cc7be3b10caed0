#include "cli/region.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <regex>

namespace blockwise::cli {

Region parse_region(const std::string& text, const std::vector<std::int64_t>& extents) {
  const auto ranges = std::size_t(std::count(text.begin(), text.end(), ',') + 1);
  if (ranges != extents.size()) {
    throw Error("--region has " + std::to_string(ranges) + " ranges, but the field has " +
                std::to_string(extents.size()) + " axes; write : for a whole axis");
  }
  const std::regex pattern(R"(\s{0,9}(?:(\d{1,18})|(\d{0,18})\s{0,9}:\s{0,9}(\d{0,18}))\s{0,9})");
  std::istringstream parts(text);
  Region region;
  for (const std::int64_t extent : extents) {
    std::string part;
    std::getline(parts, part, ',');
    std::smatch match;
    if (!std::regex_match(part, match, pattern)) {
      throw Error("--region needs START:STOP or an index, with no signs or steps, not '" + part +
                  "'");
    }
    const auto number = [&](int group, std::int64_t absent) {
      return match.length(group) > 0 ? std::stoll(match[group]) : absent;
    };
    const std::int64_t start = number(1, number(2, 0));
    const std::int64_t stop = match[1].matched ? start + 1 : number(3, extent);
    if (start > stop || stop > extent) {
      throw Error("--region range '" + part + "' is not within 0:" + std::to_string(extent));
    }
    region.origin.push_back(start);
    region.extents.push_back(stop - start);
  }
  return region;
}

} // namespace blockwise::cli
