#include "cli/picture.hpp"

#include <blockwise/error.hpp>

#include <png.h>

#include <algorithm>
#include <cmath>

namespace blockwise::cli {

Colour colour_of(double value, double low, double high, const Ramp& ramp) {
  if (!std::isfinite(value)) {
    return {255, 0, 255};
  }
  const long double place = (value - static_cast<long double>(low)) / (high / 2.0L - low / 2.0L);
  const double along = std::isnan(place) ? 1 : std::clamp(double(place), 0.0, 2.0);
  const int half = int(along > 1);
  Colour colour;
  for (int i = 0; i < 3; ++i) {
    colour[i] = std::uint8_t(
        std::lround(ramp[half][i] + (along - half) * (ramp[half + 1][i] - ramp[half][i])));
  }
  return colour;
}

void write_png(const detail::OutputFile& file, const std::vector<Colour>& pixels,
               std::int64_t width) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = png_uint_32(width);
  image.height = png_uint_32(pixels.size() / width);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<char> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw Error(std::string("cannot encode the picture: ") + image.message);
  }
  file.write(0, size, bytes.data());
}

} // namespace blockwise::cli
