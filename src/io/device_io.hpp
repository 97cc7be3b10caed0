// read_box and write_box for device memory. Both fence.
#pragma once

#include "io/stored_array.hpp"

namespace blockwise::detail::device {

template <class Exec>
void read_box(const Exec& exec, const OpenArray& open, const PerAxis& origin,
              const TypedArray<void>& box);

template <class Exec>
void write_array(const Exec& exec, const OutputFile& file, const StoredArray& stored,
                 const TypedArray<const void>& array);

} // namespace blockwise::detail::device
