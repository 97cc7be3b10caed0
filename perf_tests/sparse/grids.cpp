// Random reads, stencils and the other operations of a grid, on a ball of cells.
#include "sparse/pooled_map.hpp"

#include <blockwise/sparse_grid.hpp>

#if defined(HAVE_NANOVDB)
#include "peers/nanovdb_grid.hpp"

#include <nanovdb/NanoVDB.h>
#endif

namespace bench {
namespace {

using blockwise::Coord;
using blockwise::Reach;
using std::int64_t;
using std::uint64_t;

template <class Exec, class T> using Grid = blockwise::SparseGrid<Exec, 3, T>;
template <class Exec, class T>
using Cube = Kokkos::View<T***, Kokkos::LayoutLeft, typename Exec::memory_space>;

template <class Exec> int bits_of_side() {
  return options().small ? 5 : blockwise::detail::runs_on_host<Exec> ? 8 : 9;
}

/// Whole numbers from 1 up in a ball that nearly fills the cube, or in its outer `thickness`; else
/// 0.
template <class Exec, class T> Cube<Exec, T> ball(int thickness = 0) {
  const int side = 1 << bits_of_side<Exec>();
  Cube<Exec, T> cube("ball", side, side, side);
  const int outer = side / 2 - 2;
  const int inner = thickness > 0 ? outer - thickness : 0;
  Kokkos::parallel_for(
      "ball",
      Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>>(
          {0, 0, 0}, {side, side, side}),
      KOKKOS_LAMBDA(int i, int j, int k) {
        const int x = i - side / 2;
        const int y = j - side / 2;
        const int z = k - side / 2;
        const int square = x * x + y * y + z * z;
        cube(i, j, k) =
            square < outer * outer && square >= inner * inner ? T(1 + (i + 3 * j + 7 * k) % 61) : 0;
      });
  Kokkos::fence();
  return cube;
}

template <class Exec, class T> Grid<Exec, T> grid_of(const Cube<Exec, T>& cube) {
  Grid<Exec, T> grid{Exec()};
  grid.from_dense(Exec(), cube);
  grid.shrink_to_fit(Exec());
  return grid;
}

template <bool Box, class T, class At> KOKKOS_FORCEINLINE_FUNCTION T smoothed(const At& at) {
  if constexpr (Box) {
    const auto row = [&](int y, int z) { return at(-1, y, z) + 2 * at(0, y, z) + at(1, y, z); };
    const auto plane = [&](int z) { return row(-1, z) + 2 * row(0, z) + row(1, z); };
    return T(1.0 / 64) * (plane(-1) + 2 * plane(0) + plane(1));
  } else {
    return T(0.25) * at(0, 0, 0) + T(0.125) * (at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) +
                                               at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1));
  }
}

template <bool Box, class Exec, class T> struct SparseStencil {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const typename Grid<Exec, T>::Neighbourhood& cell,
                                              T& value) const {
    value = smoothed<Box, T>([&](int x, int y, int z) { return cell.get(x, y, z); });
  }
};

template <bool Box, class Exec, class T> struct DenseStencil {
  Cube<Exec, T> in;
  Cube<Exec, T> out;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k) const {
    out(i, j, k) = smoothed<Box, T>([&](int x, int y, int z) { return in(i + x, j + y, k + z); });
  }
};

template <class Exec, class T>
bool agree_where_active(const Cube<Exec, T>& active, const Cube<Exec, T>& a,
                        const Cube<Exec, T>& b) {
  int64_t wrong = 0;
  Kokkos::parallel_reduce(
      "check", Range<Exec>(0, int64_t(a.size())),
      KOKKOS_LAMBDA(int64_t i, int64_t& own) {
        own += a.data()[i] != (active.data()[i] != 0 ? b.data()[i] : 0);
      },
      wrong);
  return wrong == 0;
}

template <class Exec, class T, bool Box>
void add_stencil(const std::string& name, int thickness = 0) {
  add_case(sparse_row<Exec>("G3"), name + ", " + type_name<T>(), Exec::name(), [=](Case& current) {
    const Exec exec;
    const Cube<Exec, T> cube = ball<Exec, T>(thickness);
    const int64_t side = cube.extent(0);
    const Cube<Exec, T> out("out", side, side, side);
    Grid<Exec, T> grid = grid_of<Exec, T>(cube);
    const auto ours = [&] {
      grid.apply_stencil(exec, SparseStencil<Box, Exec, T>());
      exec.fence();
    };
    using Policy =
        Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                              Kokkos::IndexType<int>>;
    const auto dense = [&](int x, int y, int z) {
      return Contender{"", [&, x, y, z] {
                         const int end = int(side) - 1;
                         Kokkos::parallel_for("dense",
                                              Policy(exec, {1, 1, 1}, {end, end, end}, {x, y, z}),
                                              DenseStencil<Box, Exec, T>{cube, out});
                         exec.fence();
                       }};
    };
    const bool on_host = blockwise::detail::runs_on_host<Exec>;
    const auto rates = current.rates({{"", ours},
                                      dense(0, 0, 0),
                                      on_host ? dense(int(side), 16, 16) : dense(64, 2, 2),
                                      on_host ? dense(int(side), 4, 64) : dense(128, 1, 1)},
                                     1e-9);
    const double sparse = rates[0].value_or(0) * double(grid.cell_count(exec));
    const double inner = std::pow(side - 2, 3);
    current.report(sparse, "dense MDRangePolicy", rates[1].value_or(0) * inner, "Gcell/s");
    current.report(sparse, "dense, tiles chosen by hand",
                   std::max(rates[2], rates[3]).value_or(0) * inner, "Gcell/s");

    grid.from_dense(exec, cube);
    ours();
    const Cube<Exec, T> result("result", side, side, side);
    grid.to_dense(exec, result);
    require(agree_where_active<Exec, T>(cube, result, out), "the stencils differ");
  });
}

