#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace blockwise::cli {

struct Region {
  std::vector<std::int64_t> origin;
  std::vector<std::int64_t> extents;
};

/// Reads ranges like "0:64,10:20,:", one for each axis. A single index selects one layer.
Region parse_region(const std::string& text, const std::vector<std::int64_t>& extents);

} // namespace blockwise::cli
