// What a map holds, as values rather than types.
#pragma once

#include <blockwise/detail/sparse/lattice.hpp>
#include <blockwise/dtype.hpp>
#include <blockwise/error.hpp>
#include <blockwise/vtk_options.hpp>

#include <vector>

namespace blockwise::detail::sparse {

struct Property {
  DType type;
  int components;
  std::vector<char> background;

  [[nodiscard]] int bytes() const { return int(background.size()); }
};

struct Schema {
  Lattice lattice;
  std::vector<Property> properties;

  [[nodiscard]] int property_count() const { return int(properties.size()); }
  [[nodiscard]] int64_t block_bytes(int property) const {
    return int64_t(properties[property].bytes()) * lattice.block_size();
  }
};

inline void check_reach(const char* function, Lattice lattice, Reach reach) {
  const int most = min(lattice.edge(), 16);
  if (reach.radius < 0 || reach.radius > most) {
    fail(function, "the radius is ", reach.radius, ", but must be from 0 to ", most);
  }
}

} // namespace blockwise::detail::sparse
