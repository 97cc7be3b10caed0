// Seeded sequences of edits against std::map, and what erasing does to memory.
#include "sparse/model.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <set>

namespace test {

struct Order {
  enum Kind { first_only, second_only, both, erase };

  uint64_t cell;
  Kind kind;
  float first;
  int64_t second;

  [[nodiscard]] auto rank() const {
    return std::tuple(kind == erase ? -1 : int(kind), kind == second_only ? 0 : first, second);
  }
};

/// Does not commute, so any change of order shows.
struct Stir {
  KOKKOS_FUNCTION int64_t operator()(int64_t value, int64_t next) const {
    return int64_t(uint64_t(value) * 31 + uint64_t(next));
  }
};

namespace {

constexpr float first_background = 0.5F;
constexpr int64_t second_background = -9;

/// The manual's rules, in plain code.
struct Model {
  std::map<uint64_t, float> first;
  std::map<uint64_t, int64_t> second;
  std::vector<uint64_t> blocks; ///< in order
  int block_size;

  void flush(std::vector<Order> orders) {
    std::stable_sort(orders.begin(), orders.end(),
                     [](const Order& a, const Order& b) { return a.rank() < b.rank(); });
    std::set<uint64_t> touched;
    std::set<uint64_t> fresh;
    for (const Order& order : orders) {
      touched.insert(order.cell / block_size);
      if (order.kind == Order::erase) {
        first.erase(order.cell);
        second.erase(order.cell);
        continue;
      }
      fresh.insert(order.cell / block_size);
      if (order.kind != Order::second_only && !first.emplace(order.cell, order.first).second) {
        first[order.cell] += order.first;
      }
      if (order.kind != Order::first_only && !second.emplace(order.cell, order.second).second) {
        second[order.cell] = Stir()(second[order.cell], order.second);
      }
    }
    for (const Order& order : orders) {
      if (order.kind != Order::erase) {
        first.emplace(order.cell, first_background);
        second.emplace(order.cell, second_background);
      }
    }
    for (const uint64_t block : blocks) {
      fresh.erase(block);
    }
    blocks.insert(blocks.end(), fresh.begin(), fresh.end());
    fill_holes(touched);
  }

  /// The last blocks move into the places of the emptied ones, taken in the order of their keys.
  void fill_holes(const std::set<uint64_t>& touched) {
    const auto is_empty = [&](uint64_t block) {
      const auto next = first.lower_bound(block * block_size);
      return next == first.end() || next->first / block_size != block;
    };
    std::map<uint64_t, std::size_t> holes;
    for (std::size_t place = 0; place < blocks.size(); ++place) {
      if (touched.contains(blocks[place]) && is_empty(blocks[place])) {
        holes[blocks[place]] = place;
      }
    }
    const std::size_t kept = blocks.size() - holes.size();
    auto mover = blocks.begin() + kept;
    for (const auto& [block, place] : holes) {
      if (place < kept) {
        mover = std::find_if_not(mover, blocks.end(), is_empty);
        blocks[place] = *mover++;
      }
    }
    blocks.resize(kept);
  }

