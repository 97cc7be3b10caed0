#pragma once

#include <array>
#include <string>
#include <vector>

namespace blockwise {

/// How `write_vtk` names a grid's properties and places its cells. Cell `{i, j, k}` reaches from
/// `origin + {i, j, k} * spacing` to the same of `{i + 1, j + 1, k + 1}`.
struct VtkOptions {
  std::vector<std::string> names{}; ///< one for each property; by default "property0" and so on
  std::array<double, 3> spacing{1, 1, 1};
  std::array<double, 3> origin{0, 0, 0};
};

} // namespace blockwise