KOKKOS_FORCEINLINE_FUNCTION Coord<3> random_cell(int64_t i, int bits) {
  const auto cell = int(shuffled(i, 3 * bits));
  const int last = (1 << bits) - 1;
  return {cell & last, cell >> bits & last, cell >> 2 * bits};
}

template <class Read> struct RandomReads {
  Read read;
  int bits;
  float* values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    const Coord<3> cell = random_cell(i, bits);
    values[i] = read(cell[0], cell[1], cell[2]);
  }
};

template <class Reader> struct ReadGrid {
  Reader reader;
  KOKKOS_FORCEINLINE_FUNCTION float operator()(int x, int y, int z) const {
    return reader.get({x, y, z});
  }
};

template <class Exec> struct ReadPool {
  PooledMap<Exec, 512> pool;

  KOKKOS_FORCEINLINE_FUNCTION static uint64_t cell_at(uint64_t x, uint64_t y, uint64_t z) {
    return (z / 8 << 36 | y / 8 << 18 | x / 8) * 512 + z % 8 * 64 + y % 8 * 8 + x % 8;
  }
  KOKKOS_FORCEINLINE_FUNCTION float operator()(int x, int y, int z) const {
    return pool.get(cell_at(x, y, z));
  }
};

template <class Exec> ReadPool<Exec> pool_of(const Grid<Exec, float>& grid) {
  ReadPool<Exec> peer{PooledMap<Exec, 512>(grid.block_count())};
  grid.for_each_cell(
      Exec(), KOKKOS_LAMBDA(const typename Grid<Exec, float>::Cell& cell) {
        const Coord<3> at = cell.index();
        peer.pool.template activate<true>(peer.cell_at(at[0], at[1], at[2])) = cell.get();
      });
  return peer;
}

template <class Exec> struct ListedReads {
  ReadPool<Exec> read;
  Flat<Exec, Coord<3>> cells;
  Flat<Exec, float> values;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i) const {
    values(i) = read(cells(i)[0], cells(i)[1], cells(i)[2]);
  }
};

#if defined(HAVE_NANOVDB)
struct ReadNanoVdb {
  const nanovdb::FloatGrid* grid;
  KOKKOS_FORCEINLINE_FUNCTION float operator()(int x, int y, int z) const {
    return grid->tree().getValue({x, y, z});
  }
};
#endif

template <class Exec> void time_reads(Case& current) {
  const Exec exec;
  const Cube<Exec, float> cube = ball<Exec, float>();
  const Grid<Exec, float> grid = grid_of<Exec, float>(cube);
  const ReadPool<Exec> peer = pool_of<Exec>(grid);

  const auto count = int64_t(cube.size() / 2);
  std::vector<Flat<Exec, float>> results;
  const auto reading = [&](const char* name, const auto& read) {
    const RandomReads<std::decay_t<decltype(read)>> kernel{
        read, bits_of_side<Exec>(), results.emplace_back("values", count).data()};
    return Contender{name, [=] {
                       Kokkos::parallel_for("read", Range<Exec>(exec, 0, count), kernel);
                       exec.fence();
                     }};
  };
  std::vector<Contender> contenders{reading("", ReadGrid<decltype(grid.reader())>{grid.reader()}),
                                    reading("UnorderedMap and pool", peer)};
#if defined(HAVE_NANOVDB)
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), cube);
  const std::vector<char> built = nanovdb_grid_of(on_host.data(), int(cube.extent(0)));
  const Flat<Exec, char> bytes("NanoVDB", built.size());
  Kokkos::deep_copy(bytes,
                    Kokkos::View<const char*, Kokkos::HostSpace>(built.data(), built.size()));
  contenders.push_back(
      reading("NanoVDB", ReadNanoVdb{reinterpret_cast<const nanovdb::FloatGrid*>(bytes.data())}));
#else
  contenders.push_back({"NanoVDB", {}});
