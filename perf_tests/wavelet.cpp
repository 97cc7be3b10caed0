#include "peers/peers.hpp"
#include "spaces.hpp"

#include <blockwise/wavelet.hpp>

namespace bench {

template <class Exec, class T> Flat<Exec, T> scrambled(std::int64_t size) {
  Flat<Exec, T> values("values", size);
  Kokkos::parallel_for(
      Range<Exec>(0, size), KOKKOS_LAMBDA(std::int64_t i) {
        const std::uint64_t mixed = std::uint64_t(i) * 0x9E3779B97F4A7C15U;
        values(i) = T((mixed ^ mixed >> 29) * 0xD1342543DE82EF95U >> 40) * T(0x1p-23) - 1;
      });
  return values;
}

namespace {

using blockwise::BlockShape;

/// `transform(exec, data, inverse)` works on `size` values.
template <class Exec, class T, class Transform>
void add_both_ways(const std::string& row, const std::string& name, std::int64_t size,
                   Transform transform, const std::string& peer_name = "",
                   const std::function<void(T*, bool)>& peer = {}) {
  for (const bool inverse : {false, true}) {
    add_case(row, name + (inverse ? ", inverse" : ", forward"), Exec::name(), [=](Case& current) {
      const Exec exec;
      const auto input = scrambled<Exec, T>(size);
      const Flat<Exec, T> work("work", size);
      const auto copy = [&] {
        if constexpr (blockwise::detail::runs_on_host<Exec>) {
          std::memcpy(work.data(), input.data(),
                      size * sizeof(T)); // deep_copy would use every thread
        } else {
          Kokkos::deep_copy(exec, work, input);
          exec.fence();
        }
      };
      const auto ours = [&] {
        transform(exec, work.data(), inverse);
        exec.fence();
      };
      std::vector<Contender> contenders{{"Blockwise", ours, copy}, {"copy", copy}};
      if (!peer_name.empty()) {
        contenders.push_back({peer_name,
                              peer ? [&] { peer(work.data(), inverse); } : std::function<void()>(),
                              copy});
      }
      current.compare(contenders, double(size) / 1e9, "Gcell/s");
      const auto expected = scrambled<Host, T>(size);
      transform(Host(), expected.data(), inverse);
      require(same_bytes(expected, work), "the result differs from the host's");
    });
  }
}

template <class Exec, class T>
void add_batch(const std::string& row, const std::string& name, int edge, std::int64_t bytes,
               const std::string& peer_name = "", const PeerWavelet& peer = {}) {
  const std::int64_t size = (options().small ? 1 << 20 : bytes) / std::int64_t(sizeof(T));
  std::function<void(T*, bool)> call_peer;
  if constexpr (std::is_same_v<T, float>) {
    if (peer) {
      call_peer = [=](float* cubes, bool inverse) {
        peer(cubes, edge, size / edge / edge / edge, inverse);
      };
    }
  }
  const auto transform = [=](auto exec, T* data, bool inverse) {
    const Flat<decltype(exec), T> batch(data, size);
    const BlockShape shape{edge, edge, edge};
    inverse ? blockwise::inverse_wavelet_batch(exec, batch, shape)
            : blockwise::forward_wavelet_batch(exec, batch, shape);
  };
  add_both_ways<Exec, T>(row, name, size, transform, peer_name, call_peer);
}

template <class Exec, class Data, class Layout, class... Extent>
void add_view(const std::string& row, const std::string& name, const BlockShape& shape,
              Extent... extents) {
  using T = typename Kokkos::View<Data>::value_type;
  const int shrink = !options().small ? 1 : sizeof...(extents) == 3 ? 10 : 100;
  const auto transform = [=](auto exec, T* data, bool inverse) {
    const Kokkos::View<Data, Layout, typename decltype(exec)::memory_space> field(
        data, (extents / shrink)...);
    inverse ? blockwise::inverse_wavelet(exec, field, shape)
            : blockwise::forward_wavelet(exec, field, shape);
  };
  add_both_ways<Exec, T>(row, name, (std::int64_t(extents / shrink) * ...), transform);
}

} // namespace

void add_wavelet_cases() {
  using Left [[maybe_unused]] = Kokkos::LayoutLeft;
  using Right [[maybe_unused]] = Kokkos::LayoutRight;
#if defined(BLOCKWISE_ENABLE_DEVICE)
  using Device = blockwise::detail::DeviceSpace;
  const std::int64_t two_gib = std::int64_t(2) << 30;
  add_batch<Device, float>("W1", "32-cubes", 32, two_gib, "cuda-compress", cuda_compress_wavelet());
  add_batch<Device, float>("W2", "8-cubes", 8, two_gib, "cuda-compress", cuda_compress_wavelet());
  add_view<Device, float***, Left>("W3", "1000x1000x500 left", {32, 32, 32}, 1000, 1000, 500);
  add_view<Device, float***, Right>("W3", "1000x1000x500 right", {32, 32, 32}, 1000, 1000, 500);
  add_view<Device, float***, Left>("W3", "1000x1000x500 in 16-cubes", {16, 16, 16}, 1000, 1000,
                                   500);
  add_view<Device, float***, Left>("W3", "1000x1000x500 in 8-cubes", {8, 8, 8}, 1000, 1000, 500);
  add_batch<Device, float>("W3", "16-cubes", 16, two_gib);
  for (const int edge : {8, 16, 32}) {
    add_batch<Device, double>("W3", "double " + std::to_string(edge) + "-cubes", edge, two_gib);
  }
  for (const int edge : {16, 32, 64, 128, 256}) {
    add_view<Device, float**, Left>("W3", "2-D in " + std::to_string(edge) + "-squares",
                                    {edge, edge}, 20000, 25000);
  }
  add_view<Device, float*, Left>("W3", "1-D in 32s", BlockShape{32}, 500000003);
#endif
#if defined(BLOCKWISE_ENABLE_SERIAL)
  using OneCore = Kokkos::Serial;
  add_batch<OneCore, float>("W4", "32-cubes", 32, 256 << 20, "CvxCompress", cvxcompress_wavelet());
  add_batch<OneCore, float>("W4", "8-cubes", 8, 256 << 20, "CvxCompress", cvxcompress_wavelet());
  add_batch<OneCore, float>("W4", "16-cubes", 16, 256 << 20, "CvxCompress", cvxcompress_wavelet());
  add_batch<OneCore, double>("W4", "double 32-cubes", 32, 256 << 20);
  add_view<OneCore, float***, Left>("W4", "500x500x250 left", {32, 32, 32}, 500, 500, 250);
  add_view<OneCore, float**, Right>("W4", "2-D in 128-squares", {128, 128}, 8000, 8000);
#endif
}

} // namespace bench
