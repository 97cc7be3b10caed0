// The calls over Views on 100 values and on ten times the usual number, beside the usual number.
#include "spaces.hpp"

#include <blockwise/block_map.hpp>
#include <blockwise/compare.hpp>
#include <blockwise/compress.hpp>
#include <blockwise/inverse_erf.hpp>
#include <blockwise/random.hpp>
#include <blockwise/sort.hpp>

namespace bench {
namespace {

using std::int64_t;

template <class Exec> Flat<Exec, int64_t> multiples(int64_t count, int64_t step) {
  Flat<Exec, int64_t> values("multiples", count);
  Kokkos::parallel_for(
      "multiples", Range<Exec>(0, count), KOKKOS_LAMBDA(int64_t i) { values(i) = i * step; });
  return values;
}

/// Every call allocates what it needs, as it does for a user without a plan or workspace. Only the
/// map keeps its memory.
template <class Exec> struct Calls {
  explicit Calls(int64_t size)
      : input("input", size), output("output", size), offsets(multiples<Exec>(size / 100 + 1, 100)),
        cells(multiples<Exec>(size, 1)) {
    blockwise::fill_uniform(exec, input, blockwise::Seed{1});
    map.insert(exec, cells, input);
  }

  void restore() const {
    Kokkos::deep_copy(exec, output, input);
    exec.fence();
  }

  void run(const std::string& call) {
    if (call == "sort_segments") {
      blockwise::sort_segments(exec, output, offsets);
    } else if (call == "fill_normal") {
      blockwise::fill_normal(exec, output, blockwise::Seed{2});
    } else if (call == "erfcinv") {
      blockwise::erfcinv(exec, input, output);
    } else if (call == "compare") {
      require(blockwise::compare(exec, input, output).absolute.max == 0, "equal arrays differ");
    } else if (call == "compress and decompress") {
      blockwise::decompress(exec, blockwise::compress(exec, input, blockwise::RelativeError{1e-3}),
                            output);
    } else if (call == "insert") {
      map.clear(exec);
      map.insert(exec, cells, input);
    } else {
      map.get(exec, cells, output);
    }
    exec.fence();
  }

  Exec exec;
  Flat<Exec, float> input;
  Flat<Exec, float> output;
  Flat<Exec, int64_t> offsets;
  Flat<Exec, int64_t> cells;
  blockwise::BlockMap<Exec, 64, float> map{exec};
};

template <class Exec> void add_size(const std::string& call, int64_t size, int64_t usual) {
  add_case("B2", call + ", " + std::to_string(size), Exec::name(), [=](Case& current) {
    Calls<Exec> odd(size);
    Calls<Exec> plain(usual);
    const auto timed = [&](Calls<Exec>& calls) {
      return Contender{"", [&] { calls.run(call); }, [&] { calls.restore(); }};
    };
    const auto rates = current.rates({timed(odd), timed(plain)}, 1e-6);
    current.report(rates[0].value_or(0) * double(size), std::to_string(usual),
                   rates[1].value_or(0) * double(usual), "M/s");

    Calls<Host> expected(std::min(size, usual));
    expected.restore();
    expected.run(call);
    if (call == "insert") {
      odd.run("get");
      expected.run("get");
    }
    const auto start =
        Kokkos::subview(odd.output, std::pair<int64_t, int64_t>(0, expected.output.size()));
    require(blockwise::compare(Host(), expected.output,
                               Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), start))
                    .absolute.max <= (call == "compress and decompress" ? 2e-3 : 0),
            "the result differs from the host's");
  });
}

template <class Exec> void add_cases() {
  const int64_t usual = options().small                         ? 1000
                        : blockwise::detail::runs_on_host<Exec> ? 4'000'000
                                                                : 32'000'000;
  for (const char* call : {"sort_segments", "fill_normal", "erfcinv", "compare",
                           "compress and decompress", "insert", "get"}) {
    add_size<Exec>(call, 100, usual);
    add_size<Exec>(call, 10 * usual, usual);
  }
}

} // namespace

void add_size_cases() {
#define BLOCKWISE_ADD(Space) add_cases<Space>();
  BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_ADD)
#undef BLOCKWISE_ADD
}

} // namespace bench
