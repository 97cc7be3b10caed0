#pragma once

#include <cstdint>
#include <vector>

namespace blockwise {

/// Where a View lies in a larger array. Both lists have an entry for each index of the View.
struct GlobalBox {
  std::vector<std::int64_t> global_extents;
  std::vector<std::int64_t> origin;
};

} // namespace blockwise
