// round_trip [FILE.npy | --size N]
// Compresses and restores a field, by default a simulated wavefield, and reports how that went.
#include "acoustic_wave.hpp"

#include <blockwise/compare.hpp>
#include <blockwise/compress.hpp>
#include <blockwise/io.hpp>

#include <algorithm>
#include <cstdio>
#include <string>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
template <class T> using Field = Kokkos::View<T***, Kokkos::LayoutRight>;

template <class Call> double best_seconds(Call call) {
  double best = HUGE_VAL;
  for (int run = 0; run < 5; ++run) {
    const Kokkos::Timer timer;
    call();
    best = std::min(best, timer.seconds());
  }
  return best;
}

template <class T> bool round_trip(const Field<T>& field) {
  const Exec exec;
  blockwise::Compressor plan(exec, field);
  const blockwise::Stream<Exec> buffer("buffer", blockwise::max_compressed_size(field));
  const Field<T> restored("restored", field.extent(0), field.extent(1), field.extent(2));
  const auto bytes = double(field.size() * sizeof(T));
  std::printf("%.1f MB of %s on %s\n\n", bytes / 1e6, sizeof(T) == 4 ? "float" : "double",
              Exec::name());
  std::printf("%9s %9s %13s %13s %15s %15s\n", "relative", "ratio", "bound", "largest error",
              "compress", "decompress");
  bool within = true;
  for (const double fraction : {1e-2, 1e-3, 1e-4}) {
    const double compress_seconds =
        best_seconds([&] { plan.compress(field, blockwise::RelativeError{fraction}, buffer); });
    const double decompress_seconds = best_seconds([&] { plan.decompress(buffer, restored); });
    const blockwise::StreamInfo info = blockwise::stream_info(exec, buffer);
    const double error =
        blockwise::compare(exec, field, restored, blockwise::Exact(), blockwise::Nans::equal)
            .absolute.max;
    within = within && error <= info.bound;
    std::printf("%9.0e %9.1f %13.6e %13.6e %10.2f GB/s %10.2f GB/s\n", fraction,
                bytes / double(info.bytes), info.bound, error, bytes / compress_seconds / 1e9,
                bytes / decompress_seconds / 1e9);
  }
  std::puts(within ? "\nEvery value came back within its bound." : "\nA VALUE MISSED ITS BOUND.");
  return within;
}

Field<float> simulate(int n) {
  example::AcousticWave wave(Exec(), n);
  std::printf("Simulating %d steps of an acoustic wave in a %d-cube\n", wave.busy_step(), n);
  std::fflush(stdout);
  wave.advance(wave.busy_step());
  Field<float> field("field", n, n, n);
  Kokkos::deep_copy(field, wave.pressure());
  return field;
}

/// A field of rank 1 or 2 gets further axes of extent 1.
template <class T> Field<T> load(const blockwise::ArrayFile& file) {
  auto extents = file.info().extents;
  const std::size_t rank = extents.size();
  extents.resize(3, 1);
  Field<T> field("field", extents[0], extents[1], extents[2]);
  if (rank == 1) {
    read_array(Exec(), file, Kokkos::subview(field, Kokkos::ALL, 0, 0));
  } else if (rank == 2) {
    read_array(Exec(), file, Kokkos::subview(field, Kokkos::ALL, Kokkos::ALL, 0));
  } else {
    read_array(Exec(), file, field);
  }
  return field;
}

bool run(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    return round_trip(simulate(192));
  }
  if (arguments.size() == 2 && arguments[0] == "--size") {
    return round_trip(simulate(std::max(std::stoi(arguments[1]), 16)));
  }
  if (arguments.size() != 1 || arguments[0].starts_with("--")) {
    throw std::runtime_error("usage: round_trip [FILE.npy | --size N]");
  }
  const auto file = blockwise::open_npy(arguments[0]);
  return file.info().type == blockwise::DType::float32 ? round_trip(load<float>(file))
                                                       : round_trip(load<double>(file));
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    return run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
