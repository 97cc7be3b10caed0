// From values to colours, and from those to a PNG file.
#pragma once

#include "io/file.hpp"

#include <array>
#include <vector>

namespace blockwise::cli {

using Colour = std::array<std::uint8_t, 3>;
/// The colours of the low end, the middle and the high end.
using Ramp = std::array<Colour, 3>;

/// Magenta if the value is not finite.
Colour colour_of(double value, double low, double high, const Ramp& ramp);

void write_png(const detail::OutputFile& file, const std::vector<Colour>& pixels,
               std::int64_t width);

} // namespace blockwise::cli
