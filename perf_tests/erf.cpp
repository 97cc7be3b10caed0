#include "erf/arguments.hpp"
#include "erf/calls.hpp"
#include "grid.hpp"
#include "peers/sampling.hpp"

#include <blockwise/random.hpp>

namespace bench {

using blockwise::detail::runs_on_host;

enum class Arguments { uniform, tails };

struct ErfCase {
  std::string name;
  Grid grid;
  InverseErf function = InverseErf::erfcinv;
  Arguments arguments = Arguments::uniform;
  bool in_kernel = false;
  bool transposed = false; ///< the arguments have the other layout
};

/// Uniform over the domain, or with a logarithm that is uniform from -9 to -120.
template <class Exec, class T> Flat<Exec, T> arguments_of(const ErfCase& work) {
  Flat<Exec, T> values("arguments", work.grid.span());
  blockwise::fill_uniform(Exec(), values, blockwise::Seed{1});
  const test::Domain domain = test::domain_of(work.function);
  const bool tails = work.arguments == Arguments::tails;
  Kokkos::parallel_for(
      Range<Exec>(0, values.size()), KOKKOS_LAMBDA(std::int64_t i) {
        const double u = values(i);
        values(i) = T(tails ? exp2(-9 - 111 * u) : domain.low + u * (domain.high - domain.low));
      });
  return values;
}

template <class Exec, class T>
void erfcinv_in_kernel(const Exec& exec, const ErfArrays<T>& arrays) {
  Kokkos::parallel_for(
      Range<Exec>(exec, 0, arrays.size), KOKKOS_LAMBDA(std::int64_t i) {
        arrays.results[i] = blockwise::erfcinv(arrays.arguments[i]);
      });
}

namespace {

/// Peers always get contiguous arrays.
template <class Exec, class T> void add_speed(const std::string& row, ErfCase work) {
  work.grid = work.grid.to_run();
  add_case(row, type_name<T>() + ", " + work.name, Exec::name(), [=](Case& current) {
    const Exec exec;
    const auto input = arguments_of<Exec, T>(work);
    const Flat<Exec, T> output("results", input.size());
    Grid input_grid = work.grid;
    input_grid.left ^= work.transposed;
    const auto arguments = input_grid.view(input);
    const auto results = work.grid.view(output);
    const ErfArrays<T> arrays{work.function, input.data(), output.data(), work.grid.size()};
    const auto ours = [&] {
      work.in_kernel ? erfcinv_in_kernel(exec, arrays)
                     : test::invert(exec, work.function, arguments, results);
      exec.fence();
    };
    std::vector<Contender> contenders;
    if constexpr (runs_on_host<Exec>) {
      contenders = HostPeers<T>::boost(arrays);
    } else {
      contenders = {work.in_kernel ? CudaPeers<T>::inverse_erf_in_kokkos_loop(arrays)
                                   : CudaPeers<T>::inverse_erf(arrays)};
    }
    contenders.insert(contenders.begin(), {"Blockwise", ours});
    current.compare(contenders, double(arrays.size) / 1e9, "G/s");
    require_cells(results, [&](auto... index) {
      return test::invert(work.function, value_at(arguments, index...));
    });
  });
}

template <class Exec, class T> void add_speeds(const std::string& row, int edge) {
  const Grid flat = Grid::flat(std::int64_t(edge) * edge * edge);
  const Grid interior{{edge - 12, edge - 12, edge - 12}, true, 3};
  const InverseErf erfcinv = InverseErf::erfcinv;
  for (const ErfCase& work : {
           ErfCase{"erfcinv", flat},
           {"erfinv", flat, InverseErf::erfinv},
           {"normal_quantile", flat, InverseErf::normal_quantile},
           {"erfcinv, tails", flat, erfcinv, Arguments::tails},
           {"erfcinv, 2^16 values", Grid::flat(1 << 16)},
           {"erfcinv, inside a halo", interior},
           {"erfcinv, every other cell", {flat.extents, false, 0, 2}},
           {"erfcinv, to the other layout",
            {interior.extents},
            erfcinv,
            Arguments::uniform,
            false,
            true},
           {"erfcinv in a kernel", flat, erfcinv, Arguments::uniform, true},
           {"erfcinv in a kernel, tails", flat, erfcinv, Arguments::tails, true},
       }) {
    add_speed<Exec, T>(row, work);
  }
}

/// Reports the reciprocal of the largest error, so that higher is better.
template <class Exec, class T> void add_accuracy(InverseErf function) {
  add_case("N1", type_name<T>() + ", " + name_of(function), Exec::name(), [=](Case& current) {
    const auto arguments = test::spread_arguments<T>(function, options().small ? 1 << 10 : 1 << 19);
    const auto size = std::int64_t(arguments.size());
    const Flat<Exec, T> input("arguments", size);
    const Flat<Exec, T> output("results", size);
    Kokkos::deep_copy(input, Flat<Host, const T>(arguments.data(), size));
    const auto accuracy = [&] {
      const auto results = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), output);
      return 1 / largest_error<T>({function, arguments.data(), results.data(), size});
    };
    test::invert(Exec(), function, input, output);
    const double ours = accuracy();
    require(ours >= 0.5, "an error exceeds 2 ulp");

    const ErfArrays<T> arrays{function, input.data(), output.data(), size};
    const Contender peer =
        runs_on_host<Exec> ? HostPeers<T>::boost(arrays).back() : CudaPeers<T>::inverse_erf(arrays);
    if (peer.run) {
      peer.run();
    }
    current.report(ours, peer.name, peer.run ? std::optional(accuracy()) : std::nullopt, "1/ulp");
  });
}

template <class T> void add_cases_of() {
  for (const InverseErf function : test::all_functions) {
    add_accuracy<blockwise::detail::EnabledSpaces::Fastest, T>(function);
  }
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_speeds<blockwise::detail::DeviceSpace, T>("N2", 640);
#endif
#if defined(BLOCKWISE_ENABLE_SERIAL)
  add_speeds<Kokkos::Serial, T>("N5", 160);
#endif
}

} // namespace

void add_erf_cases() {
  add_cases_of<float>();
  add_cases_of<double>();
}

} // namespace bench
