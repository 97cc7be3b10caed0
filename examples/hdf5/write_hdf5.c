/* Writes pressure.h5 through the filter, which it registers itself, and reads it back. */
#include <blockwise/hdf5_filter.h>

#include <hdf5.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int n = 100;
constexpr int cells = n * n * n;
static float pressure[cells];
static float restored[cells];

/* HDF5 has printed the cause. */
static hid_t check(hid_t result) {
  if (result < 0) {
    exit(EXIT_FAILURE);
  }
  return result;
}

int main() {
  for (int cell = 0; cell < cells; ++cell) {
    const int i = cell / (n * n), j = cell / n % n, k = cell % n;
    pressure[cell] = (float)(1000 + sin(0.05 * i) * cos(0.04 * j + 0.03 * k));
  }
  const double bound = 1e-2;
  const hsize_t extents[] = {n, n, n};
  const hsize_t chunk[] = {64, 64, 64};
  unsigned options[BLOCKWISE_HDF5_VALUES];
  blockwise_hdf5_options(bound, BLOCKWISE_HDF5_LATTICE, options);

  check(H5Zregister(blockwise_hdf5_class()));
  const hid_t properties = check(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(properties, 3, chunk));
  check(H5Pset_filter(properties, BLOCKWISE_HDF5_FILTER, H5Z_FLAG_MANDATORY, BLOCKWISE_HDF5_VALUES,
                      options));
  const hid_t file = check(H5Fcreate("pressure.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  const hid_t space = check(H5Screate_simple(3, extents, nullptr));
  hid_t dataset = check(
      H5Dcreate2(file, "pressure", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  check(H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, pressure));
  check(H5Dclose(dataset)); /* or the chunks in HDF5's cache would come back unfiltered */

  dataset = check(H5Dopen2(file, "pressure", H5P_DEFAULT));
  check(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, restored));
  const double ratio = (double)sizeof pressure / (double)H5Dget_storage_size(dataset);
  check(H5Dclose(dataset));
  check(H5Sclose(space));
  check(H5Pclose(properties));
  check(H5Fclose(file));

  double error = 0;
  for (int cell = 0; cell < cells; ++cell) {
    error = fmax(error, fabs((double)restored[cell] - pressure[cell]));
  }
  printf("ratio %.1f, largest error %.2e\n", ratio, error);
  return error <= bound && ratio > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