  [[nodiscard]] std::vector<uint64_t> cells() const {
    std::vector<uint64_t> list;
    for (const uint64_t block : blocks) {
      for (auto next = first.lower_bound(block * block_size);
           next != first.end() && next->first / block_size == block; ++next) {
        list.push_back(next->first);
      }
    }
    return list;
  }
};

/// Bursts of like edits on neighbouring cells, in blocks whose keys are small, or if `spread`,
/// differ in any bit.
std::vector<Order> random_orders(std::mt19937_64& random, int block_size, bool spread) {
  const auto pick = [&](std::initializer_list<int> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const int count = pick({1, 10, 300, 6000});
  const int blocks = pick({1, 20, 400});
  const int longest = pick({1, 3, 150});
  const int offsets = pick({2, block_size});
  const int erasures = pick({0, 0, 20, 100});
  const bool mixed = random() % 2 == 0;
  std::vector<Order> orders;
  while (int(orders.size()) < count) {
    const uint64_t block = random() % blocks;
    uint64_t cell = (spread && block % 3 == 0 ? block * 0x9E3779B97F4A7C15U : block) * block_size +
                    random() % offsets;
    const auto kind = int(random() % 100) < erasures ? Order::erase
                      : mixed                        ? Order::Kind(random() % 3)
                                                     : Order::both;
    for (int left = 1 + int(random() % longest); left > 0; --left) {
      orders.push_back(
          {cell++, kind, float(int(random() % 9) - 4) / 7, int64_t(random()) >> pick({0, 60})});
    }
  }
  return orders;
}

template <class Editor> void stage(const Editor& editor, const List<Order>& orders) {
  launch(
      int64_t(orders.size()), KOKKOS_LAMBDA(int64_t i) {
        const Order order = orders(i);
        if (order.kind == Order::first_only) {
          editor.template insert<0>(order.cell, order.first);
        } else if (order.kind == Order::second_only) {
          editor.template insert<1>(order.cell, order.second);
        } else if (order.kind == Order::both) {
          editor.insert(order.cell, order.first, order.second);
        } else {
          editor.erase(order.cell);
        }
      });
}

using Small = blockwise::BlockMap<Exec, 64, int>;

std::map<uint64_t, int> cells_apart(uint64_t first, int count, uint64_t step) {
  std::map<uint64_t, int> cells;
  for (int i = 0; i < count; ++i) {
    cells[first + i * step] = i;
  }
  return cells;
}

} // namespace

TEMPLATE_TEST_CASE_SIG("Random edits give what std::map does, in the same order", "[sparse]",
                       ((int Size), Size), 64, 4096) {
  using Map = blockwise::BlockMap<Exec, Size, float, int64_t>;
  const int first_spread = GENERATE(0, 30);
  std::mt19937_64 random(1 + first_spread);
  Map map(Exec(), first_background, second_background);
  Model model{{}, {}, {}, Size};
  for (int round = 0; round < 40; ++round) {
    CAPTURE(round);
    const std::vector<Order> orders = random_orders(random, Size, round >= first_spread);
    map.edit(
        Exec(), [&](const typename Map::Editor& editor) { stage(editor, placed(orders)); },
        on<0>(blockwise::Sum()), on<1>(Stir()));
    model.flush(orders);
    if (round % 11 == 10) {
      map.shrink_to_fit(Exec());
    }
    REQUIRE(contents_of<0>(map) == model.first);
    REQUIRE(contents_of<1>(map) == model.second);
    REQUIRE(cells_of(map) == model.cells());
    REQUIRE(map.block_count() == int64_t(model.blocks.size()));

    std::vector<uint64_t> gone;
    for (const Order& order : orders) {
      if (!model.first.contains(order.cell)) {
        gone.push_back(order.cell);
      }
    }
    REQUIRE(read<1>(map, gone) == std::vector(gone.size(), second_background));
  }
}

TEST_CASE("A block that was emptied starts afresh", "[sparse]") {
  Small map(Exec(), -1);
  fill(map, cells_apart(64, 64, 1));
  if (GENERATE(true, false)) {
    map.erase(Exec(), map.cells(Exec()));
  } else {
    map.clear(Exec());
  }
  CHECK(map.cell_count(Exec()) == 0);
  CHECK(map.block_count() == 0);
  map.insert(Exec(), placed<uint64_t>({70}), placed<int>({5}), blockwise::Sum());
  CHECK(read(map, {69, 70, 71}) == std::vector{-1, 5, -1});
}

TEST_CASE("Keys that collide survive the erasure of each other", "[sparse]") {
  // The table of a map this small has six entries, so most pairs meet in it.
  Small map{Exec()};
  map.reserve_blocks(Exec(), 2);
  fill(map, cells_apart(0, 1, 0));
  for (uint64_t block = 1; block < 60; ++block) {
    fill(map, cells_apart(64 * block, 1, 0));
    map.erase(Exec(), placed<uint64_t>({64 * (block - 1)}));
    map.insert(Exec(), placed<uint64_t>({64 * block}), placed<int>({3}), blockwise::Sum());
    REQUIRE(contents_of(map) == std::map<uint64_t, int>{{64 * block, 3}});
  }
  CHECK(map.block_capacity() == 2);
}

TEST_CASE("Rounds of filling and emptying do not grow memory", "[sparse]") {
  Small map{Exec()};
  std::size_t early = 0;
  for (uint64_t round = 0; round < 100; ++round) {
    fill(map, cells_apart(round << 40, 200, 64));
    if (round % 10 == 9) {
      map.clear(Exec());
    } else {
      map.erase(Exec(), map.cells(Exec()));
    }
    REQUIRE(map.cell_count(Exec()) == 0);
    early = round == 1 ? map.bytes() : early;
  }
  CHECK(map.bytes() == early);

  map.erase(Exec(), placed<uint64_t>({1, 1000, 1000000}));
  CHECK(map.block_capacity() == 200);
  map.shrink_to_fit(Exec());
  CHECK(map.bytes() == Small(Exec()).bytes());
}

TEST_CASE("A shrunk map of full blocks takes under a tenth more than its values", "[sparse]") {
  Small map{Exec()};
  constexpr int count = 64 * 20000;
  map.edit(Exec(), [](const Small::Editor& editor) {
    launch(count, KOKKOS_LAMBDA(int64_t i) { editor.insert(i, 1); });
  });
  map.shrink_to_fit(Exec());
  CHECK(map.bytes() > count * sizeof(int));
  CHECK(map.bytes() < count * sizeof(int) * 11 / 10);
  CHECK(map.get(Exec(), count - 1) == 1);
}

TEST_CASE("Loops and updaters reach each active cell once", "[sparse]") {
  Small map(Exec(), -1);
  std::map<uint64_t, int> expected = cells_apart(uint64_t(1) << 50, 1000, 3);
  expected.merge(cells_apart(0, 200, 1));
  fill(map, expected);

  map.for_each_cell(
      Exec(), KOKKOS_LAMBDA(const Small::Cell& cell) { cell.get() += int(cell.index() % 7); });
  map.for_each_block(
      Exec(), KOKKOS_LAMBDA(const Member& team, const Small::Block& block) {
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 64), [&](int offset) {
          if (int* value = block.find(offset)) {
            *value = 2 * block.get(offset) + int(block.index(offset) % 5) +
                     int(block.contains(offset ^ 1));
          }
        });
      });
  const Small::Updater updater = map.updater();
  launch(
      600, KOKKOS_LAMBDA(int64_t i) {
        if (int* value = updater.find(i % 300)) {
          Kokkos::atomic_fetch_add(value, int(updater.contains(i % 300 + 1)));
        }
      });
  int64_t expected_sum = 0;
  for (auto& [cell, value] : expected) {
    value = 2 * (value + int(cell % 7)) + int(cell % 5 + expected.count(cell ^ 1)) +
            (cell < 199 ? 2 : 0);
    expected_sum += value;
  }
  CHECK(contents_of(map) == expected);
  CHECK(map.get(Exec(), 250) == -1);

