#include "hdf5/dataset.hpp"

#include "hdf5/settings.hpp"

#include <blockwise/hdf5_filter.h>

#include <algorithm>

namespace blockwise::hdf5 {
namespace {

using detail::fail;

#define H5(name) BLOCKWISE_H5(library, name)

int checked(int result, const char* what) {
  if (result < 0) {
    fail("hdf5", "HDF5 could not ", what);
  }
  return result;
}

/// The filter must see the values as they are, and no later one may take its stream for values.
Settings read_pipeline(const CallingLibrary& library, hid_t properties) {
  Settings settings;
  const int filters = checked(H5(H5Pget_nfilters)(properties), "count the filters");
  for (int i = 0; i < filters; ++i) {
    unsigned values[Settings::most_values];
    std::size_t count = std::size(values);
    const H5Z_filter_t filter =
        checked(H5(H5Pget_filter2)(properties, i, nullptr, &count, values, 0, nullptr, nullptr),
                "read the filters");
    if ((i == 0) != (filter == BLOCKWISE_HDF5_FILTER) || filter == H5Z_FILTER_SCALEOFFSET) {
      fail("hdf5",
           "the filter must come first and once, so it cannot follow shuffle or go with "
           "scale-offset; filter ",
           filter, " is in place ", i + 1);
    }
    if (i == 0) {
      settings = Settings::asked_for(values, count);
    }
  }
  return settings;
}

void read_type(const CallingLibrary& library, hid_t type, Settings& settings) {
  const hid_t known[] = {H5(H5T_IEEE_F32LE_g), H5(H5T_IEEE_F32BE_g), H5(H5T_IEEE_F64LE_g),
                         H5(H5T_IEEE_F64BE_g)};
  const auto which =
      std::ranges::find_if(known, [&](hid_t other) { return H5(H5Tequal)(type, other) > 0; }) -
      known;
  if (which == 4) {
    fail("hdf5", "the filter takes only float32 and float64 datasets");
  }
  settings.value_bytes = which < 2 ? 4 : 8;
  settings.big_endian = which % 2 == 1;
}

void read_fill(const CallingLibrary& library, hid_t properties, hid_t type, Settings& settings) {
  H5D_fill_value_t kind{};
  checked(H5(H5Pfill_value_defined)(properties, &kind), "read the fill value");
  settings.has_fill = kind == H5D_FILL_VALUE_USER_DEFINED;
  if (settings.has_fill) {
    auto* bytes = reinterpret_cast<unsigned char*>(&settings.fill_bits);
    checked(H5(H5Pget_fill_value)(properties, type, bytes), "read the fill value");
    std::reverse(bytes, bytes + (settings.big_endian ? settings.value_bytes : 0));
  }
}

} // namespace

void set_up_dataset(const CallingLibrary& library, hid_t properties, hid_t type) {
  Settings settings = read_pipeline(library, properties);
  read_type(library, type, settings);
  read_fill(library, properties, type, settings);
  hsize_t extents[H5S_MAX_RANK];
  const int rank = checked(H5(H5Pget_chunk)(properties, H5S_MAX_RANK, extents), "read the chunks");
  settings.set_chunk({extents, extents + rank});
  // h5py asks for an optional filter, whose failures HDF5 would hide by storing the chunk as it is.
  const std::vector<unsigned> values = settings.values();
  checked(H5(H5Pmodify_filter)(properties, BLOCKWISE_HDF5_FILTER, H5Z_FLAG_MANDATORY, values.size(),
                               values.data()),
          "store the settings");
}

} // namespace blockwise::hdf5
