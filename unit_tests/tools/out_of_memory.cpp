// Each allocation of a call fails in turn, by way of a profiler's callback.
#include "io/files.hpp"
#include "snapshot/steps.hpp"
#include "sparse/model.hpp"

#include <blockwise/sort.hpp>

namespace test {
namespace {

int allocations_left = 0;

/// Returns whether `call` ran out of memory.
template <class Call> bool fails_at_allocation(int number, const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet previous = tools::get_callbacks();
  allocations_left = number;
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* name, const void*, std::uint64_t) {
        if (std::strncmp(name, "blockwise::", 11) == 0 && allocations_left-- == 0) {
          throw std::bad_alloc();
        }
      });
  bool failed = false;
  try {
    call();
  } catch (const std::bad_alloc&) {
    failed = true;
  }
  tools::set_callbacks(previous);
  return failed;
}

using Grid = blockwise::SparseGrid<Exec, 3, float>;

struct Shift {
  KOKKOS_FUNCTION void operator()(const Grid::Neighbourhood& cell, float& value) const {
    value = cell.get(1, 0, 0);
  }
};

} // namespace

TEST_CASE("A grid that runs out of memory stays as it was", "[out_of_memory]") {
  const auto before = blob<3>();
  const Folder folder;
  Grid other{Exec()};
  fill(other, blob<3>(2));
  other.save(Exec(), folder / "grid");
  const auto message = other.pack(Exec(), other.bounds(Exec()));
  const auto doomed = other.cells(Exec());
  const std::map<std::string, std::function<void(Grid&)>> calls{
      {"dilate", [](Grid& grid) { grid.dilate(Exec(), blockwise::Reach::star(8)); }},
      {"erase", [&](Grid& grid) { grid.erase(Exec(), doomed); }},
      {"load", [&](Grid& grid) { grid.load(Exec(), folder / "grid"); }},
      {"remove", [](Grid& grid) { grid.remove(Exec(), {all<3>(-30), all<3>(5)}); }},
      {"reserve", [](Grid& grid) { grid.reserve_blocks(Exec(), 5000); }},
      {"stencil", [](Grid& grid) { grid.apply_stencil(Exec(), Shift()); }},
      {"sum", [&](Grid& grid) { grid.unpack(Exec(), message, all<3>(17), blockwise::Sum()); }}};
  for (const auto& [name, call] : calls) {
    const auto make = [&] {
      Grid grid{Exec()};
      fill(grid, before);
      grid.shrink_to_fit(Exec());
      return grid;
    };
    Grid unharmed = make();
    call(unharmed);
    const auto after = contents_of(unharmed);
    for (int number = 0;; ++number) {
      CAPTURE(name, number);
      Grid grid = make();
      if (!fails_at_allocation(number, [&, &run = call] { run(grid); })) {
        CHECK(number > 0);
        break;
      }
      CHECK((contents_of(grid) == before));
      call(grid);
      CHECK((contents_of(grid) == after));
    }
  }
}

TEST_CASE("A sort that runs out of memory loses no key", "[out_of_memory]") {
  const std::vector<float> values = noise<float>({100'000}).values;
  std::vector<float> sorted = values;
  std::sort(sorted.begin(), sorted.begin() + 300);
  std::sort(sorted.begin() + 300, sorted.end());
  const auto offsets = placed<int>({0, 300, 100'000});
  for (int number = 0;; ++number) {
    blockwise::SortWorkspace<Exec> workspace{Exec()};
    const auto keys = placed(values);
    const auto ranks = placed(std::vector<int>(values.size()));
    const auto sort = [&] { stable_sort_segments_by_key(workspace, keys, ranks, offsets); };
    if (!fails_at_allocation(number, sort)) {
      CHECK(number > 0);
      break;
    }
    sort();
    CHECK(same_bits(to_vector(keys), sorted));
  }
}

TEST_CASE("A store that cannot have its memory makes no file", "[out_of_memory]") {
  const Simulation<> simulation;
  const Folder folder;
  int number = 0;
  while (fails_at_allocation(number,
                             [&] { std::ignore = simulation.store(0, {{}, 0, folder / "a"}); })) {
    CHECK(folder.files() == 0);
    ++number;
  }
  CHECK(number > 2);
  CHECK_THROWS(simulation.store(std::uint64_t(1) << 60));
  auto store = simulation.store(0);
  simulation.put(store, 1);
  simulation.check(store, 1);
}

} // namespace test
