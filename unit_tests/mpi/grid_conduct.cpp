// When a distributed grid keeps its plan, and how it fails.
#include "mpi/boxes.hpp"
#include "mpi/grid/courier.hpp"

namespace test {
namespace {

using Line = blockwise::DistributedGrid<Exec, 1, float>;
using Cells = std::map<Coord<1>, float>;
constexpr int edge = Line::edge;

CellBox<1> block_of(int rank) { return {{(rank - 1) * edge}, {rank * edge}}; }

/// The two ends of each rank's block.
Line line_on(const Group& group) {
  Line line(Exec(), group.comm, {block_of(group.rank), Reach::star(1), {true}}, -1.0F);
  fill(line, Cells{{line.box().lower, 1}, {line.box().upper - Coord<1>{1}, 2}});
  line.exchange_halos(Exec());
  return line;
}

struct Increment {
  KOKKOS_FUNCTION void operator()(const Line::Neighbourhood& /*cell*/, float& value) const {
    value += 10;
  }
};

std::vector<std::string> events;

TEST_CASE("An exchange by a plan is two kernels and allocates nothing", "[grid]") {
  namespace tools = Kokkos::Tools::Experimental;
  const Group group;
  Line line = line_on(group);
  const tools::EventSet previous = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { events.emplace_back(name); });
  tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, const char* name, const void*,
                                       std::uint64_t) { events.emplace_back(name); });
  line.exchange_halos(Exec());
  tools::set_callbacks(previous);
  CHECK(events == std::vector<std::string>{"blockwise::halo::gather", "blockwise::halo::scatter"});
}

TEST_CASE("The halo lasts until cells come or go on some rank", "[grid]") {
  const Group group;
  Line line = line_on(group);
  const Coord<1> next = line.box().upper;
  const auto on_last = [&](const Cells& cells) {
    return group.rank + 1 == group.size ? cells : Cells();
  };

  line.apply_stencil(Exec(), Increment());
  CHECK(read(line, {next, next + Coord<1>{1}}) == std::vector<float>{1, -1});
  fill(line, Cells{{next, 5}});
  CHECK(line.has_halo());
  CHECK(line.get(Exec(), next) == 1);
  line.exchange_halos(Exec());
  CHECK(line.get(Exec(), next) == 5);

  fill(line, on_last({{{-edge / 2}, 3}}));
  CHECK_FALSE(line.has_halo());
  CHECK(line.get(Exec(), next) == -1);
  CHECK_THROWS_WITH(line.apply_stencil(Exec(), Increment()), ContainsSubstring("exchange_halos"));

  line.exchange_halos(Exec());
  line.erase(Exec(), placed(std::vector{next}));
  line.exchange_halos(Exec());
  CHECK(read(line, {next, line.box().lower - Coord<1>{1}}) == std::vector<float>{-1, 12});
  CHECK(line.total_cell_count(Exec()) == group.size + 1);

  const auto round = [&] {
    line.clear(Exec());
    line.from_dense(Exec(), placed(std::vector<float>(edge, 4)), line.box().lower);
    line.exchange_halos(Exec());
    return line.bytes();
  };
  const std::size_t bytes = round();
  for (int i = 0; i < 20; ++i) {
    CHECK(round() == bytes);
  }
  line.shrink_to_fit(Exec());
  line.exchange_halos(Exec());
  CHECK(line.get(Exec(), next) == 4);
}

TEST_CASE("A flush that fails on one rank throws on all, and changes no cell", "[grid]") {
  const Group group;
  const bool is_last = group.rank + 1 == group.size;
  Line line(Exec(), group.comm, {block_of(2 * group.rank)}); // with gaps
  const Coord<1> first = line.box().lower;
  CHECK(line.owner_of(first) == group.rank);
  CHECK(line.owner_of({3}) == -1);
  fill(line, Cells{{first, 1}});

  CHECK_THROWS_WITH(fill(line, Cells{{first, 2}, {{is_last ? 3 : -1}, 2}}),
                    ContainsSubstring("no rank's box holds the inserted cell (3)"));
  CHECK_THROWS_WITH(
      line.insert(Exec(), placed(std::vector{first}), placed(std::vector<float>(is_last ? 2 : 1))),
      ContainsSubstring("a View of 2 values"));
  CHECK_THROWS_WITH(
      line.from_dense(Exec(), placed(std::vector<float>(is_last ? edge + 1 : 0)), first),
      ContainsSubstring("but the box only"));
  CHECK_THROWS_WITH(line.dilate(Exec(), Reach::star(2)),
                    ContainsSubstring("beyond the grid's halo"));

  const Line::Editor editor = line.editor();
  launch(is_last ? 5000 : 1, KOKKOS_LAMBDA(int64_t) { editor.insert(first, 3); });
  CHECK_THROWS_WITH(line.flush(Exec()), ContainsSubstring("5000 edits were staged"));

  line.erase(Exec(), placed(std::vector<Coord<1>>{{3}})); // nobody has it, so it is absent
  line.flush(Exec());
  CHECK(contents_of(line) == Cells{{first, 1}});
}

