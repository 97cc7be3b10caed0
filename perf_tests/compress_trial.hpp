#pragma once

#include "fields.hpp"

#include <blockwise/compress.hpp>

namespace bench {

using blockwise::AbsoluteError;
using blockwise::Accuracy;
using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;

/// A field on an execution space, with a plan and buffers for it.
template <class Exec, class T, class Layout = Right> struct Trial {
  using Flat = Kokkos::View<T*, typename Exec::memory_space>;

  explicit Trial(const HostField<T>& host_field)
      : field(host_field), input("input", field.values.size()), output("output", input.size()),
        buffer("buffer", blockwise::max_compressed_size(view(input))), plan(Exec(), view(input)) {
    Kokkos::deep_copy(input,
                      Kokkos::View<const T*, Kokkos::HostSpace>(field.values.data(), input.size()));
  }

  [[nodiscard]] auto view(const Flat& flat) const {
    return field.template view<Exec, Layout>(flat.data());
  }
  void compress(const Accuracy& accuracy) { bytes = plan.compress(view(input), accuracy, buffer); }
  void decompress() { plan.decompress(buffer, view(output)); }

  /// Times one way beside the peers at their settings, then checks the stream and the values.
  void time(Case& current, bool compresses, const Accuracy& accuracy,
            const std::vector<PeerCodec>& peers, const std::vector<double>& settings,
            bool only_fastest_peer) {
    compress(accuracy);
    std::vector<Contender> contenders{
        {"Blockwise", [&] { compresses ? compress(accuracy) : decompress(); }}};
    for (std::size_t i = 0; i < peers.size(); ++i) {
      contenders.push_back({peers[i].name, {}});
      if (peers[i].compress) {
        peers[i].compress(settings[i]);
        contenders.back().run = [&, i] {
          compresses ? void(peers[i].compress(settings[i])) : peers[i].decompress(output.data());
        };
      }
    }
    for (Contender& contender : contenders) {
      contender.restore = [&] { Kokkos::deep_copy(output, T(0)); }; // cuSZp skips blocks of zeros
    }
    const auto rates = current.rates(contenders, field.bytes() / 1e9);
    const std::size_t fastest = std::max_element(rates.begin() + 1, rates.end()) - rates.begin();
    for (std::size_t i = 1; i < rates.size(); ++i) {
      if (!only_fastest_peer || i == fastest) {
        current.report(rates[0].value_or(0), contenders[i].name, rates[i], "GB/s");
      }
    }
    if (compresses) {
      decompress();
    }
    check(accuracy);
  }

  void check(const Accuracy& accuracy) const {
    const auto expected = blockwise::compress(
        Host(), field.template view<Host, Layout>(field.values.data()), accuracy);
    require(same_bytes(expected,
                       Kokkos::subview(buffer, std::pair<std::size_t, std::size_t>(0, bytes))),
            "the stream differs from the host's");
    const auto restored = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), output);
    require(accuracy.mode == blockwise::Mode::psnr
                ? field.psnr(restored.data()) >= accuracy.setting
                : field.largest_error(restored.data()) <=
                      blockwise::stream_info(Host(), expected).bound,
            "the restored field is not as close as promised");
  }

  const HostField<T>& field;
  Flat input;
  Flat output;
  blockwise::Stream<Exec> buffer;
  blockwise::Compressor<Exec, T> plan;
  std::uint64_t bytes = 0;
};

} // namespace bench
