// Strides, rows, kinds of memory, workspaces and errors.
#include "sort/sorter.hpp"

using namespace test;

namespace {

Lists<float> random_rows(int rows, int length) {
  std::mt19937 random(6);
  return lists_of<float>(std::vector<int>(rows, length),
                         [&](int /*i*/) { return float(random() % 200); });
}

template <class T, class Layout>
auto matrix_of(const std::vector<T>& values, int rows, int length) {
  Kokkos::View<T**, Layout, Exec::memory_space> matrix("matrix", rows, length);
  const auto mirror = Kokkos::create_mirror_view(matrix);
  for (std::size_t i = 0; i < values.size(); ++i) {
    mirror(i / length, i % length) = values[i];
  }
  Kokkos::deep_copy(matrix, mirror);
  return matrix;
}

template <class Matrix, class T> void copy_rows_back(const Matrix& matrix, std::vector<T>& values) {
  const auto mirror = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), matrix);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = mirror(i / matrix.extent(1), i % matrix.extent(1));
  }
}

/// Keys lie in a LayoutLeft matrix, and values in a LayoutRight one.
template <class Sort> void check_rows(Form form, Sort sort) {
  for (const auto& [rows, length] :
       {std::pair{0, 5}, {5, 0}, {1, 1}, {70, 7}, {37, 101}, {5, 1500}, {3, 20000}}) {
    const auto lists = random_rows(rows, length);
    Sorted<float> result(lists);
    const auto keys = matrix_of<float, Kokkos::LayoutLeft>(result.keys, rows, length);
    const auto values = matrix_of<int, Kokkos::LayoutRight>(result.values, rows, length);
    sort(keys, values);
    copy_rows_back(keys, result.keys);
    copy_rows_back(values, result.values);
    require_sorted(form, lists, result, NanLast());
  }
}

using Member = Kokkos::TeamPolicy<Exec>::member_type;

} // namespace

namespace test {

template <class Keys, class Values>
void sort_each_row_in_a_team(const Keys& keys, const Values& values) {
  Kokkos::parallel_for(
      Kokkos::TeamPolicy<Exec>(int(keys.extent(0)), Kokkos::AUTO),
      KOKKOS_LAMBDA(const Member& member) {
        const int row = member.league_rank();
        blockwise::stable_team_sort_by_key(member, Kokkos::subview(keys, row, Kokkos::ALL()),
                                           Kokkos::subview(values, row, Kokkos::ALL()));
      });
}

template <class Keys> void sort_each_row_in_a_thread(const Keys& keys) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, keys.extent(0)), KOKKOS_LAMBDA(int row) {
        blockwise::thread_sort(Kokkos::subview(keys, row, Kokkos::ALL()));
      });
}

/// Each of four rows is sorted its own way; the last two fall.
template <class Keys> void sort_four_ways(const Keys& keys) {
  const auto kernel = KOKKOS_LAMBDA(const Member& member) {
    const int way = member.league_rank();
    const auto row = Kokkos::subview(keys, way, Kokkos::ALL());
    const auto greater = [](float a, float b) { return a > b; };
    if (way == 0) {
      blockwise::team_sort(member, row);
    } else if (way == 2) {
      blockwise::team_sort(member, row, greater);
    } else if (member.team_rank() == 0 && way == 1) {
      blockwise::thread_sort(row.data(), row.data() + row.size());
    } else if (member.team_rank() == 0) {
      blockwise::thread_sort(row, greater);
    }
  };
  const int largest =
      Kokkos::TeamPolicy<Exec>(4, 1).team_size_max(kernel, Kokkos::ParallelForTag());
  Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(4, std::min(128, largest)), kernel);
}

/// The keys are written by the team just before, and lie in scratch beside the sort's own.
void sort_in_scratch(const Vector<float>& all, int length) {
  using InScratch =
      Kokkos::View<float*, Exec::scratch_memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  const std::size_t bytes = blockwise::team_sort_scratch<float>(length);
  Kokkos::TeamPolicy<Exec> policy(int(all.size()) / length, Kokkos::AUTO);
  policy.set_scratch_size(0, Kokkos::PerTeam(bytes + InScratch::shmem_size(length)));
  Kokkos::parallel_for(
      policy, KOKKOS_LAMBDA(const Member& member) {
        const blockwise::TeamWithScratch team(member, bytes);
        const InScratch keys(member.team_scratch(0), length);
        float* own = &all(member.league_rank() * length);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, length),
                             [&](int i) { keys(i) = own[i]; });
        blockwise::team_sort(team, keys);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(member, length),
                             [&](int i) { own[i] = keys(i); });
      });
}

} // namespace test

