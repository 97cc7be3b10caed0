// The plugin, found through HDF5_PLUGIN_PATH, in a program with its own Kokkos and Blockwise.
#include "compress/round_trip.hpp"

#include <blockwise/hdf5_filter.h>

#include <hdf5.h>

namespace test {
namespace {

/// A dataset of one chunk, in a file that exists only in memory.
class OneChunk {
public:
  OneChunk(const Extents& extents, blockwise_hdf5_mode mode) {
    const std::vector<hsize_t> shape(extents.begin(), extents.end());
    unsigned options[BLOCKWISE_HDF5_VALUES];
    blockwise_hdf5_options(1e-3, mode, options);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, 1 << 20, false);
    H5Pset_cache(access, 0, 0, 0, 0);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, int(shape.size()), shape.data());
    H5Pset_filter(creation, BLOCKWISE_HDF5_FILTER, H5Z_FLAG_MANDATORY, std::size(options), options);
    id = H5Dcreate2(H5Fcreate("unused.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access), "field",
                    H5T_NATIVE_FLOAT, H5Screate_simple(int(shape.size()), shape.data(), nullptr),
                    H5P_DEFAULT, creation, H5P_DEFAULT);
    REQUIRE(id >= 0);
  }
  ~OneChunk() { H5close(); } // also unloads the plugin
  OneChunk(const OneChunk&) = delete;
  OneChunk& operator=(const OneChunk&) = delete;

  hid_t id;
};

constexpr hsize_t corner[3] = {};

} // namespace

TEST_CASE("The filter writes the stream that the library writes", "[hdf5]") {
  for (const Extents& extents : shapes_of_each_form()) {
    const auto field = waves<float>(extents, 500);
    for (const auto mode : {BLOCKWISE_HDF5_LATTICE, BLOCKWISE_HDF5_WRITE_ONCE}) {
      const OneChunk dataset(extents, mode);
      REQUIRE(H5Dwrite(dataset.id, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                       field.values.data()) >= 0);
      Bytes stored(H5Dget_storage_size(dataset.id));
      std::uint32_t skipped = 0;
      REQUIRE(H5Dread_chunk(dataset.id, H5P_DEFAULT, corner, &skipped, stored.data()) >= 0);
      const Accuracy accuracy = mode == BLOCKWISE_HDF5_LATTICE
                                    ? Accuracy(blockwise::LatticeError{1e-3})
                                    : Accuracy(AbsoluteError{1e-3});
      CHECK(same_bits(stored, compressed(field, accuracy)));
    }
  }
}

TEST_CASE("The filter reads a stream that was written as a chunk", "[hdf5]") {
  const auto field = waves<float>({37, 66, 70}, 500);
  for (const Layout layout : {Layout::right, Layout::left}) {
    const Bytes stream = compressed(field, blockwise::LatticeError{1e-3}, layout);
    const OneChunk dataset(field.extents, BLOCKWISE_HDF5_LATTICE);
    REQUIRE(H5Dwrite_chunk(dataset.id, H5P_DEFAULT, 0, corner, stream.size(), stream.data()) >= 0);
    std::vector<float> values(field.values.size());
    REQUIRE(H5Dread(dataset.id, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >=
            0);
    CHECK(same_bits(values, restored<float>(stream, field.extents).values));
  }
}

} // namespace test
