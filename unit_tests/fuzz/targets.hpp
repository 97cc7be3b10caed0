// Each target gives one parser any bytes. It may throw blockwise::Error, and do nothing worse.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fuzz {

using Bytes = std::vector<std::uint8_t>;

struct Target {
  void (*run)(Bytes input);
  std::vector<Bytes> (*seeds)(); ///< valid inputs to start from
};

const std::map<std::string, Target>& targets();

/// Starts Kokkos and, for the target that needs it, MPI. They end with the process.
const Target& start(const char* name);

/// Returns whether the parser took the input.
bool accepts(const Target& target, const Bytes& input);

} // namespace fuzz