TEST_CASE("Strided rows sort from the host and in kernels", "[sort]") {
  check_rows(plain,
             [](const auto& keys, const auto& /*values*/) { blockwise::sort_rows(Exec(), keys); });
  check_rows(stable, [](const auto& keys, const auto& /*values*/) {
    blockwise::stable_sort_rows(Exec(), keys);
  });
  check_rows(by_key, [](const auto& keys, const auto& values) {
    blockwise::sort_rows_by_key(Exec(), keys, values);
  });
  check_rows(stable_by_key, [](const auto& keys, const auto& values) {
    blockwise::stable_sort_rows_by_key(Exec(), keys, values);
  });
  check_rows(stable_by_key,
             [](const auto& keys, const auto& values) { sort_each_row_in_a_team(keys, values); });
  check_rows(plain,
             [](const auto& keys, const auto& /*values*/) { sort_each_row_in_a_thread(keys); });
}

TEST_CASE("101 descending floats of both signs sort in a thread and in a team", "[sort]") {
  constexpr int length = 101;
  auto keys = lists_of<float>({length, length}, [](int i) { return float(50 - i) / 4; }).keys;
  const auto rising =
      lists_of<float>({length, length}, [](int i) { return float(i - 50) / 4; }).keys;
  auto expected = rising;
  expected.insert(expected.end(), keys.begin(), keys.end());
  keys.insert(keys.end(), rising.begin(), rising.end());
  const auto matrix = matrix_of<float, Kokkos::LayoutRight>(keys, 4, length);
  sort_four_ways(matrix);
  copy_rows_back(matrix, keys);
  CHECK(keys == expected);
}

TEST_CASE("Keys in team scratch sort", "[sort]") {
  for (const int length : {101, 1777}) {
    const auto lists = random_rows(5, length);
    Sorted<float> result(lists);
    const auto keys = to_space(result.keys);
    sort_in_scratch(keys, length);
    copy_back(keys, result.keys);
    require_sorted(plain, lists, result, NanLast());
  }
}

TEST_CASE("Pointer ranges sort on the host, by key", "[sort]") {
  const auto lists = random_rows(1, 500);
  Sorted<float> results[] = {Sorted(lists), Sorted(lists), Sorted(lists)};
  const auto first = [&](int i) { return results[i].keys.data(); };
  blockwise::thread_sort_by_key(first(0), first(0) + 500, results[0].values.data());
  blockwise::stable_thread_sort(first(1), first(1) + 500);
  blockwise::stable_thread_sort_by_key(first(2), first(2) + 500, results[2].values.data());
  require_sorted(by_key, lists, results[0], NanLast());
  require_sorted(stable, lists, results[1], NanLast());
  require_sorted(stable_by_key, lists, results[2], NanLast());
}

#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
TEST_CASE("Keys in pinned host memory sort", "[sort]") {
  std::mt19937 random(7);
  const auto lists =
      lists_of<float>({3, 101, 2000, 20000}, [&](int /*i*/) { return float(random()); });
  const Kokkos::View<float*, Kokkos::SharedHostPinnedSpace> keys("keys", lists.keys.size());
  const auto check = [&](auto which, const Launch& launch) {
    std::copy(lists.keys.begin(), lists.keys.end(), keys.data());
    run_sort<decltype(which)>(keys, keys, to_space(lists.offsets), blockwise::Ascending(), launch);
    Sorted<float> result(lists);
    std::copy_n(keys.data(), keys.size(), result.keys.begin());
    require_sorted(plain, lists, result, NanLast());
  };
  check(Call<in_thread, plain>(), {});
  check(Call<in_team, plain>(), {128});
  check(Call<over_segments, plain>(), {});
}
#endif

