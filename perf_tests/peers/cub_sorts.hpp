// CUB's sorts, on device memory. Without CUDA there are none.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

/// With `values`, the sort is stable and by key.
template <class Key> struct DeviceLists {
  Key* keys;
  int* values;
  const int* offsets;
  int count;
  int total;
};

/// DeviceSegmentedSort, with its second buffers and its workspace allocated beforehand.
template <class Key> std::function<void()> cub_segmented_sort(const DeviceLists<Key>& lists);

/// A kernel for each shape of warp or block sort that suits lists of this one length.
template <class Key>
std::vector<std::function<void()>> cub_kernel_sorts(const DeviceLists<Key>& lists, int length);

} // namespace bench
