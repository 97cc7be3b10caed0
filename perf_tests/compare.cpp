#include "grid.hpp"
#include "peers/read_limit.hpp"

#include <blockwise/compare.hpp>

#if defined(HAVE_KOKKOS_KERNELS)
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_nrminf.hpp>
#include <KokkosBlas1_update.hpp>
#endif

namespace bench {

using blockwise::detail::runs_on_host;

enum class Values {
  scattered,
  rising, ///< so that every cell is a new extreme
  masked, ///< a third of the cells, in patches, are NaN in both arrays
};

struct CompareCase {
  std::string name;
  Grid grid;
  blockwise::Criterion criterion = blockwise::Tolerance{1e-3, 1e-2};
  bool transposed = false; ///< the actual array has the other layout
  Values values = Values::scattered;
};

/// Values from 1 to 101, each times 1 + `error` times a number from 0 to 1.
template <class Exec, class T>
void fill_values(const Flat<Exec, T>& values, double error, Values kind) {
  Kokkos::parallel_for(
      Range<Exec>(0, values.size()), KOKKOS_LAMBDA(std::int64_t i) {
        const std::uint64_t bits = std::uint64_t(i) * 0x9E3779B97F4A7C15U;
        const double value = 1 + 100 * (kind == Values::rising ? double(i) / double(values.size())
                                                               : double(bits >> 40) * 0x1p-24);
        const double change = error * double(bits >> 16 & 0xFFFF) * 0x1p-16;
        values(i) =
            T(kind == Values::masked && (i + 290) / 300 % 3 == 1 ? NAN : value * (1 + change));
      });
}

struct alignas(16) Words {
  std::uint32_t at[4];
};

/// Reads `bytes` from each of two places, and does next to nothing with them.
template <class Exec>
void read_pair(const Exec& exec, const char* a, const char* b, std::int64_t bytes,
               std::uint32_t* sink) {
  Kokkos::parallel_for(
      Range<Exec>(exec, 0, bytes / std::int64_t(sizeof(Words))), KOKKOS_LAMBDA(std::int64_t i) {
        const Words first = reinterpret_cast<const Words*>(a)[i];
        const Words second = reinterpret_cast<const Words*>(b)[i];
        std::uint32_t sum = 0;
        for (int word = 0; word < 4; ++word) {
          sum += first.at[word] ^ second.at[word];
        }
        if (sum == 0x9E3779B9) {
          *sink = sum;
        }
      });
}

template <class Exec>
  requires runs_on_host<Exec>
void read_pair(const Exec& /*exec*/, const char* a, const char* b, std::int64_t bytes,
               std::uint32_t* sink) {
  *sink = read_on_one_core(a, b, bytes);
}

/// The limit of any comparison.
template <class Exec, class E, class A>
void read_both(const Exec& exec, const E* expected, const A* actual, std::int64_t size,
               std::uint32_t* sink) {
  static_assert(sizeof(E) >= sizeof(A));
  const auto* longer = reinterpret_cast<const char*>(expected);
  const std::int64_t common = size * sizeof(A);
  read_pair(exec, longer, reinterpret_cast<const char*>(actual), common, sink);
  if (const std::int64_t half = size * (sizeof(E) - sizeof(A)) / 32 * 16; half > 0) {
    read_pair(exec, longer + common / 16 * 16, longer + common / 16 * 16 + half, half, sink);
  }
  exec.fence();
}

namespace {

/// Three norms of the difference, and the same three of the expected array. Peers always get
/// contiguous arrays.
template <class Exec, class E>
Contender kokkos_blas([[maybe_unused]] E* expected, [[maybe_unused]] E* actual,
                      [[maybe_unused]] std::int64_t size) {
  Contender peer{"KokkosBlas", {}};
#if defined(HAVE_KOKKOS_KERNELS)
  using Vector = Kokkos::View<E*, Exec>;
  const Vector e(expected, size);
  const Vector a(actual, size);
  const Vector d("difference", e.size());
  peer.run = [=] {
    KokkosBlas::update(E(1), e, E(-1), a, E(0), d);
    for (const Vector& x : {d, e}) {
      const double sum = KokkosBlas::nrm1(x) + KokkosBlas::nrm2(x) + KokkosBlas::nrminf(x);
      require(sum != 0, "KokkosBlas found no difference");
    }
  };
#endif
  return peer;
}

template <class Exec, class E, class A = E> void add_speed(CompareCase work) {
  work.grid = work.grid.to_run();
  std::string name = blockwise::name_of(blockwise::dtype_of<E>);
  if (!std::is_same_v<E, A>) {
    name = name + " and " + blockwise::name_of(blockwise::dtype_of<A>);
  }
  add_case("V1", name + ", " + work.name, Exec::name(), [=](Case& current) {
    const Exec exec;
    const Flat<Exec, E> expected("expected", work.grid.span());
    const Flat<Exec, A> actual("actual", work.grid.span());
    const Flat<Exec, std::uint32_t> sink("sink", 1);
    fill_values<Exec>(expected, 0, work.values);
    fill_values<Exec>(actual, std::is_integral_v<A> ? 0.1 : 1e-3, work.values);
    Grid actual_grid = work.grid;
    actual_grid.left ^= work.transposed;
    const auto compare_on = [&](const auto& space) {
      return blockwise::compare(space, work.grid.view(expected), actual_grid.view(actual),
                                work.criterion, blockwise::Nans::equal);
    };

    blockwise::Comparison report;
    const std::int64_t size = work.grid.size();
    std::vector<Contender> contenders{
        {"Blockwise", [&] { report = compare_on(exec); }},
        {"plain read",
         [&] { read_both(exec, expected.data(), actual.data(), size, sink.data()); }}};
    if constexpr (std::is_same_v<E, A> && std::is_floating_point_v<E>) {
      contenders.push_back(kokkos_blas<Exec>(expected.data(), actual.data(), size));
    }
    current.compare(contenders, double(size) * (sizeof(E) + sizeof(A)) / 1e9, "GB/s");

    require(report.size == size && report.differing > 0, "the report is not of these arrays");
    // Fetching gigabytes from a GPU would take longer than all the timing.
    if (size <= 1 << 24) {
      const auto reference = compare_on(Host());
      require(report.mismatches == reference.mismatches && report.ulps == reference.ulps &&
                  std::abs(report.rmse - reference.rmse) <= 1e-13 * reference.rmse,
              "the report differs from the host's");
    }
  });
}

template <class Exec> void add_speeds(int edge) {
  const std::int64_t cells = std::int64_t(edge) * edge * edge;
  const Grid flat = Grid::flat(cells);
  const Grid interior{{edge - 12, edge - 12, edge - 12}, true, 3};
  const blockwise::Criterion loose = CompareCase().criterion;
  for (const CompareCase& work : {
           CompareCase{"within a tolerance", flat},
           {"all mismatches", flat, blockwise::Exact()},
           {"within ulps", flat, blockwise::Ulps{std::int64_t(1) << 50}},
           {"beyond ulps", flat, blockwise::Ulps{4}},
           {"2^24 values", Grid::flat(1 << 24)},
           {"2^16 values", Grid::flat(1 << 16)},
           {"2^10 values", Grid::flat(1 << 10)},
           {"inside a halo", interior},
           {"rows of 3 inside a halo", {{edge * 2, edge * 8, 3}, false, 1}},
           {"against the other layout", {interior.extents}, loose, true},
           {"rising values", flat, loose, false, Values::rising},
           {"a third NaN", flat, loose, false, Values::masked},
       }) {
    add_speed<Exec, float>(work);
    add_speed<Exec, double>(work);
  }
  add_speed<Exec, double, float>({"flat", flat});
  add_speed<Exec, std::int32_t>({"flat", flat});
  add_speed<Exec, std::int64_t>({"flat", flat});
  add_speed<Exec, std::uint8_t>({"flat", flat});
  add_speed<Exec, Kokkos::complex<double>>({"flat", Grid::flat(cells / 2)});
}

} // namespace

void add_compare_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_speeds<blockwise::detail::DeviceSpace>(640);
#endif
#if defined(BLOCKWISE_ENABLE_SERIAL)
  add_speeds<Kokkos::Serial>(320);
#endif
}

} // namespace bench
