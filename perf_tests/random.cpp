#include "grid.hpp"
#include "peers/sampling.hpp"

#include <blockwise/random.hpp>

#include <Kokkos_Random.hpp>

namespace bench {

using blockwise::Generator;
using blockwise::GlobalBox;
using blockwise::Seed;
using blockwise::detail::runs_on_host;

/// Each thread draws from a stream of its own, and stores its samples a column apart.
template <class Exec, class T>
void draw_in_kernel(const Exec& exec, T* samples, std::int64_t threads, int draws) {
  Kokkos::parallel_for(
      Range<Exec>(exec, 0, threads), KOKKOS_LAMBDA(std::int64_t thread) {
        Generator<T> generator(Seed{1}.with_stream(thread));
        for (int i = 0; i < draws; ++i) {
          samples[i * threads + thread] = generator.normal();
        }
      });
}

template <class Exec, class T>
Contender kokkos_pool(const Exec& exec, T* samples, std::int64_t size) {
  const Kokkos::Random_XorShift64_Pool<Exec> pool(1);
  const std::int64_t draws = std::min<std::int64_t>(size, runs_on_host<Exec> ? size : 128);
  const std::int64_t threads = size / draws;
  const auto draw = KOKKOS_LAMBDA(std::int64_t thread) {
    auto generator = pool.get_state();
    for (std::int64_t i = 0; i < draws; ++i) {
      samples[i * threads + thread] = T(generator.normal());
    }
    pool.free_state(generator);
  };
  return {"Kokkos's pool", [=] {
            Kokkos::parallel_for(Range<Exec>(exec, 0, threads), draw);
            exec.fence();
          }};
}

namespace {

struct FillCase {
  std::string name;
  Grid grid;
  bool boxed = false; ///< at an odd origin in a global array with odd extents
  bool normal = true;
  bool beside_pool = false;
};

/// Peers always get a contiguous array.
template <class Exec, class T> Contender library_peer(T* samples, std::int64_t size, bool normal) {
  return !runs_on_host<Exec> ? CudaPeers<T>::curand(samples, size, normal)
         : normal            ? HostPeers<T>::standard_normal(samples, size)
                             : HostPeers<T>::standard_uniform(samples, size);
}

template <class Exec, class T> void add_fill(const std::string& row, const FillCase& work) {
  add_case(row, type_name<T>() + ", " + work.name, Exec::name(), [=](Case& current) {
    const Exec exec;
    const Grid grid = work.grid.to_run();
    const Flat<Exec, T> memory("samples", grid.span());
    const auto view = grid.view(memory);
    const auto& n = grid.extents;
    const GlobalBox box = work.boxed
                              ? GlobalBox{{2 * n[0] + 1, 2 * n[1] + 1, 2 * n[2] + 1}, {1, 1, 3}}
                              : GlobalBox{{n.begin(), n.end()}, {0, 0, 0}};
    const auto given = work.boxed ? std::optional(box) : std::nullopt;
    const auto ours = [&] {
      work.normal ? blockwise::fill_normal(exec, view, Seed{1}, {}, given)
                  : blockwise::fill_uniform(exec, view, Seed{1}, given);
      exec.fence();
    };
    std::vector<Contender> contenders{{"Blockwise", ours},
                                      library_peer<Exec>(memory.data(), grid.size(), work.normal)};
    if (work.beside_pool) {
      contenders.push_back(kokkos_pool(exec, memory.data(), grid.size()));
    }
    current.compare(contenders, double(grid.size()) / 1e9, "G/s");
    require_cells(view, [&](std::size_t i, std::size_t j, std::size_t k) {
      const auto& [global, origin] = box;
      const auto line = (origin[0] + i) * global[1] + origin[1] + j;
      Generator<T> generator(Seed{1}.advanced(line * global[2] + origin[2] + k));
      return work.normal ? generator.normal() : generator.uniform();
    });
  });
}

template <class Exec, class T>
void add_generator(const std::string& row, std::int64_t size, int draws) {
  const std::string name = ", in a kernel, " + std::to_string(draws) + " a generator";
  add_case(row, type_name<T>() + name, Exec::name(), [=](Case& current) {
    const Exec exec;
    const Grid grid = Grid{{1, draws, size / draws}}.to_run();
    const std::int64_t threads = grid.extents[2];
    const int count = int(grid.extents[1]);
    const Flat<Exec, T> memory("samples", grid.size());
    const auto ours = [&] {
      draw_in_kernel(exec, memory.data(), threads, count);
      exec.fence();
    };
    current.compare({{"Blockwise", ours},
                     runs_on_host<Exec>
                         ? HostPeers<T>::standard_normal(memory.data(), grid.size())
                         : CudaPeers<T>::curand_in_kernel(memory.data(), threads, count)},
                    double(grid.size()) / 1e9, "G/s");
    require_cells(grid.view(memory), [](std::size_t, std::size_t draw, std::size_t thread) {
      return Generator<T>(Seed{1}.with_stream(thread).advanced(draw)).normal();
    });
  });
}

template <class Exec, class T> void add_cases_of(const std::string& row, int edge) {
  const std::int64_t size = std::int64_t(edge) * edge * edge;
  const Grid flat = Grid::flat(size);
  const std::array<std::int64_t, 3> cube{edge - 12, edge - 12, edge - 12};
  for (const FillCase& work : {
           FillCase{"normal", flat, false, true, true},
           {"uniform", flat, false, false},
           {"2^16 values", Grid::flat(1 << 16)},
           {"2^22 values", Grid::flat(1 << 22)},
           {"cube, right", {cube}},
           {"cube, left", {cube, true}},
           {"box in a halo, right", {cube, false, 3}, true},
           {"box in a halo, left", {cube, true, 3}, true},
           {"Nx3, left", {{size / 4, 1, 3}, true}},
           {"every other cell", {flat.extents, false, 0, 2}},
       }) {
    add_fill<Exec, T>(row, work);
  }
  for (const int draws : {1, 4, 32}) {
    add_generator<Exec, T>(row, size, draws);
  }
}

} // namespace

void add_random_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_cases_of<blockwise::detail::DeviceSpace, float>("N3", 800);
  add_cases_of<blockwise::detail::DeviceSpace, double>("N3", 640);
#endif
#if defined(BLOCKWISE_ENABLE_SERIAL)
  add_cases_of<Kokkos::Serial, float>("N4", 160);
  add_cases_of<Kokkos::Serial, double>("N4", 160);
#endif
}

} // namespace bench
