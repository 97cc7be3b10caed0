// The C interface and the Fortran module beside the C++ call, and lattice mode beside the usual
// one.
#include "fields.hpp"

#include <blockwise/blockwise.h>
#include <blockwise/compress.hpp>
#include <blockwise/wavelet.hpp>

extern "C" int fortran_call(int step, const std::int64_t* extents, float* field, double bound,
                            void* buffer, std::int64_t capacity);

namespace bench {

void add_hdf5_cases();

namespace {

enum class Step { compress, decompress, wavelet, create_plan, destroy_plan };
constexpr const char* step_names[] = {"compress", "decompress", "wavelet"};

template <class Exec> const HostField<float>& wave() {
  static const auto field = simulate_wave<Exec>(options().small                         ? 40
                                                : blockwise::detail::runs_on_host<Exec> ? 192
                                                                                        : 512);
  return field;
}

enum class Form { cube, tiny, thin };
constexpr const char* form_names[] = {"", ", 16-cube", ", rows of 33"};

/// Other forms take their values from the middle of the cube.
template <class Exec> HostField<float> wave_as(Form form) {
  const HostField<float>& cube = wave<Exec>();
  if (form == Form::cube) {
    return cube;
  }
  const std::size_t side = cube.extents[0] * 2 - 23;
  const auto extents = form == Form::tiny ? std::vector<std::size_t>(3, 16)
                                          : std::vector<std::size_t>{33, side - 24, side};
  const std::size_t size = extents[0] * extents[1] * extents[2];
  const float* first = cube.values.data() + (cube.values.size() - size) / 2;
  return {extents, {first, first + size}};
}

/// The same memory for every language, in Fortran's order.
template <class Exec> struct Calls {
  using Cube = Kokkos::View<float***, Kokkos::LayoutLeft, typename Exec::memory_space>;

  HostField<float> host;
  std::int64_t n[3] = {std::int64_t(host.extents[0]), std::int64_t(host.extents[1]),
                       std::int64_t(host.extents[2])};
  double bound = 1e-3 * wave<Exec>().range();
  Cube input{"input", host.extents[0], host.extents[1], host.extents[2]};
  Cube field{"field", input.layout()};
  blockwise::Stream<Exec> buffer{"buffer", blockwise::max_compressed_size(field)};
  std::int64_t capacity = std::int64_t(buffer.size());
  blockwise::Compressor<Exec, float> plan{Exec(), field};
  blockwise_field c_field{
      field.data(), BLOCKWISE_FLOAT, 3, {n[0], n[1], n[2]}, {1, n[0], n[0] * n[1]}};
  std::uint64_t bytes = 0;

  explicit Calls(Form form = Form::cube) : host(wave_as<Exec>(form)) {
    Kokkos::deep_copy(input, Kokkos::View<const float***, Kokkos::LayoutLeft, Kokkos::HostSpace>(
                                 host.values.data(), input.layout()));
  }

  /// Gives the step its input, and spoils what it writes.
  void prepare(Step step, const blockwise::Accuracy& accuracy) {
    Kokkos::deep_copy(field, input);
    if (step == Step::decompress) {
      from_cpp(Step::compress, accuracy);
      Kokkos::deep_copy(field, 0.0F);
    } else {
      Kokkos::deep_copy(Kokkos::subview(buffer, std::pair<std::size_t, std::size_t>(0, bytes)), 0);
    }
  }

  void from_cpp(Step step, const blockwise::Accuracy& accuracy) {
    if (step == Step::compress) {
      bytes = plan.compress(field, accuracy, buffer);
    } else if (step == Step::decompress) {
      plan.decompress(buffer, field);
    } else {
      blockwise::forward_wavelet(Exec(), field, blockwise::BlockShape{32, 32, 32});
      Exec().fence();
    }
  }

  int from_c(Step step, blockwise_plan*& c_plan) {
    const blockwise_accuracy accuracy{BLOCKWISE_ABSOLUTE, bound, 0, 0, 0, 0, 0};
    const int edges[] = {32, 32, 32};
    std::int64_t written = 0;
    switch (step) {
    case Step::compress:
      return blockwise_compress(c_plan, &c_field, &accuracy, buffer.data(), capacity, &written);
    case Step::decompress:
      return blockwise_decompress(c_plan, buffer.data(), capacity, &c_field, nullptr);
    case Step::wavelet:
      return blockwise_forward_wavelet(&c_field, edges);
    case Step::create_plan:
      return blockwise_plan_create(&c_field, &c_plan);
    default:
      return blockwise_plan_destroy(c_plan);
    }
  }

  /// `call(step)` returns a status. Its result must be that of the C++ call.
  template <class Call> void time(Case& current, Step step, const Call& call) {
    const blockwise::AbsoluteError accuracy{bound};
    const auto ours = [&](Step which) {
      const int status = call(which);
      require(status == BLOCKWISE_OK, blockwise_message());
    };
    const auto restore = [&] { prepare(step, accuracy); };
    ours(Step::create_plan);
    current.compare({{"ours", [&] { ours(step); }, restore},
                     {"C++", [&] { from_cpp(step, accuracy); }, restore}},
                    host.bytes() / 1e9, "GB/s");
    ours(Step::destroy_plan);
    const Cube result("result", input.layout());
    if (step == Step::compress) {
      from_cpp(Step::decompress, accuracy);
    }
    Kokkos::deep_copy(result, field);
    const Step checked = step == Step::compress ? Step::decompress : step;
    prepare(checked, accuracy);
    from_cpp(checked, accuracy);
    require(same_bytes(result, field), "the result differs from that of the C++ call");
  }

  void time_lattice(Case& current, Step step) {
    const auto in_mode = [&](const char* name, const blockwise::Accuracy& accuracy) {
      return Contender{name, [this, step, accuracy] { from_cpp(step, accuracy); },
                       [this, step, accuracy] { prepare(step, accuracy); }};
    };
    const blockwise::LatticeError lattice{bound};
    const blockwise::AbsoluteError absolute{bound};
    current.compare({in_mode("ours", lattice), in_mode("AbsoluteError", absolute)},
                    host.bytes() / 1e9, "GB/s");
    if (step == Step::compress) {
      from_cpp(Step::decompress, lattice);
      const auto ratio = [&](const blockwise::Accuracy& accuracy) {
        return host.bytes() / double(blockwise::compress(Exec(), input, accuracy).size());
      };
      current.report(ratio(lattice), "AbsoluteError", ratio(absolute), "ratio");
    }
    const auto restored = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
    require(host.largest_error(restored.data()) <= bound, "a value misses the bound");
  }
};

template <class Exec> void add_calls(Step step, Form form) {
  const std::string name = std::string(step_names[int(step)]) + form_names[int(form)];
  add_case("L1", "C, " + name, Exec::name(), [=](Case& current) {
    Calls<Exec> calls(form);
    blockwise_plan* plan = nullptr;
    calls.time(current, step, [&](Step which) { return calls.from_c(which, plan); });
  });
#if defined(HAVE_FORTRAN)
  add_case("L2", "Fortran, " + name, Exec::name(), [=](Case& current) {
    Calls<Exec> calls(form);
    calls.time(current, step, [&](Step which) {
      return fortran_call(int(which), calls.n, calls.field.data(), calls.bound, calls.buffer.data(),
                          calls.capacity);
    });
  });
#endif
}

template <class Exec> void add_cases_on() {
  for (const Step step : {Step::compress, Step::decompress, Step::wavelet}) {
    for (const Form form : {Form::cube, Form::tiny, Form::thin}) {
      add_calls<Exec>(step, form);
    }
    if (step != Step::wavelet) {
      add_case("L4", std::string("lattice mode, ") + step_names[int(step)], Exec::name(),
               [=](Case& current) { Calls<Exec>().time_lattice(current, step); });
    }
  }
}

} // namespace

void add_language_cases() {
  add_cases_on<Host>();
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_cases_on<blockwise::detail::DeviceSpace>();
#endif
#if defined(HAVE_HDF5)
  add_hdf5_cases();
#endif
}

} // namespace bench