#endif
  current.compare(contenders, double(count) / 1e9, "Gread/s");
  for (const auto& result : results) {
    require(same_bytes(result, results[0]), "the reads differ");
  }
}

template <class Exec> void time_listed_reads(Case& current) {
  const Exec exec;
  const Grid<Exec, float> grid = grid_of<Exec, float>(ball<Exec, float>());
  const ReadPool<Exec> peer = pool_of<Exec>(grid);
  const int bits = bits_of_side<Exec>();
  const int64_t count = int64_t(1) << (3 * bits - 1);
  const Flat<Exec, Coord<3>> cells("cells", count);
  Kokkos::parallel_for(
      "cells", Range<Exec>(exec, 0, count),
      KOKKOS_LAMBDA(int64_t i) { cells(i) = random_cell(i, bits); });
  const Flat<Exec, float> ours("ours", count);
  const Flat<Exec, float> theirs("theirs", count);
  current.compare({{"",
                    [&] {
                      grid.get(exec, cells, ours);
                      exec.fence();
                    }},
                   {"UnorderedMap and pool",
                    [&] {
                      Kokkos::parallel_for("read", Range<Exec>(exec, 0, count),
                                           ListedReads<Exec>{peer, cells, theirs});
                      exec.fence();
                    }}},
                  double(count) / 1e9, "Gread/s");
  require(same_bytes(ours, theirs), "the reads differ");
}

template <class Cell> struct Increment {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Cell& cell) const { cell.get() += 1; }
};

/// Each against a copy of the active cells' values.
template <class Exec> void add_operations() {
  using Own = Grid<Exec, float>;
  using Tagged = blockwise::SparseGrid<Exec, 3, float, std::uint8_t>;
  struct Scene {
    Cube<Exec, float> cube = ball<Exec, float>();
    Own grid = grid_of<Exec, float>(cube);
    Own other{Exec()};
    Tagged tagged{Exec()};
    Flat<Exec, float> vector{"vector", std::size_t(grid.cell_count(Exec()))};
    typename Own::Message message;
  };
  const auto add = [](const char* name, const std::function<void(Scene&)>& run,
                      const std::function<void(Scene&)>& restore = {}) {
    add_case("G7", name, Exec::name(), [=](Case& current) {
      Scene scene;
      const Flat<Exec, float> copy("copy", scene.vector.size());
      const auto fenced = [&](const std::function<void(Scene&)>& call) {
        return [&scene, call] {
          if (call) {
            call(scene);
          }
          Exec().fence();
        };
      };
      current.compare(
          {{"", fenced(run), fenced(restore)},
           {"copy", fenced([&](Scene& own) { Kokkos::deep_copy(Exec(), copy, own.vector); })}},
          double(copy.size()) / 1e9, "Gcell/s");
      require(scene.grid.cell_count(Exec()) == int64_t(copy.size()), "the ball has changed");
    });
  };
  const auto refill = [](Scene& scene) {
    scene.other.clear(Exec());
    scene.other.from_dense(Exec(), scene.cube);
  };
  const auto pack = [](Scene& scene) {
    scene.grid.pack(Exec(), {{0, 0, 0}, {512, 512, 512}}, scene.message);
  };
  add("for_each_cell",
      [](Scene& scene) { scene.grid.for_each_cell(Exec(), Increment<typename Own::Cell>()); });
  add("gather", [](Scene& scene) { scene.grid.gather(Exec(), scene.vector); });
  add("to_dense", [](Scene& scene) { scene.grid.to_dense(Exec(), scene.cube); });
  add("from_dense", refill);
  add("dilate", [](Scene& scene) { scene.other.dilate(Exec(), Reach::box()); }, refill);
  add(
      "remove", [](Scene& scene) { scene.other.remove(Exec(), {{0, 0, 0}, {512, 512, 101}}); },
      refill);
  add(
      "tag_boundary",
      [](Scene& scene) { scene.tagged.template tag_boundary<1>(Exec(), Reach::star()); },
      [](Scene& scene) { scene.tagged.from_dense(Exec(), scene.cube); });
  add("pack", pack);
  add("unpack", [](Scene& scene) { scene.other.unpack(Exec(), scene.message); }, pack);
}

template <class Exec> void add_cases() {
  add_case(sparse_row<Exec>("G2"), "random reads in and around a ball", Exec::name(),
           time_reads<Exec>);
  add_case(sparse_row<Exec>("G2"), "random reads listed in a View", Exec::name(),
           time_listed_reads<Exec>);
  add_stencil<Exec, float, false>("7 points, ball");
  add_stencil<Exec, double, false>("7 points, ball");
  add_stencil<Exec, float, true>("27 points, ball");
  add_stencil<Exec, float, false>("7 points, shell of 6 cells", 6);
  add_operations<Exec>();
}

} // namespace

void add_sparse_grid_cases() {
#define BLOCKWISE_ADD(Space) add_cases<Space>();
  BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_ADD)
}

} // namespace bench
