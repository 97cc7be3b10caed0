// What the snapshot store costs a simulation, and how fast each of its tiers is.
#include "fields.hpp"

#include <blockwise/compare.hpp>
#include <blockwise/snapshot_store.hpp>

#include <random>

namespace bench {
namespace {

using blockwise::SnapshotOptions;

struct Tier {
  const char* name;
  double device_fields; ///< the device budget, in plain fields
  bool spills_to_file;
};

/// Between them: all on the device; a stage on the device or the host; and the file.
constexpr Tier tiers[] = {
    {"device", 12, false}, {"host", 2.2, false}, {"tight device", 0.2, false}, {"file", 0, true}};

template <class Exec, class View>
auto store_for(const View& field, const Tier& tier, double bound) {
  SnapshotOptions options;
  options.device_bytes = blockwise::Compressor(Exec(), field).workspace_bytes() +
                         std::uint64_t(tier.device_fields * double(field.size() * sizeof(float)));
  if (tier.spills_to_file) {
    options.host_bytes = 0;
    options.file = std::filesystem::temp_directory_path() /
                   ("blockwise-bench-" + std::to_string(std::random_device()()));
    options.mode = blockwise::FileMode::scratch;
  }
  return blockwise::SnapshotStore(Exec(), field, blockwise::AbsoluteError{bound}, options);
}

template <class Exec, class View> double bound_for(const View& field) {
  const blockwise::ValueRange range = blockwise::value_range(Exec(), field);
  return 1e-3 * (range.high() - range.low());
}

template <class Exec, class Store, class View>
void check_step(Store& store, int step, const View& expected, double bound) {
  const typename example::AcousticWave<Exec>::Field restored(
      "restored", expected.extent(0), expected.extent(1), expected.extent(2));
  store.get(step, restored);
  require(blockwise::compare(Exec(), expected, restored).absolute.max <= bound,
          "a snapshot misses its bound");
}

/// Both contenders run the same simulation, through the 1200 steps that end at its busiest.
template <class Exec> void time_simulation(Case& current, int n, const Tier& tier, bool backwards) {
  using Wave = example::AcousticWave<Exec>;
  Wave keeping(Exec(), n);
  Wave plain(Exec(), n);
  const int snapshots = std::max(keeping.busy_step() / 150, 1); // in one timed run
  plain.advance(plain.busy_step());
  const double bound = bound_for<Exec>(plain.pressure());
  plain = Wave(Exec(), n);
  plain.advance(plain.busy_step() / 5);
  keeping.advance(plain.busy_step() / 5);

  auto store = store_for<Exec>(keeping.pressure(), tier, bound);
  const typename Wave::Field incident("incident", n, n, n);
  int kept = 0;
  const auto forward = [&] {
    for (int i = 0; i < snapshots; ++i) {
      keeping.advance(10);
      store.put(++kept, keeping.pressure());
    }
    require(store.contains(kept), "a snapshot is missing"); // waits for it
  };
  const auto backward = [&] {
    for (int i = 0; i < snapshots; ++i) {
      store.get(kept--, incident);
      keeping.advance(10);
    }
    Exec().fence();
  };
  const auto keep_none = [&] {
    plain.advance(10 * snapshots);
    Exec().fence();
  };
  if (backwards) {
    for (int run = 0; run < 12; ++run) {
      forward();
    }
    check_step<Exec>(store, kept, keeping.pressure(), bound);
    plain.advance(120 * snapshots);
  }
  current.compare({{"Blockwise", backwards ? std::function(backward) : std::function(forward)},
                   {"keeping none", keep_none}},
                  10.0 * snapshots * n * n * n / 1e9, "Gcell/s");
  if (!backwards) {
    check_step<Exec>(store, kept, keeping.pressure(), bound);
  }
}

/// One call after another, with nothing to hide behind, beside the compressor alone.
template <class Exec> void time_calls(Case& current, int n, const Tier& tier, bool reads) {
  const HostField<float> rough = tile_to_cube(load_field<float>("vorticity"), n);
  const auto field = Kokkos::create_mirror_view_and_copy(
      typename Exec::memory_space(), rough.view<Host>(const_cast<float*>(rough.values.data())));
  const typename example::AcousticWave<Exec>::Field restored("restored", n, n, n);
  const double bound = bound_for<Exec>(field);
  const int calls = tier.spills_to_file ? 6 : 24;
  auto store = store_for<Exec>(field, tier, bound);
  blockwise::Compressor plan(Exec(), field);
  const blockwise::Stream<Exec> stream("stream", blockwise::max_compressed_size(field));
  const auto put_all = [&] {
    for (int step = 0; step < calls; ++step) {
      store.put(step, field);
    }
    require(store.contains(calls - 1), "a snapshot is missing");
  };
  const auto get_all = [&] {
    for (int step = calls; step-- > 0;) {
      store.get(step, restored);
    }
  };
  const auto plan_alone = [&] {
    for (int step = 0; step < calls; ++step) {
      reads ? plan.decompress(stream, restored)
            : void(plan.compress(field, blockwise::AbsoluteError{bound}, stream));
    }
  };
  put_all();
  plan.compress(field, blockwise::AbsoluteError{bound}, stream);
  current.compare({reads ? Contender{"Blockwise", get_all}
                         : Contender{"Blockwise", put_all, [&] { store.clear(); }},
                   {"a plan alone", plan_alone}},
                  calls * rough.bytes() / 1e9, "GB/s");
  check_step<Exec>(store, 0, field, bound);
}

template <class Exec> void add_cases() {
  const bool on_host = blockwise::detail::runs_on_host<Exec>;
  const int large = options().small ? 32 : on_host ? 128 : 512;
  for (const bool reads : {false, true}) {
    const auto add_wave = [&](const char* row, int n, const Tier& tier) {
      add_case(row,
               std::string(reads ? "read" : "keep") + " every tenth step, " + std::to_string(n) +
                   ", " + tier.name,
               Exec::name(),
               [=](Case& current) { time_simulation<Exec>(current, n, tier, reads); });
    };
    for (const Tier& tier : {tiers[0], tiers[2], tiers[3]}) {
      add_wave(reads || on_host ? "M3" : "M1", large, tier);
    }
    add_wave("M3", large * 3 / 8 + 8, tiers[0]);
    for (const Tier& tier : tiers) {
      if (has_data()) {
        add_case("M4", std::string(reads ? "get" : "put") + " rough fields, " + tier.name,
                 Exec::name(),
                 [=](Case& current) { time_calls<Exec>(current, large, tier, reads); });
      }
    }
  }
}

} // namespace

void add_snapshot_cases() {
#define BLOCKWISE_ADD(Space) add_cases<Space>();
  BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_ADD)
#undef BLOCKWISE_ADD
}

} // namespace bench
