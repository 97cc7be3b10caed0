// reverse_time_migration [IMAGE.png [WIDTH]]
// Images a layered earth twice: with the source's wavefield in a snapshot store, and kept plainly.
#include "seismic_survey.hpp"

#include <blockwise/compare.hpp>
#include <blockwise/snapshot_store.hpp>

#include <png.h>

#include <algorithm>
#include <cstdio>
#include <map>

namespace {

using namespace example;
using Exec = Kokkos::DefaultExecutionSpace;

/// What a code does without the store.
class PlainSnapshots {
public:
  void put(int step, const Section& field) {
    m_fields[step] = Section("snapshot", field.extent(0), field.extent(1));
    Kokkos::deep_copy(m_fields[step], field);
  }
  void get(int step, const Section& field) const { Kokkos::deep_copy(field, m_fields.at(step)); }

private:
  std::map<int, Section> m_fields;
};

/// A reflector lies where the shot's wave meets the echoes, played backwards.
template <class Snapshots>
void migrate(const Traces& shot, const Traces& echoes, const Section& earth, Snapshots& snapshots,
             const Section& image) {
  constexpr int every = 4;
  const int steps = shot.extent_int(0);
  SeismicWave forward(earth);
  for (int step = 0; step < steps; ++step) {
    forward.advance(shot, step);
    if (step % every == 0) {
      snapshots.put(step, forward.pressure());
    }
  }
  SeismicWave backward(earth);
  const Section incident("incident", image.extent(0), image.extent(1));
  for (int step = steps - 1; step >= 0; --step) {
    backward.advance(echoes, step);
    if (step % every == 0) {
      snapshots.get(step, incident);
      const Section& returned = backward.pressure();
      for_inner_cells(
          "correlate", image, KOKKOS_LAMBDA(int z, int x) {
            image(z, x) += float(z - surface) * incident(z, x) * returned(z, x);
          });
    }
  }
}

void write_picture(const std::string& path, const Section& image) {
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), image);
  const std::size_t width = values.extent(1);
  const float* first = &values(surface, 0);
  const float* end = &values(values.extent(0) - sponge_cells, 0);
  const auto [low, high] = std::minmax_element(first, end);
  const float peak = std::max(-*low, *high);
  std::vector<std::uint8_t> greys(end - first);
  std::transform(first, end, greys.begin(),
                 [&](float value) { return 127.5F + 127 * value / peak; });
  png_image picture{};
  picture.version = PNG_IMAGE_VERSION;
  picture.width = png_uint_32(width);
  picture.height = png_uint_32(greys.size() / width);
  picture.format = PNG_FORMAT_GRAY;
  if (png_image_write_to_file(&picture, path.c_str(), 0, greys.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + picture.message);
  }
}

bool run(const std::string& path, int width) {
  constexpr int shots = 8;
  const int depth = width / 3 + 2 * sponge_cells;
  const int steps = 4 * width;
  const Section earth = earth_model(depth, width, Earth::layered);
  const Section smooth_earth = earth_model(depth, width, Earth::smooth);
  const Section uniform_earth = earth_model(depth, width, Earth::uniform);
  const Section image("image", depth, width);
  const Section plain_image("plain image", depth, width);

  blockwise::SnapshotOptions options;
  options.device_bytes = 256 << 20;
  blockwise::SnapshotStore store(Exec(), image, blockwise::RelativeError{1e-3}, options);
  PlainSnapshots plain;
  for (int i = 1; i <= shots; ++i) {
    const int place = width * i / (shots + 1);
    const Traces shot = shot_at(place, steps, width);
    const Traces echoes = echoes_of(shot, place, earth, uniform_earth);
    migrate(shot, echoes, smooth_earth, store, image);
    migrate(shot, echoes, smooth_earth, plain, plain_image);
  }
  write_picture(path, image);

  const blockwise::SnapshotUsage usage = store.usage();
  const double error = blockwise::compare(Exec(), plain_image, image).relative.l2;
  std::printf("%d shots in %d x %d cells on %s; the image is in %s\n", shots, depth, width,
              Exec::name(), path.c_str());
  std::printf("%d snapshots take %.1f MB instead of %.1f MB, which saves %.1f%%\n",
              int(usage.all.snapshots), double(usage.all.bytes) / 1e6,
              double(usage.plain_bytes) / 1e6,
              100 - 100 * double(usage.all.bytes) / double(usage.plain_bytes));
  std::printf("The image differs from the uncompressed run's by %.3f%% in the L2 norm\n",
              100 * error);
  return error < 0.01;
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const long width = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 300;
    if (argc > 3 || width < 120 || width > 5000 || (argc > 1 && argv[1][0] == '-')) {
      throw std::runtime_error("usage: reverse_time_migration [IMAGE.png [WIDTH, 120 to 5000]]");
    }
    return run(argc > 1 ? argv[1] : "image.png", int(width)) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
