#include "snapshot/steps.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <map>

namespace test {

TEMPLATE_TEST_CASE("Snapshots fill the device, the host and the file, and come back in reverse",
                   "[snapshot]", float, double) {
  const Simulation<TestType> simulation;
  const Folder folder;
  const std::uint64_t plain = simulation.values(0).values.size() * sizeof(TestType);
  // The smaller one leaves no room for the stage.
  const std::uint64_t arena = GENERATE_COPY(plain, 2 * plain + 2000);
  auto store = simulation.store(arena, {{}, 100'000, folder / "run.bws"});
  std::uint64_t bytes = 0;
  for (const std::int64_t step : first_steps(30)) {
    simulation.put(store, step);
    bytes += compressed(simulation.values(step), AbsoluteError{simulation.bound}).size();
    const blockwise::SnapshotUsage usage = store.usage();
    CHECK(usage.all.bytes == bytes);
    CHECK(usage.device.bytes + usage.host.bytes + usage.file.bytes == bytes);
    CHECK(usage.device.bytes <= arena);
    CHECK(usage.host.bytes <= 100'000);
    CHECK((usage.file.snapshots == 0 || usage.host.bytes > 50'000));
  }
  const blockwise::SnapshotUsage usage = store.usage();
  CHECK(std::min({usage.device.snapshots, usage.host.snapshots, usage.file.snapshots}) > 0);
  CHECK(usage.plain_bytes == 30 * plain);
  CHECK(simulation.checked_steps(folder / "run.bws") == first_steps(usage.file.snapshots));
  CHECK(store.steps() == first_steps(30));

  for (int step = 29; step >= 0; --step) {
    simulation.check(store, step);
    CHECK(store.erase(step));
    CHECK_FALSE(store.contains(step));
  }
  CHECK(store.usage().all.bytes == 0);
  CHECK(folder.read("run.bws").size() == 16);
}

TEST_CASE("Any history of calls leaves what a map would hold", "[snapshot]") {
  const Simulation<> simulation{{9, 20, 40}};
  const Folder folder;
  const std::uint64_t arena = GENERATE(0, 6000, 30'000, 90'000);
  SnapshotOptions options{{}, std::uint64_t(GENERATE(0, 25'000)), folder / "run.bws"};
  std::optional store(simulation.store(arena, options));
  options.mode = FileMode::resume;
  std::map<std::int64_t, std::int64_t> model;
  std::mt19937 random(7);
  for (int call = 0; call < 400; ++call) {
    const std::int64_t step = (std::int64_t(random() % 24) - 8) * 1'000'000'007;
    const unsigned choice = random() % 100;
    const bool known = model.contains(step);
    if (choice < 40) {
      simulation.put(*store, step, model[step] = call);
    } else if (choice < 55) {
      REQUIRE(store->erase(step) == (model.erase(step) > 0));
    } else if (choice < 65 && known) {
      store->prefetch(step);
    } else if (choice < 93 && known) {
      simulation.check(*store, step, model[step]);
    } else if (choice >= 97) {
      store.reset();
      store.emplace(simulation.store(arena, options));
    } else if (choice >= 94) {
      store->flush();
    } else if (choice == 93) {
      store->clear();
      model.clear();
    }
  }
  REQUIRE(store->steps().size() == model.size());
  for (const auto& [step, like] : model) {
    simulation.check(*store, step, like);
  }
}

TEST_CASE("The store allocates its budget and no more", "[snapshot]") {
  static std::uint64_t allocated;
  allocated = 0;
  const Simulation<> simulation;
  const std::uint64_t budget =
      blockwise::Compressor(Exec(), simulation.field.view()).workspace_bytes() + 400'000;
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet previous = tools::get_callbacks();
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* name, const void*, std::uint64_t bytes) {
        allocated += std::string(name).starts_with("blockwise::") ? bytes : 0;
      });
  blockwise::SnapshotStore store(Exec(), simulation.field.view(), AbsoluteError{1e-3}, {budget});
  for (const std::int64_t step : first_steps(20)) {
    simulation.put(store, step);
    simulation.check(store, step / 2);
  }
  tools::set_callbacks(previous);
  CHECK(allocated == budget);
  CHECK(store.usage().device_allocated == budget);
  CHECK(store.usage().host.snapshots > 0);
}

TEST_CASE("Large streams pass between the tiers whole", "[snapshot]") {
  const Extents extents{100, 130, 131};
  const Folder folder;
  const Simulation<> simulation{extents};
  const std::uint64_t arena = GENERATE(10 << 20, 30 << 20);
  auto store = simulation.store(arena, {{}, 15 << 20, folder / "run.bws", FileMode::scratch}, 0);
  for (unsigned step = 0; step < 9; ++step) {
    store.put(step, Placed(noise<float>(extents, step)).view());
  }
  CHECK(store.usage().file.snapshots > 0);
  for (unsigned step = 0; step < 9; ++step) {
    store.get(step, simulation.field.view());
    CHECK(same_bits(simulation.field.fetch().values, noise<float>(extents, step).values));
  }
}

TEST_CASE("A full store refuses a snapshot, keeps the others, and recovers", "[snapshot]") {
  const Simulation<> simulation;
  auto store = simulation.store(100'000, {{}, 0});
  const auto fill = [&] {
    for (const std::int64_t step : first_steps(100)) {
      simulation.put(store, step);
    }
  };
  CHECK_THROWS_WITH(fill(), ContainsSubstring("the store is full"));
  const auto count = std::int64_t(store.steps().size());
  REQUIRE(count > 2);
  for (std::int64_t step = count - 1; step > 0; --step) {
    simulation.check(store, step);
    store.erase(step);
  }
  simulation.put(store, 1);
  simulation.check(store, 0);
  CHECK(store.usage().host.snapshots == 0);
}

TEST_CASE("A store takes any accuracy, rank and layout", "[snapshot]") {
  for (const Extents& extents : {Extents{150, 300}, Extents{40000}, Extents{1, 1, 1}, Extents{0}}) {
    auto values = noise<double>(extents);
    std::fill_n(values.values.begin(), values.values.size() / 3, -999.0);
    const Placed<double> source(values, Layout::left);
    const Placed<double> target(Array<double>(extents), Layout::every_other);
    SnapshotOptions options;
    options.fill = FillValue{-999};
    auto store = source.with_view([&](const auto& view) {
      blockwise::SnapshotStore made(Exec(), view, RelativeError{1e-4}, options);
      made.put(-3, view);
      return made;
    });
    target.with_view([&](const auto& view) { store.get(-3, view); });
    CHECK(misses(values, target.fetch(), 2e-4) == 0);
  }
}

TEST_CASE("The store's errors name their cause and change nothing", "[snapshot]") {
  const Simulation<> simulation;
  const Folder folder;
  const auto field = simulation.field.view();
  using blockwise::SnapshotStore;
  CHECK_THROWS_WITH(SnapshotStore(Exec(), field, AbsoluteError{-1}, {{}, 0, folder / "a"}),
                    ContainsSubstring("not -1"));
  CHECK_THROWS_WITH(SnapshotStore(Exec(), field, AbsoluteError{1}, {1000, 0, folder / "a"}),
                    ContainsSubstring("budget is 1000 bytes"));
  CHECK_THROWS_WITH(simulation.store(0, {{}, 0, "", FileMode::resume}),
                    ContainsSubstring("no file"));
  CHECK(folder.files() == 0);

  auto store = simulation.store(0);
  simulation.put(store, 4);
  const Placed<float> other(Array<float>({20, 33, 39}));
  CHECK_THROWS_WITH(store.put(4, other.view()), ContainsSubstring("20x33x39 of float"));
  CHECK_THROWS_WITH(store.get(4, other.view()), ContainsSubstring("20x33x39"));
  CHECK_THROWS_WITH(store.get(5, field), ContainsSubstring("step 5"));
  CHECK_THROWS_WITH(store.prefetch(5), ContainsSubstring("step 5"));
  CHECK_THROWS_WITH(store.flush(), ContainsSubstring("no file"));
  simulation.check(store, 4);
}

} // namespace test