TEST_CASE("A call that staged edits refuse leaves them for the flush", "[grid]") {
  const Group group;
  Line line(Exec(), group.comm, {block_of(group.rank)});
  line.reserve_edits(Exec(), 1);
  const Line::Editor editor = line.editor();
  launch(int(group.rank == 0), KOKKOS_LAMBDA(int64_t) { editor.insert({-1}, 5.F); });
  CHECK_THROWS_AS(line.insert(Exec(), placed<Coord<1>>({{-2}}), placed<float>({6})),
                  blockwise::Error);
  line.flush(Exec());
  CHECK(line.total_cell_count(Exec()) == 1);
}

TEST_CASE("Wrong boxes and ranks that disagree are refused on all", "[grid]") {
  const Group group;
  const bool is_last = group.rank + 1 == group.size;
  const CellBox<1> own = block_of(group.rank);
  const auto refuses = [&](const blockwise::Decomposition<1>& on_last, const char* why) {
    CHECK_THROWS_WITH(
        Line(Exec(), group.comm, is_last ? on_last : blockwise::Decomposition<1>{own}),
        ContainsSubstring(why));
  };
  refuses({{own.lower, own.upper + Coord<1>{1}}}, "multiples of 256");
  refuses({{own.upper, own.lower}}, "ends before it starts");
  CHECK_THROWS_WITH(Line(Exec(), group.comm, {}), ContainsSubstring("all ranks are empty"));
  CHECK_THROWS_WITH(Line(Exec(), MPI_COMM_NULL, {own}), ContainsSubstring("null"));
  CHECK_THROWS_WITH(Line(Exec(), group.comm, {own, Reach::box(-1)}),
                    ContainsSubstring("at least 0"));
  CHECK_THROWS_WITH(Line(Exec(), group.comm, {own, Reach::box(1 << 20), {true}}),
                    ContainsSubstring("wider than the period"));
  if (group.size == 1) {
    return;
  }
  refuses({block_of(0)}, "overlaps that of rank");
  refuses({own, Reach::box(2)}, "disagree");
  refuses({own, Reach::box(1), {true}}, "disagree");
  CHECK_THROWS_WITH(Line(Exec(), group.comm, {own}, float(group.rank)),
                    ContainsSubstring("disagree"));
}

template <std::size_t... P>
auto line_of_many(std::index_sequence<P...>)
    -> blockwise::DistributedGrid<Exec, 1, decltype(float(P))...>;

TEST_CASE("Many properties travel, and ranks that name others hear of it", "[grid]") {
  const Group group;
  using Wide = decltype(line_of_many(std::make_index_sequence<18>()));
  Wide wide(Exec(), group.comm, {block_of(group.rank), Reach::star(1), {true}});
  wide.from_dense<17>(Exec(), placed(std::vector<float>(edge, 3)), wide.box().lower);
  wide.exchange_halos(Exec());
  CHECK(wide.get<17>(Exec(), wide.box().upper) == 3);
  CHECK(wide.get<1>(Exec(), wide.box().upper) == 0);
  if (group.size > 1) {
    CHECK_THROWS_WITH(group.rank == 0 ? wide.exchange_halos<1>(Exec())
                                      : (wide.exchange_halos<0, 17>(Exec())),
                      ContainsSubstring("different properties"));
    CHECK_THROWS_WITH(wide.dilate(Exec(), Reach::star(int(group.rank == 0))),
                      ContainsSubstring("disagree"));
  }
  wide.scatter<17>(Exec(), placed(std::vector<float>(edge, 4)));
  wide.exchange_halos<17>(Exec());
  CHECK(wide.get<17>(Exec(), wide.box().upper) == 4);
  CHECK(wide.total_cell_count(Exec()) == group.size * edge);
}

TEST_CASE("Even boxes fill the whole, once", "[grid]") {
  using Grid = Solid<blockwise::BasicDistributedGrid>;
  for (const int count : {1, 2, 7, 12, 64}) {
    std::map<Coord<3>, int> owners;
    for (int rank = 0; rank < count; ++rank) {
      const CellBox<3> box = Grid::even_box({{-7, 0, 1}, {9, 12, 22}}, rank, count);
      if (holds(box, box.lower)) {
        for_each_in(box, [&](const Coord<3>& cell) { ++owners[cell]; });
      }
    }
    std::map<Coord<3>, int> once;
    for_each_in<3>({{-8, 0, 0}, {12, 12, 24}}, [&](const Coord<3>& cell) { once[cell] = 1; });
    CHECK(owners == once);
  }
  CHECK(Grid::even_box({all<3>(0), all<3>(16)}, 7, 8).lower == all<3>(8));
  CHECK_THROWS_WITH(Grid::even_box({}, 2, 2), ContainsSubstring("no rank 2"));
}

TEST_CASE("A message may exceed 2 GiB", "[.][huge]") {
  using namespace blockwise::detail;
  const Group group(2);
  if (group.is_member() && group.size == 2) {
    const Communicator communicator("test", group.comm);
    std::vector<uint64_t> words((int64_t(1) << 28) + 8);
    sparse::Parcels parcels[2];
    parcels[group.rank].add(1 - group.rank, int64_t(words.size() / 8));
    words.back() = group.rank == 0 ? 7 : 0;
    sparse::Courier(communicator, 64).exchange(parcels[0], words.data(), parcels[1], words.data());
    CHECK(words.back() == 7);
  }
}

} // namespace
} // namespace test
