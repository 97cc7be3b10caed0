/// What was built. The macros of `config.hpp` tell the same of the headers, at compile time.
#pragma once

#include <blockwise/config.hpp>

#include <string>

namespace blockwise {

struct BuildInfo {
  const char* version;        ///< as in "1.2.3"
  const char* commit;         ///< empty if the source was not in git
  const char* backends;       ///< as in "openmp serial cuda"
  const char* kokkos_version; ///< that it was built with
  const char* compiler;
  const char* options; ///< the build type, "shared" or "static", and "fortran" and "hdf5" if built
};

/// Of the library that the program runs with. Needs no running Kokkos.
[[nodiscard]] BuildInfo build_info();

/// One line for each item, as `blockwise --version` prints them.
[[nodiscard]] std::string to_string(const BuildInfo& info);

} // namespace blockwise
