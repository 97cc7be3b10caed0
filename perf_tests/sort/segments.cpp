// The sorts that the host calls.
#include "sort/workload.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace bench {
namespace {

enum class Form { keys, keys_one_shot, keys_by_comparator, pairs, pairs_by_comparator };

constexpr bool has_values(Form form) {
  return form == Form::pairs || form == Form::pairs_by_comparator;
}

template <Form What, class Exec, class Key>
void sort(blockwise::SortWorkspace<Exec>& workspace, const Workload<Exec, Key>& work) {
  if constexpr (What == Form::keys) {
    blockwise::sort_segments(workspace, work.keys, work.offsets);
  } else if constexpr (What == Form::keys_one_shot) {
    blockwise::sort_segments(Exec(), work.keys, work.offsets);
  } else if constexpr (What == Form::keys_by_comparator) {
    blockwise::sort_segments(workspace, work.keys, work.offsets, UserLess());
  } else if constexpr (What == Form::pairs) {
    blockwise::stable_sort_segments_by_key(workspace, work.keys, work.values, work.offsets);
  } else {
    blockwise::stable_sort_segments_by_key(workspace, work.keys, work.values, work.offsets,
                                           UserLess());
  }
  Exec().fence();
}

/// Runs `sort(first, size)` on each list, with as many threads as ours has.
template <class Exec, class Key, class Sort>
std::function<void()> on_each_list(const Workload<Exec, Key>& work, Sort sort) {
  return [&work, sort] {
    const int chunks = std::min(work.count, 16 * Exec().concurrency());
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Kokkos::Schedule<Kokkos::Dynamic>>(0, chunks),
                         [&](std::int64_t chunk) {
                           for (auto list = work.count * chunk / chunks;
                                list < work.count * (chunk + 1) / chunks; ++list) {
                             sort(work.offsets(list), work.offsets(list + 1) - work.offsets(list));
                           }
                         });
  };
}

template <Form What, class Exec, class Key>
void add_peers(std::vector<Contender>& contenders, const Workload<Exec, Key>& work) {
  if constexpr (!blockwise::detail::runs_on_host<Exec>) {
    contenders.push_back({"CUB", {}});
#if defined(BLOCKWISE_ENABLE_CUDA)
    contenders.back().run = cub_segmented_sort(work.for_cub());
#endif
  } else if constexpr (has_values(What)) {
    contenders.push_back({"std::stable_sort", on_each_list(work, [&work](int first, int size) {
                            thread_local std::vector<std::pair<Key, int>> pairs;
                            pairs.resize(size);
                            for (int i = 0; i < size; ++i) {
                              pairs[i] = {work.keys(first + i), work.values(first + i)};
                            }
                            std::stable_sort(
                                pairs.begin(), pairs.end(),
                                [](const auto& a, const auto& b) { return a.first < b.first; });
                            for (int i = 0; i < size; ++i) {
                              std::tie(work.keys(first + i), work.values(first + i)) = pairs[i];
                            }
                          })});
  } else {
    Key* keys = work.keys.data();
    contenders.push_back({"std::sort", on_each_list(work, [=](int first, int size) {
                            std::sort(keys + first, keys + first + size);
                          })});
    if constexpr (What != Form::keys_by_comparator) {
      contenders.push_back({"vqsort", on_each_list(work, [=](int first, int size) {
                              thread_local const hwy::Sorter vqsort;
                              vqsort(keys + first, size, hwy::SortAscending());
                            })});
    }
  }
}

template <class Exec, class Key, Form What> void add(const Shape& shape) {
  const char* const forms[] = {"", ", one shot", ", comparator", ", stable pairs",
                               ", stable pairs, comparator"};
  const char* row = blockwise::detail::runs_on_host<Exec> ? "S4" : has_values(What) ? "S3" : "S2";
  add_case(row, "segments of " + shape.name() + ", " + type_name<Key>() + forms[int(What)],
           Exec::name(), [=](Case& current) {
             const Workload<Exec, Key> work(shape, has_values(What));
             blockwise::SortWorkspace workspace{Exec()};
             std::vector<Contender> contenders{{"Blockwise", [&] { sort<What>(workspace, work); }}};
             add_peers<What>(contenders, work);
             work.compare(current, contenders);
           });
}

/// Peers get the same lists, each contiguous.
template <class Exec> void add_strided_rows(int length) {
  const char* row = blockwise::detail::runs_on_host<Exec> ? "S4" : "S2";
  add_case(row, "LayoutLeft rows of " + std::to_string(length), Exec::name(), [=](Case& current) {
    using Memory = typename Exec::memory_space;
    const Workload<Exec, float> work({length}, false);
    const Kokkos::View<float**, Kokkos::LayoutRight, Memory> lists(work.keys.data(), work.count,
                                                                   length);
    const Kokkos::View<float**, Kokkos::LayoutLeft, Memory> matrix("matrix", work.count, length);
    blockwise::SortWorkspace workspace{Exec()};
    std::vector<Contender> contenders{{"Blockwise",
                                       [&] {
                                         blockwise::sort_rows(workspace, matrix);
                                         Exec().fence();
                                       },
                                       [&] {
                                         work.restore();
                                         Kokkos::deep_copy(matrix, lists);
                                       }}};
    add_peers<Form::keys>(contenders, work);
    work.compare(current, contenders, [&] { Kokkos::deep_copy(lists, matrix); });
  });
}

template <class Exec> void add_space() {
  for (const int length : {8, 32, 101, 256, 1024, 4096}) {
    add_strided_rows<Exec>(length);
  }
  for (const int length : {8, 32, 101, 256, 1024, 4096, 16384, 0}) {
    add<Exec, float, Form::keys>({length});
    add<Exec, double, Form::keys>({length});
    add<Exec, float, Form::keys_by_comparator>({length});
    add<Exec, float, Form::pairs>({length});
    add<Exec, double, Form::pairs>({length});
    add<Exec, float, Form::pairs_by_comparator>({length});
  }
  for (const int length : {3, 13, 65, 600, 5000, 100000, 1 << 22}) {
    if (!options().small || length < 10000) {
      add<Exec, float, Form::keys>({length});
      add<Exec, float, Form::pairs>({length});
    }
  }
  for (const int length : {8, 101, 4096, 0}) {
    for (const Pattern pattern : {Pattern::sorted, Pattern::reversed, Pattern::few_valued}) {
      add<Exec, float, Form::keys>({length, pattern});
    }
    add<Exec, float, Form::keys_one_shot>({length});
    add<Exec, float, Form::keys>({length, Pattern::random, 100000});
    add<Exec, float, Form::keys_one_shot>({length, Pattern::random, 100000});
  }
}

} // namespace

void add_segment_sort_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_space<blockwise::detail::DeviceSpace>();
#endif
#if defined(BLOCKWISE_ENABLE_SERIAL)
  add_space<Kokkos::Serial>();
#endif
#if defined(BLOCKWISE_ENABLE_OPENMP)
  for (const int length : {101, 0, 1 << 24}) {
    add<Kokkos::OpenMP, float, Form::keys>(
        {options().small ? length % 1000 : length, Pattern::random, 1 << 24});
  }
#endif
}

} // namespace bench
