/* The HDF5 filter, for C and C++ programs that set it on a dataset:
 *
 *   unsigned values[BLOCKWISE_HDF5_VALUES];
 *   blockwise_hdf5_options(1e-3, BLOCKWISE_HDF5_LATTICE, values);
 *   H5Pset_filter(dcpl, BLOCKWISE_HDF5_FILTER, H5Z_FLAG_MANDATORY, BLOCKWISE_HDF5_VALUES, values);
 */
#ifndef BLOCKWISE_HDF5_FILTER_H
#define BLOCKWISE_HDF5_FILTER_H

#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/** From the range that HDF5 leaves for private use. */
#define BLOCKWISE_HDF5_FILTER 45324
#define BLOCKWISE_HDF5_VERSION 1
#define BLOCKWISE_HDF5_VALUES 4

enum blockwise_hdf5_mode {
  /** The bound holds however often a chunk is written in part. */
  BLOCKWISE_HDF5_LATTICE = 0,
  /** Smaller, but each partial write of a chunk may add the bound to its errors. */
  BLOCKWISE_HDF5_WRITE_ONCE = 1
};

/** Writes the `cd_values` for an absolute bound. Creating the dataset checks them. */
static inline void blockwise_hdf5_options(double bound, enum blockwise_hdf5_mode mode,
                                          unsigned values[BLOCKWISE_HDF5_VALUES]) {
  uint64_t bits;
  memcpy(&bits, &bound, sizeof bits);
  values[0] = BLOCKWISE_HDF5_VERSION;
  values[1] = (unsigned)mode;
  values[2] = (unsigned)(bits & 0xFFFFFFFFU);
  values[3] = (unsigned)(bits >> 32);
}

/** What `H5Zregister` takes, in place of setting HDF5_PLUGIN_PATH. Link Blockwise::hdf5 for it. */
const void* blockwise_hdf5_class(void);

#ifdef __cplusplus
}
#endif

#endif
