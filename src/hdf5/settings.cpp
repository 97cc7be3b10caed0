#include "hdf5/settings.hpp"

#include "compress/field_stack.hpp"
#include "compress/job_setup.hpp"

#include <blockwise/error.hpp>
#include <blockwise/hdf5_filter.h>

#include <climits>

namespace blockwise::hdf5 {
namespace {

using namespace detail;

enum : std::size_t {
  version_at = 0,
  mode_at = 1,
  bound_at = 2,
  value_bytes_at = BLOCKWISE_HDF5_VALUES,
  flags_at,
  fill_at,
  extents_at = fill_at + 2
};
static_assert(extents_at + highest_view_rank <= Settings::most_values);

constexpr unsigned big_endian_flag = 1;
constexpr unsigned fill_flag = 2;

uint64_t pair_at(const unsigned* values) { return values[0] | uint64_t(values[1]) << 32; }

/// A small field takes as long as a whole block, and has a record in the directory.
bool stacks_well(const std::vector<int64_t>& extents) {
  constexpr int64_t least_cells = 4096;
  int64_t cells = 1;
  for (const int axis : coded_axes(extents, Order::c)) {
    cells *= extents[axis];
  }
  return extents.size() <= highest_view_rank && cells >= least_cells;
}

} // namespace

Settings Settings::asked_for(const unsigned* values, std::size_t count) {
  if (count < BLOCKWISE_HDF5_VALUES || values[version_at] != BLOCKWISE_HDF5_VERSION ||
      values[mode_at] > BLOCKWISE_HDF5_WRITE_ONCE) {
    fail("hdf5", "the filter's settings are missing or of another version; take them from "
                 "`blockwise hdf5-options`");
  }
  Settings settings;
  settings.write_once = values[mode_at] == BLOCKWISE_HDF5_WRITE_ONCE;
  settings.bound = bit_cast<double>(pair_at(values + bound_at));
  check_setting("hdf5", settings.accuracy());
  return settings;
}

Settings Settings::read(const unsigned* values, std::size_t count) {
  Settings settings = asked_for(values, count);
  if (count <= extents_at || count > extents_at + highest_view_rank ||
      (values[value_bytes_at] != 4 && values[value_bytes_at] != 8)) {
    fail("hdf5", "the dataset lacks the settings that the filter adds when it is created");
  }
  settings.value_bytes = int(values[value_bytes_at]);
  settings.big_endian = (values[flags_at] & big_endian_flag) != 0;
  settings.has_fill = (values[flags_at] & fill_flag) != 0;
  settings.fill_bits = pair_at(values + fill_at);
  ArrayShape shape{int(count - extents_at)};
  double cells = 1;
  for (int axis = 0; axis < shape.rank; ++axis) {
    cells *= double(shape.extents[axis] = values[extents_at + axis]);
  }
  if (cells < 1 || cells > 0x1p48) {
    fail("hdf5", "the dataset's settings are damaged: a chunk cannot have ", cells, " cells");
  }
  settings.chunk = dense_shape(shape, Order::c);
  return settings;
}

std::vector<unsigned> Settings::values() const {
  std::vector<unsigned> values(extents_at + chunk.rank);
  blockwise_hdf5_options(bound, write_once ? BLOCKWISE_HDF5_WRITE_ONCE : BLOCKWISE_HDF5_LATTICE,
                         values.data());
  values[value_bytes_at] = value_bytes;
  values[flags_at] = (big_endian ? big_endian_flag : 0) | (has_fill ? fill_flag : 0);
  values[fill_at] = unsigned(fill_bits);
  values[fill_at + 1] = unsigned(fill_bits >> 32);
  std::copy_n(chunk.extents.begin(), chunk.rank, values.begin() + extents_at);
  return values;
}

void Settings::set_chunk(std::vector<int64_t> extents) {
  while (extents.size() > 3) {
    auto dropped = std::ranges::find(extents, 1);
    if (dropped == extents.end()) {
      if (stacks_well(extents)) {
        break;
      }
      extents[1] *= extents[0];
      dropped = extents.begin();
    }
    extents.erase(dropped);
  }
  if (*std::ranges::max_element(extents) > int64_t(UINT_MAX)) {
    fail("hdf5", "a chunk must have fewer than 2^32 cells along an axis");
  }
  chunk = {int(extents.size())};
  std::ranges::copy(extents, chunk.extents.begin());
  chunk = dense_shape(chunk, Order::c);
}

} // namespace blockwise::hdf5
