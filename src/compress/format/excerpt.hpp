#pragma once

#include "compress/format/container.hpp"

namespace blockwise::detail {

/// A box with the payloads of some of its blocks only, so that a small region of a large file takes
/// little reading. The blocks are `count` along each axis, from `first`; damage to them stays
/// damage. It ends with `words_read_past_box`.
std::vector<uint32_t> read_excerpt(const BoxRecord& record, const uint32_t* first,
                                   const uint32_t* count, const Fetch& fetch);

} // namespace blockwise::detail
