// The compressor's speed. Timed calls are given the absolute bound, or for PSNR the range.
#include "compress_trial.hpp"

namespace bench {
namespace {

const char* way(bool compresses) { return compresses ? ", compress" : ", decompress"; }

/// The setting at which each peer keeps the bound.
std::vector<double> settings_for(const std::vector<PeerCodec>& peers, const HostField<float>& field,
                                 double bound) {
  std::vector<double> settings;
  settings.reserve(peers.size());
  for (const PeerCodec& peer : peers) {
    settings.push_back(peer.compress ? setting_for(peer, field, bound) : 0);
  }
  return settings;
}

/// What scripts/plot_ratio_and_speed.py draws. `peers_for(input)` gives the peers.
template <class Exec, class Make, class Peers>
void add_ratio_and_speed(const std::string& name, Make make, Peers peers_for) {
  for (const int digits : {2, 3, 4}) {
    add_case("P1", name + ", 1e-" + std::to_string(digits), Exec::name(), [=](Case& current) {
      const auto& field = make();
      const double bound = std::pow(10, -digits) * field.range();
      Trial<Exec, float> trial(field);
      const std::vector<PeerCodec> peers = peers_for(field.at(trial.input.data()));
      const std::vector<double> settings = settings_for(peers, field, bound);
      trial.time(current, true, AbsoluteError{bound}, peers, settings, false);
      for (std::size_t i = 0; i < peers.size(); ++i) {
        current.report(field.bytes() / double(trial.bytes), peers[i].name,
                       peers[i].compress
                           ? std::optional(field.bytes() / double(peers[i].compress(settings[i])))
                           : std::nullopt,
                       "ratio");
      }
    });
  }
}

#if defined(BLOCKWISE_ENABLE_DEVICE)
using Device = blockwise::detail::DeviceSpace;

int cube_edge() { return options().small ? 64 : 512; }

const HostField<float>& wave() {
  static const auto field = simulate_wave<Device>(cube_edge());
  return field;
}

const HostField<float>& rough() {
  static const auto field = tile_to_cube(load_field<float>("vorticity"), cube_edge());
  return field;
}

/// `make()` gives the field, and `choose(range)` the accuracy. cuSZp always gets 1e-3 of the range.
template <class Layout, class Make, class Choose>
void add_device_speed(const std::string& row, const std::string& name, Make make, Choose choose) {
  for (const bool compresses : {true, false}) {
    add_case(row, name + way(compresses), Device::name(), [=](Case& current) {
      const auto& field = make();
      const double range = field.range();
      Trial<Device, typename decltype(field.values)::value_type, Layout> trial(field);
      const auto peers = cuszp(field.at(trial.input.data()));
      trial.time(current, compresses, choose(range), peers, std::vector(peers.size(), 1e-3 * range),
                 true);
    });
  }
}

void add_device_ratio(const std::string& row, const std::string& name,
                      const HostField<float>& (*make)()) {
  add_case(row, name + ", ratio", Device::name(), [=](Case& current) {
    Trial<Device, float> trial(make());
    const double bound = 1e-3 * trial.field.range();
    trial.compress(AbsoluteError{bound});
    trial.decompress();
    trial.check(AbsoluteError{bound});
    std::pair<std::optional<double>, std::string> best{{}, "cuSZp"};
    for (const PeerCodec& peer : cuszp(trial.field.at(trial.input.data()))) {
      if (peer.compress) {
        best = std::max(best, {trial.field.bytes() / double(peer.compress(bound)), peer.name});
      }
    }
    current.report(trial.field.bytes() / double(trial.bytes), best.second, best.first, "ratio");
  });
}

/// The values of `rough` with other extents.
HostField<float> reshaped(const std::vector<std::size_t>& extents) {
  return {extents, rough().values};
}

void add_device_cases() {
  const auto bounded = [](double range) { return Accuracy(AbsoluteError{1e-3 * range}); };
  const auto psnr = [](double range) {
    return Accuracy(blockwise::Psnr{70, blockwise::ValueRange::between(0, range)});
  };
  add_device_speed<Right>("C1", "wave, right", wave, bounded);
  add_device_speed<Left>("C1", "wave, left", wave, bounded);
  add_device_speed<Right>("C3", "wave, 70 dB, right", wave, psnr);
  add_device_speed<Left>("C3", "wave, 70 dB, left", wave, psnr);
  add_device_ratio("C5", "wave", wave);
  add_ratio_and_speed<Device>("wave", wave, cuszp);
  add_case("C8", "field over workspace", Device::name(), [](Case& current) {
    const Trial<Device, float> trial(wave());
    current.report(trial.field.bytes() / double(trial.plan.workspace_bytes()), "limit", 10,
                   "ratio");
  });
  add_device_speed<Right>("X1", "wave, relative", wave,
                          [](double) { return Accuracy(blockwise::RelativeError{1e-3}); });
  if (!has_data()) {
    return;
  }
  add_device_speed<Right>("C2", "rough, right", rough, bounded);
  add_device_speed<Left>("C2", "rough, left", rough, bounded);
  add_device_ratio("C2", "rough", rough);
  const auto n = std::size_t(cube_edge());
  add_device_speed<Right>(
      "X1", "rough, double",
      [] {
        return HostField<double>{rough().extents, {rough().values.begin(), rough().values.end()}};
      },
      bounded);
  add_device_speed<Right>("X1", "rough, 2-D", [=] { return reshaped({n * n, n}); }, bounded);
  add_device_speed<Right>("X1", "rough, 1-D", [=] { return reshaped({n * n * n}); }, bounded);
  add_device_speed<Right>(
      "X1", "rough, 500-cube", [=] { return tile_to_cube(rough(), n - 12); }, bounded);
  add_device_speed<Right>(
      "X1", "rough, 128-cube", [=] { return tile_to_cube(rough(), n / 4); }, bounded);
}
#endif

template <class Exec>
void add_host_speed(const std::string& row, const std::string& name, const std::string& file) {
  for (const bool compresses : {true, false}) {
    add_case(row, name + way(compresses), Exec::name(), [=](Case& current) {
      const auto field = load_field<float>(file);
      const double bound = 1e-3 * field.range();
      Trial<Exec, float> trial(field);
      const PeerField input = field.at(trial.input.data());
      std::vector<PeerCodec> peers{cvxcompress(input, Exec().concurrency())};
      if (Exec().concurrency() == 1) {
        peers.insert(peers.end(), {zfp(input), sz3(input), sperr(input)});
      }
      trial.time(current, compresses, AbsoluteError{bound}, peers,
                 settings_for(peers, field, bound), false);
    });
  }
}

template <class Exec> void add_host_cases() {
  if (has_data()) {
    add_host_speed<Exec>("C4", "window", "wavefield");
    add_host_speed<Exec>("X2", "vorticity", "vorticity");
  }
}

} // namespace

void add_compress_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_device_cases();
#endif
#if defined(BLOCKWISE_ENABLE_OPENMP)
  add_host_cases<Kokkos::OpenMP>();
#endif
#if defined(BLOCKWISE_ENABLE_SERIAL)
  add_host_cases<Kokkos::Serial>();
  if (has_data()) {
    add_ratio_and_speed<Kokkos::Serial>(
        "window", [] { return load_field<float>("wavefield"); },
        [](const PeerField& input) {
          return std::vector{cvxcompress(input, 1), zfp(input), sz3(input), sperr(input)};
        });
  }
#endif
}

} // namespace bench