  int64_t sum = 0;
  map.reduce_cells(
      Exec(), KOKKOS_LAMBDA(const Small::Cell& cell, int64_t& own) { own += cell.get(); }, sum);
  CHECK(sum == expected_sum);
  const Kokkos::View<int, Exec::memory_space> count("count");
  map.reduce_cells(Exec(), KOKKOS_LAMBDA(Small::Cell& /*cell*/, int& own) { ++own; }, count);
  CHECK(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), count)() == 1200);
  uint64_t last = 0;
  map.reduce_cells(
      Exec(),
      KOKKOS_LAMBDA(const Small::Cell& cell, uint64_t& own) {
        own = own < cell.index() ? cell.index() : own;
      },
      Kokkos::Max<uint64_t>(last));
  CHECK(last == expected.rbegin()->first);

  std::vector<int> values = values_of(map);
  std::reverse(values.begin(), values.end());
  map.scatter(Exec(), placed(values));
  CHECK(values_of(map) == values);

  map.prune(Exec(), KOKKOS_LAMBDA(const Small::Cell& cell) { return cell.index() != 130; });
  CHECK(cells_of(map) == std::vector<uint64_t>{130});
  CHECK(read(map, {129, 0}) == std::vector{-1, -1});
}

TEST_CASE("A copy in another memory space has the same cells in the same order", "[sparse]") {
  Small map(Exec(), -1);
  fill(map, cells_apart(5000, 300, 11));
  fill(map, cells_apart(0, 300, 5));
  const blockwise::BlockMap<Kokkos::HostSpace, 64, int> on_host(Exec(), map);
  CHECK(on_host.reader().get(5011) == 1);
  CHECK(on_host.reader().get(5012) == -1);

  Small back(Exec(), on_host);
  CHECK(cells_of(back) == cells_of(map));
  CHECK(contents_of(back) == contents_of(map));
  fill(back, cells_apart(1, 1, 0));
  CHECK(map.get(Exec(), 1) == -1);
}

TEST_CASE("Bits are read, set and cleared in words of any width", "[sparse]") {
  std::int8_t narrow = 0;
  blockwise::set_bit(narrow, 7);
  CHECK(narrow == -128);
  uint64_t wide = ~uint64_t(0);
  blockwise::clear_bit(wide, 40);
  CHECK(wide == 0xFFFFFEFFFFFFFFFFU);
  CHECK((blockwise::get_bit(narrow, 7) && blockwise::get_bit(wide, 63)));
  CHECK_FALSE(blockwise::get_bit(wide, 40));
}

} // namespace test
