// The fields that the compressor is measured on, and how far a restored one is from them.
#pragma once

#include "peers/peers.hpp"
#include "spaces.hpp"

#include <acoustic_wave.hpp>
#include <blockwise/io.hpp>

#include <filesystem>
#include <map>

namespace bench {

/// In C order.
template <class T> struct HostField {
  std::vector<std::size_t> extents;
  std::vector<T> values;

  [[nodiscard]] PeerField at(const void* data) const {
    return {const_cast<void*>(data), extents, sizeof(T)};
  }
  [[nodiscard]] double bytes() const { return double(values.size() * sizeof(T)); }

  [[nodiscard]] double range() const {
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    return double(*high) - *low;
  }

  /// Infinite if a NaN came back.
  [[nodiscard]] double largest_error(const T* restored) const {
    double largest = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      largest = std::max(
          largest, std::isnan(restored[i]) ? HUGE_VAL : std::abs(double(values[i]) - restored[i]));
    }
    return largest;
  }

  [[nodiscard]] double psnr(const T* restored) const {
    double squares = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      squares += std::pow(double(values[i]) - restored[i], 2);
    }
    return 20 * std::log10(range() / std::sqrt(squares / double(values.size())));
  }

  /// A View of `data` with these extents. With LayoutLeft it is the transpose, so memory is the
  /// same.
  template <class Exec, class Layout = Kokkos::LayoutRight, class U>
  [[nodiscard]] auto view(U* data) const {
    const PeerField shape = at(data);
    const bool left = std::is_same_v<Layout, Kokkos::LayoutLeft>;
    return Kokkos::View<U***, Layout, typename Exec::memory_space>(
        data, shape.extent(left ? 0 : 2), shape.extent(1), shape.extent(left ? 2 : 0));
  }
};

template <class Exec> HostField<float> simulate_wave(int n) {
  example::AcousticWave wave(Exec(), n);
  wave.advance(wave.busy_step());
  const typename example::AcousticWave<Exec>::Field dense("wave", n, n, n);
  Kokkos::deep_copy(dense, wave.pressure());
  HostField<float> field{std::vector<std::size_t>(3, n), std::vector<float>(dense.size())};
  Kokkos::deep_copy(field.view<Host>(field.values.data()), dense);
  return field;
}

/// The path of the file in the data folder whose name starts with `prefix`.
inline std::string data_path(const std::string& prefix) {
  for (const auto& entry : std::filesystem::directory_iterator(options().data)) {
    if (entry.path().filename().string().starts_with(prefix) &&
        entry.path().extension() == ".npy") {
      return entry.path();
    }
  }
  throw std::runtime_error("the data folder has no " + prefix + "*.npy");
}

inline bool has_data() { return options().small || !options().data.empty(); }

/// A small run has no data folder, and takes a small wavefield instead.
template <class T> HostField<T> load_field(const std::string& prefix) {
  if (options().small) {
    const auto wave = simulate_wave<Host>(40);
    return {wave.extents, {wave.values.begin(), wave.values.end()}};
  }
  const auto file = blockwise::open_npy(data_path(prefix));
  const blockwise::ArrayInfo& info = file.info();
  require(info.type == blockwise::dtype_of<T> && info.order == blockwise::Order::c,
          prefix + " has another type or order than expected");
  HostField<T> field{{info.extents.begin(), info.extents.end()}, std::vector<T>(info.size())};
  if (info.extents.size() == 2) {
    read_array(Host(), file,
               Kokkos::View<T**, Host>(field.values.data(), info.extents[0], info.extents[1]));
  } else {
    read_array(Host(), file, field.template view<Host>(field.values.data()));
  }
  return field;
}

/// Mirrored and tiled to a cube.
inline HostField<float> tile_to_cube(const HostField<float>& part, std::size_t n) {
  const auto mirrored = [&](std::size_t i, int axis) {
    const std::size_t phase = i % (2 * part.extents[axis]);
    return std::min(phase, 2 * part.extents[axis] - 1 - phase);
  };
  HostField<float> cube{{n, n, n}, std::vector<float>(n * n * n)};
  for (std::size_t row = 0; row < n * n; ++row) {
    const float* source =
        &part.values[(mirrored(row / n, 0) * part.extents[1] + mirrored(row % n, 1)) *
                     part.extents[2]];
    for (std::size_t x = 0; x < n; ++x) {
      cube.values[row * n + x] = source[mirrored(x, 2)];
    }
  }
  return cube;
}

/// The largest setting, to 0.3%, at which `passes` holds; it must hold for all smaller ones.
template <class Passes> double largest_passing(double guess, Passes passes) {
  double low = guess / 4096;
  double high = guess * 4096;
  while (high > low * 1.003) {
    const double middle = std::sqrt(low * high);
    (passes(middle) ? low : high) = middle;
  }
  return low;
}

/// The setting at which a peer on the host keeps the bound.
template <class T>
double setting_for(const PeerCodec& peer, const HostField<T>& field, double bound) {
  std::vector<T> restored(field.values.size());
  return peer.bounded ? bound : largest_passing(bound / field.range(), [&](double setting) {
    peer.compress(setting);
    peer.decompress(restored.data());
    return field.largest_error(restored.data()) <= bound;
  });
}

} // namespace bench
