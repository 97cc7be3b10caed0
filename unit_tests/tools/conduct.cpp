// What a profiler sees of the library: labels, allocations and fences.
#include "io/files.hpp"
#include "sparse/model.hpp"

#include <blockwise/compare.hpp>
#include <blockwise/compress.hpp>
#include <blockwise/inverse_erf.hpp>
#include <blockwise/random.hpp>
#include <blockwise/snapshot_store.hpp>
#include <blockwise/sort.hpp>
#include <blockwise/version.hpp>
#include <blockwise/wavelet.hpp>

#include <catch2/matchers/catch_matchers_container_properties.hpp>

#include <functional>
#include <set>

namespace test {
namespace {

using Catch::Matchers::IsEmpty;
using Names = std::set<std::string>;

struct Events {
  Names kernels;
  Names allocations;
  std::map<std::uint32_t, Names> fences; ///< by instance
  int open_regions = 0;
};

Events events;

Events events_of(const std::function<void()>& call) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto kernel = [](const char* name, std::uint32_t, std::uint64_t*) {
    events.kernels.insert(name);
  };
  const tools::EventSet previous = tools::get_callbacks();
  events = {};
  tools::set_begin_parallel_for_callback(kernel);
  tools::set_begin_parallel_reduce_callback(kernel);
  tools::set_begin_parallel_scan_callback(kernel);
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* name, const void*, std::uint64_t bytes) {
        if (bytes > 0) { // Kokkos reports an empty one at each launch of GPU teams
          events.allocations.insert(name);
        }
      });
  tools::set_begin_fence_callback([](const char* name, std::uint32_t instance, std::uint64_t*) {
    // Kokkos itself fences around each kernel for a profiler.
    if (std::string(name).find("Kokkos::Tools::") == std::string::npos) {
      events.fences[instance].insert(name);
    }
  });
  tools::set_push_region_callback([](const char*) { ++events.open_regions; });
  tools::set_pop_region_callback([] { --events.open_regions; });
  try {
    call();
  } catch (const blockwise::Error&) {
    events.kernels.insert("blockwise::threw");
  }
  tools::set_callbacks(previous);
  return events;
}

/// Kokkos names its work on a View after that, and its scratch memory after itself.
Names foreign(const Names& names) {
  Names others;
  for (const std::string& name : names) {
    const bool is_scratch =
        name.starts_with("Kokkos::") && name.find("cratch") != std::string::npos;
    if (name.find("blockwise::") == std::string::npos && !is_scratch) {
      others.insert(name);
    }
  }
  return others;
}

using Grid = blockwise::SparseGrid<Exec, 3, float>;

struct Smooth {
  KOKKOS_FUNCTION void operator()(const Grid::Neighbourhood& cell, float& value) const {
    value = cell.get(1, 0, 0);
  }
};

/// A call of each part, on data that it may have again and again.
struct Calls {
  using Call = std::pair<const char*, std::function<void()>>;

  Exec exec;
  Kokkos::View<float***, Exec::memory_space> field{"field", 40, 50, 60};
  Kokkos::View<float***, Exec::memory_space> other{"other", 40, 50, 60};
  blockwise::Stream<Exec> stream{"stream", blockwise::max_compressed_size(field)};
  blockwise::Compressor<Exec, float> plan{exec, field};
  blockwise::SnapshotStore<Exec, float> store{exec, field, blockwise::AbsoluteError{0.1}};
  List<float> keys{"keys", 30000};
  List<int> offsets = placed<int>({0, 5, 300, 30000});
  blockwise::SortWorkspace<Exec> workspace{exec};
  Grid grid{exec};
  Grid::Message message;
  Folder folder;

