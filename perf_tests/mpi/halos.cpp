// A distributed grid's exchange against bare messages, and its flush against that of one process.
// Each rank has a full cube of two floats, in a domain that is periodic along all axes.
#include "mpi/cases.hpp"

#include <blockwise/mpi/distributed_grid.hpp>

#include <map>
#include <random>

namespace bench {
namespace {

using blockwise::CellBox;
using blockwise::Coord;

template <class Exec> using Grid = blockwise::DistributedGrid<Exec, 3, float, float>;

void wait_for_all() { MPI_Barrier(MPI_COMM_WORLD); }

/// The ranks' cubes stand in a block that is as square as may be.
struct Cubes {
  explicit Cubes(int cube_side) : side(cube_side) {
    int count = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Dims_create(count, 3, along.at);
    for (int axis = 0, rest = rank; axis < 3; rest /= along[axis++]) {
      own.lower[axis] = rest % along[axis] * side;
      own.upper[axis] = own.lower[axis] + side;
    }
  }

  template <class Exec> [[nodiscard]] Grid<Exec> full_grid(const Exec& exec) const {
    Grid<Exec> grid(exec, MPI_COMM_WORLD, {own, blockwise::Reach::box(1), {true, true, true}});
    const Kokkos::View<float***, Kokkos::LayoutLeft, typename Exec::memory_space> values(
        "values", side, side, side);
    Kokkos::deep_copy(values, float(1 + rank));
    grid.from_dense(exec, values, own.lower);
    return grid;
  }

  int side;
  int rank = 0;
  Coord<3> along{};
  CellBox<3> own{};
};

/// The messages of an exchange, between buffers on the host. A rank gives each what it takes.
class BareMessages {
public:
  template <class AnyGrid> BareMessages(const AnyGrid& grid, int side) {
    for (int direction = 0; direction < 27; ++direction) {
      const Coord<3> step{direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1};
      int count = 2;
      for (const int along : step.at) {
        count *= along == 0 ? side : 1;
      }
      if (step != Coord<3>{}) {
        const Coord<3> beyond{step[0] * side, step[1] * side, step[2] * side};
        m_counts[grid.owner_of(grid.box().lower + beyond)] += count;
        m_sent.resize(m_sent.size() + count, 1);
      }
    }
    m_received.resize(m_sent.size());
  }

  void exchange() {
    m_requests.clear();
    std::size_t first = 0;
    for (const auto& [rank, count] : m_counts) {
      MPI_Irecv(&m_received[first], count, MPI_FLOAT, rank, 0, MPI_COMM_WORLD,
                &m_requests.emplace_back());
      MPI_Isend(&m_sent[first], count, MPI_FLOAT, rank, 0, MPI_COMM_WORLD,
                &m_requests.emplace_back());
      first += count;
    }
    MPI_Waitall(int(m_requests.size()), m_requests.data(), MPI_STATUSES_IGNORE);
  }

private:
  std::map<int, int> m_counts;
  std::vector<float> m_sent;
  std::vector<float> m_received;
  std::vector<MPI_Request> m_requests;
};

template <class Exec> void time_exchange(Case& current, int side) {
  const Exec exec;
  const Cubes cubes(side);
  Grid<Exec> grid = cubes.full_grid(exec);
  BareMessages bare(grid, side);
  const auto exchange = [&] {
    grid.exchange_halos(exec);
    exec.fence();
  };
  const auto forget_plan = [&] {
    grid.reserve_blocks(exec, 0);
    exec.fence();
    wait_for_all();
  };
  const auto warm_up = [](const std::function<void()>& call) {
    return [call] {
      call();
      call();
      wait_for_all();
    };
  };
  const auto messages = [&] { bare.exchange(); };
  current.compare({{"reused plan", exchange, warm_up(exchange)},
                   {"new plan", exchange, forget_plan},
                   {"bare messages", messages, warm_up(messages)}},
                  1e-3, "per ms");
  const Coord<3> corner = cubes.own.upper;
  require(grid.get(exec, corner) == float(1 + grid.owner_of(corner)), "the halo is wrong");
}

/// Of the inserts, `percent` lie anywhere in the domain, and the others in the rank's own cube.
template <class Exec> void time_flush(Case& current, int side, int count, unsigned percent) {
  const Exec exec;
  const Cubes cubes(side);
  std::mt19937 random(cubes.rank);
  const auto random_cells = [&](unsigned share) {
    Flat<Exec, Coord<3>> cells("cells", count);
    const auto on_host = Kokkos::create_mirror_view(cells);
    for (int i = 0; i < count; ++i) {
      const bool is_anywhere = random() % 100 < share;
      for (int axis = 0; axis < 3; ++axis) {
        on_host(i)[axis] = is_anywhere ? int(random() % (cubes.along[axis] * side))
                                       : cubes.own.lower[axis] + int(random() % side);
      }
    }
    Kokkos::deep_copy(cells, on_host);
    return cells;
  };
  const auto anywhere = random_cells(percent);
  const auto at_home = random_cells(0);
  const Flat<Exec, float> values("values", count);
  Kokkos::deep_copy(values, 1e9F);

  Grid<Exec> grid = cubes.full_grid(exec);
  blockwise::SparseGrid<Exec, 3, float, float> single(exec);
  single.unpack(exec, grid.pack(exec, cubes.own));
  const auto insert_into = [&](auto& target, const auto& cells) {
    target.insert(exec, cells, std::tie(values, values), blockwise::Max());
    wait_for_all();
  };
  current.compare({{"distributed", [&] { insert_into(grid, anywhere); }, wait_for_all},
                   {"a grid of its own", [&] { insert_into(single, at_home); }, wait_for_all}},
                  1e-6 * count, "M/s");
  require(grid.cell_count(exec) == single.cell_count(exec), "cells went to the wrong rank");
}

template <class Exec> void add_cases() {
  const int large = options().small ? 16 : blockwise::detail::runs_on_host<Exec> ? 128 : 256;
  for (const int side : {options().small ? 8 : 32, large}) {
    add_case("H1", "halo of " + std::to_string(side) + "^3", Exec::name(),
             [=](Case& current) { time_exchange<Exec>(current, side); });
  }
  for (const int count : {1000, options().small ? 2000 : 1000000}) {
    for (const unsigned percent : {0, 10, 100}) {
      add_case("H2", std::to_string(count) + " inserts, " + std::to_string(percent) + "% anywhere",
               Exec::name(),
               [=](Case& current) { time_flush<Exec>(current, large, count, percent); });
    }
  }
}

} // namespace

void add_halo_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_cases<blockwise::detail::DeviceSpace>();
#endif
  add_cases<Host>();
}

} // namespace bench
