#include "peers/cub_sorts.hpp"

#include "report.hpp"

#include <cub/cub.cuh>

#include <memory>

namespace bench {
namespace {

void finish() {
  require(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess,
          "CUB failed");
}

template <class T> std::shared_ptr<T> allocate(std::size_t count) {
  T* data = nullptr;
  require(cudaMalloc(&data, count * sizeof(T)) == cudaSuccess, "no memory for CUB");
  return {data, cudaFree};
}

enum Method { warp_merge, block_merge, block_radix };

template <Method How, class T, int Threads, int Items>
using Load = std::conditional_t<
    How == warp_merge,
    cub::WarpLoad<T, Items, cub::WARP_LOAD_TRANSPOSE, (Threads < 32 ? Threads : 32)>,
    cub::BlockLoad<T, Threads, Items, cub::BLOCK_LOAD_WARP_TRANSPOSE>>;
template <Method How, class T, int Threads, int Items>
using Store = std::conditional_t<
    How == warp_merge,
    cub::WarpStore<T, Items, cub::WARP_STORE_TRANSPOSE, (Threads < 32 ? Threads : 32)>,
    cub::BlockStore<T, Threads, Items, cub::BLOCK_STORE_WARP_TRANSPOSE>>;

template <Method How, int Threads>
constexpr int lists_per_block = How == warp_merge ? 128 / Threads : 1;

template <Method How, int Threads, int Items, class Key, class Value>
__global__ void __launch_bounds__(Threads* lists_per_block<How, Threads>)
    sort_kernel(DeviceLists<Key> lists, int length) {
  constexpr bool pairs = std::is_same_v<Value, int>;
  using Sort = std::conditional_t<
      How == warp_merge, cub::WarpMergeSort<Key, Items, (Threads < 32 ? Threads : 32), Value>,
      std::conditional_t<How == block_merge, cub::BlockMergeSort<Key, Threads, Items, Value>,
                         cub::BlockRadixSort<Key, Threads, Items, Value>>>;
  __shared__ union {
    typename Sort::TempStorage sort;
    typename Load<How, Key, Threads, Items>::TempStorage load_keys;
    typename Store<How, Key, Threads, Items>::TempStorage store_keys;
    typename Load<How, int, Threads, Items>::TempStorage load_values;
    typename Store<How, int, Threads, Items>::TempStorage store_values;
  } all[lists_per_block<How, Threads>];
  auto& storage = all[threadIdx.x / Threads];
  const auto barrier = [] { How == warp_merge ? __syncwarp() : __syncthreads(); };
  const int list = blockIdx.x * lists_per_block<How, Threads> + threadIdx.x / Threads;
  const int size = list < lists.count ? length : 0;
  const int first = list * size;
  const int rank = threadIdx.x % Threads;

  Key keys[Items];
  Value values[Items];
  if constexpr (pairs) {
    Load<How, Key, Threads, Items>(storage.load_keys)
        .Load(lists.keys + first, keys, size, Key(INFINITY));
    barrier();
    Load<How, int, Threads, Items>(storage.load_values).Load(lists.values + first, values, size, 0);
    barrier();
  } else {
    cub::LoadDirectStriped<Threads>(rank, lists.keys + first, keys, size, Key(INFINITY));
  }
  if constexpr (How == block_radix && pairs) {
    Sort(storage.sort).SortBlockedToStriped(keys, values);
    cub::StoreDirectStriped<Threads>(rank, lists.keys + first, keys, size);
    cub::StoreDirectStriped<Threads>(rank, lists.values + first, values, size);
  } else if constexpr (How == block_radix) {
    Sort(storage.sort).SortBlockedToStriped(keys);
    cub::StoreDirectStriped<Threads>(rank, lists.keys + first, keys, size);
  } else {
    if constexpr (pairs) {
      Sort(storage.sort).StableSort(keys, values, cuda::std::less<Key>());
      barrier();
      Store<How, int, Threads, Items>(storage.store_values)
          .Store(lists.values + first, values, size);
    } else {
      Sort(storage.sort).Sort(keys, cuda::std::less<Key>());
    }
    barrier();
    Store<How, Key, Threads, Items>(storage.store_keys).Store(lists.keys + first, keys, size);
  }
}

template <class Key> struct Shapes {
  DeviceLists<Key> lists;
  int length;
  std::vector<std::function<void()>> runs{};

  template <Method How, int Threads, int Items> Shapes& add() {
    if (length <= Threads * Items && 2 * length > Threads * Items) {
      runs.emplace_back([lists = lists, length = length] {
        constexpr int per_block = lists_per_block<How, Threads>;
        const auto kernel = lists.values != nullptr
                                ? sort_kernel<How, Threads, Items, Key, int>
                                : sort_kernel<How, Threads, Items, Key, cub::NullType>;
        kernel<<<(lists.count + per_block - 1) / per_block, Threads * per_block>>>(lists, length);
        finish();
      });
    }
    return *this;
  }
};

} // namespace

template <class Key> std::function<void()> cub_segmented_sort(const DeviceLists<Key>& lists) {
  const auto other_keys = allocate<Key>(lists.total);
  const auto other_values = allocate<int>(lists.total);
  const auto sort = [=](void* workspace, std::size_t bytes) {
    cub::DoubleBuffer<Key> keys(lists.keys, other_keys.get());
    cub::DoubleBuffer<int> values(lists.values, other_values.get());
    const cudaError_t status =
        lists.values != nullptr
            ? cub::DeviceSegmentedSort::StableSortPairs(workspace, bytes, keys, values, lists.total,
                                                        lists.count, lists.offsets,
                                                        lists.offsets + 1)
            : cub::DeviceSegmentedSort::SortKeys(workspace, bytes, keys, lists.total, lists.count,
                                                 lists.offsets, lists.offsets + 1);
    require(status == cudaSuccess, "CUB failed");
    return bytes;
  };
  const std::size_t bytes = sort(nullptr, 0);
  return [=, workspace = allocate<char>(bytes)] {
    sort(workspace.get(), bytes);
    finish();
  };
}

template <class Key>
std::vector<std::function<void()>> cub_kernel_sorts(const DeviceLists<Key>& lists, int length) {
  Shapes<Key> shapes{lists, length};
  shapes.template add<warp_merge, 2, 4>().template add<warp_merge, 4, 2>();
  shapes.template add<warp_merge, 2, 16>()
      .template add<warp_merge, 4, 8>()
      .template add<warp_merge, 4, 9>()
      .template add<warp_merge, 8, 4>();
  shapes.template add<warp_merge, 8, 13>()
      .template add<warp_merge, 16, 7>()
      .template add<warp_merge, 32, 4>();
  shapes.template add<warp_merge, 16, 17>()
      .template add<warp_merge, 32, 9>()
      .template add<block_radix, 32, 8>();
  shapes.template add<block_merge, 64, 17>()
      .template add<block_merge, 128, 9>()
      .template add<block_radix, 64, 16>()
      .template add<block_radix, 32, 32>();
  shapes.template add<block_merge, 256, 17>()
      .template add<block_radix, 256, 16>()
      .template add<block_radix, 128, 32>();
  return shapes.runs;
}

template std::function<void()> cub_segmented_sort(const DeviceLists<float>&);
template std::function<void()> cub_segmented_sort(const DeviceLists<double>&);
template std::vector<std::function<void()>> cub_kernel_sorts(const DeviceLists<float>&, int);
template std::vector<std::function<void()>> cub_kernel_sorts(const DeviceLists<double>&, int);

} // namespace bench