  /// Those that have all their memory after the first time.
  std::vector<Call> planned() {
    using namespace blockwise;
    return {{"random", [&] { fill_normal(exec, field, Seed{1}); }},
            {"erf", [&] { erfinv(exec, field, other); }},
            {"wavelet", [&] { forward_wavelet(exec, other, BlockShape{16, 16, 16}); }},
            {"compress", [&] { plan.compress(field, RelativeError{1e-3}, stream); }},
            {"decompress", [&] { plan.decompress(stream, other); }},
            {"snapshot",
             [&] {
               store.put(0, field);
               store.get(0, other);
             }},
            {"compare", [&] { std::ignore = compare(exec, field, other); }},
            {"sort",
             [&] {
               fill_uniform(exec, keys, Seed{2});
               sort_segments(workspace, keys, offsets);
             }},
            {"sparse", [&] {
               grid.clear(exec);
               grid.from_dense(exec, field);
               grid.dilate(exec, Reach::star());
               grid.apply_stencil(exec, Smooth());
               grid.pack(exec, {all<3>(0), all<3>(20)}, message);
               grid.unpack(exec, message, all<3>(3), Sum());
               grid.remove(exec, {all<3>(0), all<3>(30)});
               grid.to_dense(exec, other);
             }}};
  }

  std::vector<Call> one_shot() {
    using namespace blockwise;
    return {
        {"compress", [&] { decompress(exec, compress(exec, field, AbsoluteError{0.1}), other); }},
        {"sort", [&] { sort_segments(exec, keys, offsets); }},
        {"io",
         [&] {
           write_npy(exec, folder / "field.npy", field);
           read_array(exec, open_npy(folder / "field.npy"), other);
         }},
        {"sparse files",
         [&] {
           grid.save(exec, folder / "grid");
           grid.load(exec, folder / "grid");
         }},
        {"a refused load", [&] { grid.load(exec, folder / "field.npy"); }},
        {"a refused sort",
         [&] { sort_segments(exec, Kokkos::subview(keys, std::pair(0, 9)), offsets); }}};
  }
};

} // namespace

TEST_CASE("Every kernel and allocation is labelled, and regions close", "[tools]") {
  CHECK(foreign(events_of([] { launch(1, KOKKOS_LAMBDA(int64_t){}); }).kernels) == Names{"test"});

  Calls calls;
  for (const auto& group : {calls.planned(), calls.one_shot()}) {
    for (const auto& [name, call] : group) {
      INFO(name);
      const Events seen = events_of(call);
      CHECK_THAT(foreign(seen.kernels), IsEmpty());
      CHECK_THAT(foreign(seen.allocations), IsEmpty());
      CHECK(seen.open_regions == 0);
    }
  }
}

TEST_CASE("Plans and workspaces allocate nothing after their first calls", "[tools]") {
  CHECK(events_of([] { const List<int> list("test", 1); }).allocations == Names{"test"});

  Calls calls;
  for (const auto& [name, call] : calls.planned()) {
    INFO(name);
    call();
    call();
    const Events seen = events_of(call);
    CHECK(!seen.kernels.contains("blockwise::threw"));
    CHECK_FALSE(seen.kernels.empty());
    CHECK_THAT(seen.allocations, IsEmpty());
  }
}

// Kokkos itself fences globally when it frees memory, so calls that do are not held to this.
TEST_CASE("Calls that allocate nothing fence only their own instance", "[tools]") {
  auto global = events_of([] { Kokkos::fence(); }).fences;
  for (const auto& [instance, names] : events_of([] { Exec().fence(); }).fences) {
    global.erase(instance);
  }
  if (global.empty()) {
    SKIP("This Kokkos does not tell profilers of global fences.");
  }

  Calls calls;
  for (const auto& [name, call] : calls.planned()) {
    INFO(name);
    call();
    call();
    auto fences = events_of(call).fences;
    for (const auto& [instance, names] : global) {
      CHECK_THAT(fences[instance], IsEmpty());
    }
  }
}

TEST_CASE("The library tells what it was built for", "[tools]") {
  const blockwise::BuildInfo info = blockwise::build_info();
  std::string space = Exec::name();
  std::transform(space.begin(), space.end(), space.begin(),
                 [](char letter) { return letter | ' '; });
  CHECK_THAT(info.backends, ContainsSubstring(space));
  CHECK_THAT(info.kokkos_version,
             Catch::Matchers::StartsWith(std::to_string(KOKKOS_VERSION / 10000) + "." +
                                         std::to_string(KOKKOS_VERSION / 100 % 100)));
  CHECK_THAT(to_string(info), Catch::Matchers::StartsWith(
                                  "blockwise " + std::to_string(BLOCKWISE_VERSION_MAJOR) + "."));
}

} // namespace test
