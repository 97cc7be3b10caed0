// Reads lines of "IN OUT DTYPE ORDER". For each, it loads IN into a View of that type and order on
// the default device, writes it to OUT, and prints "ok" or the error.
#include <blockwise/io.hpp>

#include <iostream>

namespace {

using Exec = blockwise::detail::EnabledSpaces::Fastest;

struct Request {
  std::string input, output, type, order;
};

template <class T> void copy_as(const Request& request) {
  const auto file = blockwise::open_npy(request.input);
  const auto through = [&]<class View>(const View& /*empty*/) {
    blockwise::write_npy(Exec(), request.output, blockwise::load_array<View>(Exec(), file));
  };
  if (file.info().extents.empty()) {
    through(Kokkos::View<T, Exec>());
  } else if (file.info().extents.size() == 1) {
    through(Kokkos::View<T*, Exec>());
  } else if (request.order == "F") {
    through(Kokkos::View<T****, Kokkos::LayoutLeft, Exec>());
  } else {
    through(Kokkos::View<T****, Kokkos::LayoutRight, Exec>());
  }
}

template <class... Types> void copy_as_one_of(const Request& request) {
  ((request.type == name_of(blockwise::dtype_of<Types>) ? copy_as<Types>(request) : void()), ...);
}

} // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (Request r; std::cin >> r.input >> r.output >> r.type >> r.order;) {
    try {
      copy_as_one_of<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                     std::uint16_t, std::uint32_t, std::uint64_t, float, double,
                     Kokkos::complex<float>, Kokkos::complex<double>>(r);
      std::cout << "ok\n";
    } catch (const blockwise::Error& error) {
      std::cout << error.what() << '\n';
    }
  }
}
