#pragma once

#include "hdf5/calling_library.hpp"

namespace blockwise::hdf5 {

/// Adds a new dataset's type, fill value and chunk shape to the filter's settings in its creation
/// properties. Throws if the filter cannot serve it.
void set_up_dataset(const CallingLibrary& library, hid_t properties, hid_t type);

} // namespace blockwise::hdf5
