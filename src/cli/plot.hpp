#pragma once

#include "cli/commands.hpp"

namespace blockwise::cli {

/// Writes a PNG of the slice through the worst cell, or the middle one: the expected values, the
/// actual ones, and their difference. The arrays are not empty. Kokkos must be running.
Plotted plot_slice(const detail::OutputFile& file, const Input& expected, const Input& actual,
                   const Comparison& comparison);

} // namespace blockwise::cli
