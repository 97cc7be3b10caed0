// Staging and flushing, one behaviour at a time.
#include "sparse/model.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <atomic>
#include <numeric>
#include <thread>

namespace test {
namespace {

using Map = blockwise::BlockMap<Exec, 64, float>;
using Contents = std::map<uint64_t, float>;

std::vector<uint64_t> first_cells(int count) {
  std::vector<uint64_t> cells(count);
  std::iota(cells.begin(), cells.end(), 0);
  return cells;
}

void stage_cells(const Map::Editor& editor, int64_t count, uint64_t step = 1) {
  launch(count, KOKKOS_LAMBDA(int64_t i) { editor.insert(i * step, float(i)); });
}

void stage_by_threads(const Map::Editor& editor, int filled) {
  launch(
      384, KOKKOS_LAMBDA(int64_t i) {
        if (i % 64 < filled) {
          editor.insert(i, float(i));
        }
      });
}

void stage_by_teams(const Map::Editor& editor, int filled) {
  Kokkos::parallel_for(
      "test", Kokkos::TeamPolicy<Exec>(3, Kokkos::AUTO), KOKKOS_LAMBDA(const Member& team) {
        for (int block = 2 * team.league_rank(); block < 2 * team.league_rank() + 2; ++block) {
          editor.fill_block(team, 64 * block + 5, [&](const Map::Editor::Cell& cell) {
            if (cell.offset() < filled) {
              cell.insert(float(cell.index()));
            }
          });
        }
      });
}

/// The value of a cell that had `old`, or nothing, after the inserts `given`.
template <class T, class Operation>
T merged(const std::vector<T>& old, const std::vector<T>& given, const Operation& operation) {
  blockwise::BlockMap<Exec, 64, T> map(Exec(), T(100));
  map.insert(Exec(), placed(std::vector<uint64_t>(old.size(), 7)), placed(old));
  map.insert(Exec(), placed(std::vector<uint64_t>(given.size(), 7)), placed(given), operation);
  REQUIRE(map.cell_count(Exec()) == 1);
  return map.get(Exec(), 7);
}

} // namespace

struct AppendDigit {
  KOKKOS_FUNCTION double operator()(double value, double next) const { return 10 * value + next; }
};

TEST_CASE("Inserted cells read back, and all others read the background", "[sparse]") {
  Map map(Exec(), 666);
  CHECK(read(map, first_cells(512)) == std::vector<float>(512, 666));
  CHECK(map.get(Exec(), ~uint64_t(0)) == 666);

  const int filled = GENERATE(64, 32);
  const auto stage = GENERATE(&stage_by_threads, &stage_by_teams);
  map.reserve_edits(Exec(), 6 * filled);
  stage(map.editor(), filled);
  CHECK(read(map, first_cells(512)) == std::vector<float>(512, 666));
  map.flush(Exec(), blockwise::Max());

  std::vector<float> expected(512);
  for (int i = 0; i < 512; ++i) {
    expected[i] = i < 384 && i % 64 < filled ? float(i) : 666;
  }
  CHECK(read(map, first_cells(512)) == expected);
  CHECK(map.cell_count(Exec()) == 6 * filled);
  CHECK(map.block_count() == 6);
}

TEST_CASE("A reserve holds exactly as many edits as it says", "[sparse]") {
  const int64_t count = GENERATE(0, 1, 63, 1000, 40000);
  const uint64_t step = GENERATE(1, 37);
  Map map(Exec(), -1);
  map.reserve_edits(Exec(), count);
  stage_cells(map.editor(), count, step);
  map.flush(Exec());
  const Contents before = contents_of(map);
  REQUIRE(int64_t(before.size()) == count);

  for (const int64_t too_many : {count + 1, 2 * count + 1, 3 * count + 50000}) {
    stage_cells(map.editor(), too_many, step + 1);
    try {
      map.flush(Exec());
      FAIL("the flush took " << too_many << " edits");
    } catch (const blockwise::TooManyEdits& error) {
      CHECK(error.needed() == too_many);
      CHECK_THAT(error.what(), ContainsSubstring(std::to_string(too_many) + " edits"));
    }
    map.flush(Exec());
    CHECK(contents_of(map) == before);
  }
}

TEST_CASE("edit grows the reserve and runs the kernel again", "[sparse]") {
  Map map{Exec()};
  int calls = 0;
  const auto stage = [&](const Map::Editor& editor) {
    ++calls;
    stage_cells(editor, 5000);
  };
  map.edit(Exec(), stage, blockwise::Sum());
  CHECK(calls == 2);
  map.edit(Exec(), stage, blockwise::Sum());
  CHECK(calls == 3);
  CHECK(map.get(Exec(), 4999) == 2 * 4999);

  CHECK_THROWS_AS(map.edit(Exec(),
                           [](const Map::Editor& editor) {
                             stage_cells(editor, 10, 1000000);
                             throw std::logic_error("the caller's");
                           }),
                  std::logic_error);
  map.flush(Exec());
  CHECK(map.cell_count(Exec()) == 5000);
}

TEST_CASE("An editor outlives any change of the reserve", "[sparse]") {
  Map map{Exec()};
  const Map::Editor editor = map.editor();
  map.insert(Exec(), placed(first_cells(5000)), List<float>("zeros", 5000));
  map.shrink_to_fit(Exec());
  map.reserve_edits(Exec(), 3);
  stage_cells(editor, 3, 10000);
  map.flush(Exec());
  CHECK(read(map, {10000, 20000}) == std::vector<float>{1, 2});
}

TEST_CASE("Calls that would lose staged edits refuse", "[sparse]") {
  Map map{Exec()};
  map.reserve_edits(Exec(), 10);
  stage_cells(map.editor(), 3);
  const auto message = ContainsSubstring("3 edits are staged");
  CHECK_THROWS_WITH(map.reserve_edits(Exec(), 11), message);
  CHECK_THROWS_WITH(map.shrink_to_fit(Exec()), message);
  CHECK_THROWS_WITH(map.erase(Exec(), placed(first_cells(1))), message);
  map.flush(Exec());
  CHECK(contents_of(map) == Contents{{0, 0}, {1, 1}, {2, 2}});

  CHECK_THROWS_WITH(map.reserve_edits(Exec(), int64_t(1) << 40), ContainsSubstring("2147483648"));
  CHECK_THROWS_WITH(map.reserve_blocks(Exec(), int64_t(1) << 40), ContainsSubstring("1073741822"));
  CHECK_THROWS_WITH(map.insert(Exec(), placed(first_cells(2)), List<float>("values", 3)),
                    ContainsSubstring("3 values was given for 2 cells"));
}

TEST_CASE("Operations meet the old value and then the inserts, ascending", "[sparse]") {
  using namespace blockwise;
  const std::vector<double> given{3, -2, 5, 3};
  CHECK(merged({}, given, Sum()) == 9);
  CHECK(merged({1}, given, Sum()) == 10);
  CHECK(merged({1}, given, AnyOrder{Sum()}) == 10);
  CHECK(merged({}, given, Max()) == 5);
  CHECK(merged({}, std::vector<double>{300, 200}, Min()) == 200);
  CHECK(merged({-7}, given, Min()) == -7);
  CHECK(merged({9}, given, Replace()) == 5);
  CHECK(merged({}, given, Keep()) == -2);
  CHECK(merged({9}, given, Keep()) == 9);
  CHECK(merged<double>({9}, {4, 1, 3, 2}, AppendDigit()) == 91234);
  CHECK(merged<std::int8_t>({}, {1, 2, -128}, BitOr()) == -125);
  CHECK(merged<std::int8_t>({}, {1, -3, 2}, Keep()) == -3);
  CHECK(merged<std::int8_t>({127}, {1}, Sum()) == -128);

  // These differ in their last bit only.
  const double above = std::nextafter(1.0, 2.0);
  CHECK(merged<double>({}, {1, above, 1, 1}, Replace()) == above);

  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(same_bits<double>({merged<double>({1}, {-nan, 2}, Min()), merged<double>({nan}, {2}, Max()),
                           merged<double>({HUGE_VAL}, {-HUGE_VAL}, Sum()),
                           merged<double>({0.0}, {-0.0}, Min()),
                           merged<double>({-0.0}, {0.0}, Max())},
                          {nan, nan, nan, -0.0, 0.0}));
}

TEST_CASE("Properties that a flush or an insert does not name stay intact", "[sparse]") {
  using Vector = Kokkos::Array<double, 3>;
  using Wide = blockwise::BlockMap<Exec, 128, int, Vector, bool>;
  Wide map(Exec(), 50, Vector{1, 2, 3}, true);
  map.reserve_edits(Exec(), 8);
  const Wide::Editor editor = map.editor();
  launch(
      1, KOKKOS_LAMBDA(int64_t) {
        editor.insert(0, 5, Vector{10, 20, 30}, false);
        editor.insert<0>(1, 6);
        editor.insert<0>(2, 7);
        editor.insert<1>(2, Vector{-1, -1, -1});
      });
  map.flush(Exec(), on<0>(blockwise::Sum()), on<1>(blockwise::Sum()));
  CHECK(values_of<0>(map) == std::vector{5, 6, 7});
  CHECK(same_bits(values_of<1>(map), {Vector{10, 20, 30}, Vector{1, 2, 3}, Vector{-1, -1, -1}}));

  // A background that a cell was given is an ordinary value from then on.
  launch(3, KOKKOS_LAMBDA(int64_t i) { editor.insert(i, 1000, Vector{1, 1, 1}, i == 0); });
  map.flush(Exec(), on<1>(blockwise::Sum()));
  CHECK(values_of<0>(map) == std::vector{5, 6, 7});
  CHECK(same_bits(values_of<1>(map), {Vector{11, 21, 31}, Vector{2, 3, 4}, Vector{0, 0, 0}}));
  CHECK_FALSE(map.get<2>(Exec(), 0));
  CHECK(map.get<2>(Exec(), 1));
  CHECK(map.background<1>()[2] == 3);

  const List<Vector> vectors("vectors", 3);
  map.gather<1>(Exec(), vectors);
  map.insert(Exec(), placed<uint64_t>({200, 0, 2}),
             std::tuple(placed<int>({1, 2, 3}), vectors, List<bool>("flags", 3)));
  CHECK(values_of<0>(map) == std::vector{2, 6, 3, 1});
  CHECK(map.get<1>(Exec(), 200)[1] == 21);
  map.scatter<1>(Exec(), List<Vector>("zeros", 4));
  CHECK(map.get<1>(Exec(), 200)[1] == 0);
}

TEST_CASE("Sums have the same bits whatever the order of the inserts", "[sparse]") {
  const int cell_count = GENERATE(1, 700);
  std::mt19937_64 random(5);
  std::vector<std::pair<uint64_t, float>> inserts(30000);
  for (auto& [cell, value] : inserts) {
    cell = random() % cell_count * 3;
    value = std::ldexp(float(int(random() % 2001) - 1000), int(random() % 30));
  }
  std::sort(inserts.begin(), inserts.end());
  Contents expected;
  for (const auto& [cell, value] : inserts) {
    expected[cell] += value;
  }
  std::shuffle(inserts.begin(), inserts.end(), random);
  std::vector<uint64_t> cells;
  std::vector<float> values;
  for (const auto& [cell, value] : inserts) {
    cells.push_back(cell);
    values.push_back(value);
  }
  Map map{Exec()};
  map.insert(Exec(), placed(cells), placed(values), blockwise::Sum());
  CHECK(contents_of(map) == expected);
}

TEST_CASE("The threads of one kernel may edit different maps", "[sparse]") {
  Map even{Exec()};
  Map odd{Exec()};
  even.reserve_edits(Exec(), 500);
  odd.reserve_edits(Exec(), 500);
  const Kokkos::Array<Map::Editor, 2> editors{even.editor(), odd.editor()};
  launch(1000, KOKKOS_LAMBDA(int64_t i) { editors[i % 2].insert(i / 2, float(i)); });
  even.flush(Exec());
  odd.flush(Exec());
  for (const int parity : {0, 1}) {
    Contents expected;
    for (int i = 0; i < 500; ++i) {
      expected[i] = float(2 * i + parity);
    }
    CHECK(contents_of(parity == 0 ? even : odd) == expected);
  }
}

TEST_CASE("More host threads than cores may stage at once", "[sparse]") {
  using Host = blockwise::detail::FastestHost;
  const int count = 8 + std::max(Host().concurrency(), int(std::thread::hardware_concurrency()));
  blockwise::BlockMap<Host, 64, int> map{Host()};
  map.reserve_edits(Host(), 300 * count);
  std::atomic<int> started = 0;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&, editor = map.editor()] {
      editor.insert(0, 1);
      for (++started; started < count;) {
        std::this_thread::yield();
      }
      for (int cell = 1; cell < 300; ++cell) {
        editor.insert(cell, 1);
      }
    });
  }
  threads.clear();
  map.flush(Host(), blockwise::Sum());
  for (int cell = 0; cell < 300; ++cell) {
    REQUIRE(map.reader().get(cell) == count);
  }
}

} // namespace test
