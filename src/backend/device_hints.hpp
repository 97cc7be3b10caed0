// Hints to the device compiler. None changes a result.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>

namespace blockwise::detail {

/// In a rare branch, keeps the compiler from computing it always and selecting the result.
BLOCKWISE_DEVICE void keep_branch() { asm volatile(""); }

} // namespace blockwise::detail
