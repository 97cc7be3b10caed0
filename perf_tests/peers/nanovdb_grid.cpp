#include "peers/nanovdb_grid.hpp"

#if defined(HAVE_NANOVDB)

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // NanoVDB 32.4 uses std::result_of
#include <nanovdb/util/GridBuilder.h>

namespace bench {

std::vector<char> nanovdb_grid_of(const float* cube, int side) {
  nanovdb::GridBuilder<float> builder(0);
  builder.setStats(nanovdb::StatsMode::Disable);
  builder.setChecksum(nanovdb::ChecksumMode::Disable);
  builder(
      [&](const nanovdb::Coord& at) {
        return cube[(std::size_t(at[2]) * side + at[1]) * side + at[0]];
      },
      nanovdb::CoordBBox(nanovdb::Coord(0), nanovdb::Coord(side - 1)));
  const auto handle = builder.getHandle();
  return {handle.data(), handle.data() + handle.size()};
}

} // namespace bench

#endif