TEST_CASE("Keys outside all segments stay as they are", "[sort]") {
  std::vector<float> keys{9, 8, 7, 6, 5, 4, 3};
  const auto view = to_space(keys);
  blockwise::sort_segments(Exec(), view, to_space<std::int64_t>({}));
  blockwise::sort_segments(Exec(), view, to_space<std::int64_t>({7}));
  blockwise::sort_segments(Exec(), view, to_space<std::int64_t>({2, 2, 5}));
  copy_back(view, keys);
  CHECK(keys == std::vector<float>{9, 8, 5, 6, 7, 4, 3});
}

TEST_CASE("Wrong offsets throw, and leave the keys untouched", "[sort]") {
  const std::vector<float> given{5, 4, 3, 2, 1, 0};
  const auto keys = to_space(given);
  const auto sort = [&](const std::vector<std::int64_t>& offsets) {
    blockwise::sort_segments(Exec(), keys, to_space(offsets));
  };
  CHECK_THROWS_WITH(sort({0, 4, 3, 6}),
                    "blockwise::sort_segments: offset 2 is 3, less than the 4 before it");
  CHECK_THROWS_WITH(sort({0, 3, 7}), ContainsSubstring("offset 2 is 7, but there are 6 keys"));
  CHECK_THROWS_WITH(sort({0, 9, 6}), ContainsSubstring("offset 1 is 9"));
  CHECK_THROWS_WITH(sort({-1, 3}), ContainsSubstring("offset 0 is -1"));
  CHECK_THROWS_WITH(sort({8}), ContainsSubstring("offset 0 is 8"));
  CHECK_THROWS_WITH(sort({0, std::numeric_limits<std::int64_t>::max()}),
                    ContainsSubstring("offset 1 is 9223372036854775807"));
  CHECK_THROWS_WITH(sort({2, std::numeric_limits<std::int64_t>::min()}),
                    ContainsSubstring("offset 1 is -9223372036854775808"));
  CHECK_THROWS_WITH(blockwise::sort_segments(Exec(), keys, to_space<unsigned>({0, 3, ~0U})),
                    ContainsSubstring("offset 2 is 4294967295"));
  CHECK_THROWS_WITH(blockwise::sort_rows_by_key(Exec(),
                                                matrix_of<float, Kokkos::LayoutLeft>({}, 2, 3),
                                                matrix_of<int, Kokkos::LayoutRight>({}, 2, 4)),
                    ContainsSubstring("3 keys but 4 values"));
  auto after = given;
  copy_back(keys, after);
  CHECK(after == given);
}

TEST_CASE("A workspace is allocated once", "[sort]") {
  std::mt19937 random(8);
  const auto lists = lists_of<float>({5, 300, 30000}, [&](int /*i*/) { return float(random()); });
  const auto offsets = to_space(lists.offsets);
  blockwise::SortWorkspace workspace{Exec()};
  static int allocations = 0;
  for (const bool first : {true, false}) {
    Sorted<float> result(lists);
    const auto keys = to_space(result.keys);
    allocations = 0;
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* /*data*/,
           std::uint64_t /*size*/) {
          allocations += int(std::string(label) == "blockwise::sort::workspace");
        });
    blockwise::sort_segments(workspace, keys, offsets);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
    CHECK((allocations > 0) == first);
    CHECK(workspace.bytes() > 0);
    copy_back(keys, result.keys);
    require_sorted(plain, lists, result, NanLast());
  }
}

#if KOKKOS_VERSION >= 40000 // earlier versions cannot make instances portably
TEST_CASE("Two instances sort at once", "[sort]") {
  const auto instances = Kokkos::Experimental::partition_space(Exec(), 1, 1);
  const Lists<float> lists[] = {random_rows(3, 200000), random_rows(5, 70000)};
  const Vector<float> keys[] = {to_space(lists[0].keys), to_space(lists[1].keys)};
  const Vector<std::int64_t> offsets[] = {to_space(lists[0].offsets), to_space(lists[1].offsets)};
  std::vector<blockwise::SortWorkspace<Exec>> workspaces;
  for (int i = 0; i < 2; ++i) {
    blockwise::sort_segments(workspaces.emplace_back(instances[i]), keys[i], offsets[i]);
  }
  for (int i = 0; i < 2; ++i) {
    instances[i].fence();
    Sorted<float> result(lists[i]);
    copy_back(keys[i], result.keys);
    require_sorted(plain, lists[i], result, NanLast());
  }
}
#endif
