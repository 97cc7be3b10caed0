#pragma once

#include <vector>

namespace bench {

/// The bytes of a NanoVDB grid of the values that are not zero in a cube, x fastest.
std::vector<char> nanovdb_grid_of(const float* cube, int side);

} // namespace bench
