#pragma once

#include "compress/block/group_code.hpp"

#include <blockwise/detail/backend/scalar_lane.hpp>
#include <blockwise/value_range.hpp>

namespace blockwise::detail::scalar {

#include "compress/block/lane_math.inc"

} // namespace blockwise::detail::scalar
