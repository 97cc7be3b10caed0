#pragma once

#include "compress/format/container.hpp"
#include "io/file.hpp"

#include <blockwise/detail/array_ref.hpp>

namespace blockwise::cli {

/// Restores a box of a stream of any rank. Only one of the stream's own boxes is in memory at a
/// time. `box` has the stream's type.
void decode_box(const detail::InputFile& file, const detail::Container& stream,
                const detail::PerAxis& origin, const detail::TypedArray<void>& box);

} // namespace blockwise::cli
