// A simulation whose every step can be told from the others, and made again to check a snapshot.
#pragma once

#include "compress/round_trip.hpp"
#include "io/files.hpp"

#include <blockwise/random.hpp>
#include <blockwise/snapshot_store.hpp>

#include <numeric>

namespace test {

using blockwise::FileMode;
using blockwise::SnapshotOptions;
using Steps = std::vector<std::int64_t>;

inline Steps first_steps(std::int64_t count) {
  Steps steps(count);
  std::iota(steps.begin(), steps.end(), 0);
  return steps;
}

template <class T = float> struct Simulation {
  using Store = blockwise::SnapshotStore<Exec, T>;
  static constexpr double bound = 1e-3;

  Extents extents{20, 33, 40};
  Placed<T> field{Array<T>(extents), Layout::right_with_halo};

  /// The snapshots differ in size, by about a factor of three.
  [[nodiscard]] Array<T> values(std::int64_t step) const {
    return scaled(waves<T>(extents, 2000 << (step & 3) * 2), 1, double(step % 1000));
  }

  /// With room for `arena` bytes on the device, beside the workspace.
  [[nodiscard]] Store store(std::uint64_t arena, SnapshotOptions options = {},
                            double error = bound) const {
    options.device_bytes = blockwise::Compressor(Exec(), field.view()).workspace_bytes() + arena;
    return {Exec(), field.view(), AbsoluteError{error}, options};
  }

  /// Overwrites the field at once, as the next step would.
  void put(Store& store, std::int64_t step, std::optional<std::int64_t> like = {}) const {
    const Placed<T> now(values(like.value_or(step)), Layout::right_with_halo);
    store.put(step, now.view());
    blockwise::fill_uniform(Exec(), now.view(), blockwise::Seed{1});
    Exec().fence();
  }

  void check(Store& store, std::int64_t step, std::optional<std::int64_t> like = {}) const {
    CAPTURE(step);
    store.get(step, field.view());
    REQUIRE(misses(values(like.value_or(step)), field.fetch(), bound) == 0);
  }

  /// Checks all that the file holds, and returns its steps.
  [[nodiscard]] Steps checked_steps(const std::string& path) const {
    const blockwise::SnapshotFile file(path);
    for (const std::int64_t step : file.steps()) {
      CAPTURE(step);
      blockwise::decompress(Exec(), file.stream(Exec(), step), field.view());
      REQUIRE(misses(values(step), field.fetch(), bound) == 0);
    }
    return file.steps();
  }
};

} // namespace test
