#include "compress/round_trip.hpp"
#include "io/files.hpp"
#include "mpi/group.hpp"

#include <blockwise/detail/mpi/communicator.hpp>
#include <blockwise/mpi/checkpoint.hpp>

#include <catch2/generators/catch_generators.hpp>

namespace test {
namespace {

/// A folder that all ranks of the world use.
class SharedFolder {
public:
  SharedFolder()
      : m_path(blockwise::detail::Communicator("test", MPI_COMM_WORLD).broadcast(m_own / "")) {}
  ~SharedFolder() {
    if (std::uncaught_exceptions() == 0) {
      MPI_Barrier(MPI_COMM_WORLD);
    }
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;

  [[nodiscard]] std::string operator/(const std::string& name) const { return m_path + name; }
  [[nodiscard]] auto files() const {
    return std::distance(std::filesystem::directory_iterator(m_path), {});
  }

private:
  Folder m_own;
  std::string m_path;
};

Bytes contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct Part {
  Origin origin;
  Extents extents;

  [[nodiscard]] blockwise::GlobalBox in(const Extents& whole) const {
    return {{whole.begin(), whole.end()},
            {origin.indices.begin(), origin.indices.begin() + whole.size()}};
  }
};

/// Cuts at random places, so parts are uneven and some are empty.
Part part_of(const Extents& whole, const Group& group, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Part> parts{{Origin(0), whole}};
  while (int(parts.size()) < group.size) {
    Part& first = parts[random() % parts.size()];
    const std::size_t axis = random() % whole.size();
    const int length = random() % 5 == 0 ? 0 : int(random() % (first.extents[axis] + 1));
    Part second = first;
    first.extents[axis] = length;
    second.extents[axis] -= length;
    second.origin.indices[axis] += length;
    parts.push_back(second);
  }
  return parts[group.rank];
}

/// Equal slices of the first index.
Part slice_of(Extents whole, const Group& group) {
  const int first = whole[0] * group.rank / group.size;
  whole[0] = whole[0] * (group.rank + 1) / group.size - first;
  return {Origin(first), whole};
}

template <class T>
blockwise::StreamInfo write(const Group& group, const std::string& path, const Array<T>& whole,
                            const Part& part, const Accuracy& accuracy,
                            Layout layout = Layout::right_with_halo,
                            std::optional<FillValue> fill = {}) {
  return Placed<T>(cut(whole, part.origin, part.extents), layout).with_view([&](const auto& view) {
    return blockwise::write_checkpoint(Exec(), group.comm, path, view, part.in(whole.extents),
                                       accuracy, fill);
  });
}

template <class T>
Array<T> read(const Group& group, const std::string& path, const Extents& whole, const Part& part,
              Layout layout = Layout::left_with_halo) {
  const Placed<T> placed(Array<T>(part.extents, T(12345)), layout);
  placed.with_view([&](const auto& view) {
    blockwise::read_checkpoint(Exec(), group.comm, path, view, part.in(whole));
  });
  return placed.fetch();
}

} // namespace

TEMPLATE_TEST_CASE("Any ranks read what any others wrote", "[checkpoint]", float, double) {
  const SharedFolder folder;
  const std::string path = folder / "at 12:30, \"né\".bwz";
  unsigned seed = 0;
  for (const Extents& extents :
       {Extents{70, 66, 100}, Extents{150, 300}, Extents{40000}, {2, 1, 1}}) {
    const auto whole = waves<TestType>(extents, 3000);
    for (int writers = 1; writers <= 4; ++writers) {
      CAPTURE(extents, writers, ++seed);
      if (const Group group(writers); group.is_member()) {
        const auto info = write(group, path, whole, part_of(extents, group, seed),
                                AbsoluteError{1e-3}, all_layouts[(seed + group.rank) % 5]);
        CHECK(info.bytes == contents(path).size());
        CHECK(info.blocks == info_of(contents(path)).blocks);
        CHECK(info.extents == blockwise::checkpoint_info(group.comm, path).extents);
      }
      MPI_Barrier(MPI_COMM_WORLD);
      const auto alone = restored<TestType>(contents(path), extents);
      CHECK(misses(whole, alone, 1e-3) == 0);
      if (const Group group(1 + (writers + 1) % 4); group.is_member()) {
        const Part part = part_of(extents, group, seed + 100);
        CHECK(same_bits(read<TestType>(group, path, extents, part, all_layouts[seed % 5]).values,
                        cut(alone, part.origin, part.extents).values));
      }
      MPI_Barrier(MPI_COMM_WORLD);
    }
  }
}

TEST_CASE("A relative bound refers to the range of all ranks", "[checkpoint]") {
  const SharedFolder folder;
  const Group group;
  auto whole = noise<float>({40, 30, 20});
  whole(0, 0, 0) = -50;
  whole(39, 0, 0) = 70;
  whole(15, 3, 3) = 1e35F;
  whole(25, 3, 3) = -999;
  const auto info = write(group, folder / "a.bwz", whole, slice_of(whole.extents, group),
                          RelativeError{1e-4}, Layout::left, FillValue{-999});
  const Bytes alone = compressed(whole, RelativeError{1e-4}, Layout::left, FillValue{-999});
  CHECK(info.bound == info_of(alone).bound);
  CHECK(within(info.bound, 120e-4, 1e-12));
  CHECK(info.first_index_fastest);
  const auto result =
      read<float>(group, folder / "a.bwz", whole.extents, {Origin(0), whole.extents});
  CHECK(misses(whole, result, info.bound) == 0);
  CHECK(result(25, 3, 3) == -999);
}

TEST_CASE("A checkpoint can lie at a long path", "[checkpoint]") {
  const SharedFolder folder;
  const Group group;
  const std::string deep = folder / (std::string(200, 'a') + "/at 12:30");
  if (group.rank == 0) {
    std::filesystem::create_directories(deep);
  }
  const std::string path = deep + "/" + std::string(250, 'b');
  const auto whole = noise<float>({40});
  write(group, path, whole, slice_of({40}, group), AbsoluteError{0});
  CHECK(same_bits(read<float>(group, path, {40}, {Origin(0), {40}}).values, whole.values));
}

TEST_CASE("Large parts are written in slabs, and an empty field not at all", "[checkpoint]") {
  const SharedFolder folder;
  if (const Group group(2); group.is_member()) {
    // The second rank runs out of slabs while the first has rounds to go.
    const auto whole = waves<double>({170, 256, 260}, 3000);
    const int first = group.size == 2 ? 150 : 170;
    const Part own = group.rank == 0 ? Part{Origin(0), {first, 256, 260}}
                                     : Part{Origin(first), {170 - first, 256, 260}};
    const auto info = write(group, folder / "a.bwz", whole, own, RelativeError{1e-3});
    CHECK(info.boxes > 4);
    CHECK(info.boxes == info_of(contents(folder / "a.bwz")).boxes);
    const Part part{Origin(0, 100, 7), {170, 50, 60}};
    CHECK(misses(cut(whole, part.origin, part.extents),
                 read<double>(group, folder / "a.bwz", whole.extents, part), 2.1e-3) == 0);
  }
  const Group group;
  const Array<float> nothing({0, 5});
  const Part anywhere{Origin(77, 0), {0, 5}};
  CHECK(write(group, folder / "b.bwz", nothing, anywhere, RelativeError{1e-3}).boxes == 0);
  CHECK(read<float>(group, folder / "b.bwz", {0, 5}, anywhere).values.empty());
}

TEST_CASE("A writer's error reaches all ranks, and the earlier file stays", "[checkpoint]") {
  const SharedFolder folder;
  const Group group;
  const auto whole = noise<float>({40, 30, 200});
  const Part own = slice_of(whole.extents, group);
  const bool is_last = group.rank == group.size - 1;
  const std::string path = folder / "a.bwz";
  write(group, path, whole, own, AbsoluteError{1e-1});
  const Bytes earlier = contents(path);

  const auto attempt = [&](const Part& part, double bound = 1e-4, const std::string& to = "") {
    const Placed<float> values(noise<float>(part.extents));
    blockwise::write_checkpoint(Exec(), group.comm, to.empty() ? path : to, values.view(),
                                part.in(whole.extents), AbsoluteError{bound});
  };
  Part wrong = own;
  wrong.extents[1] += int(is_last);
  CHECK_THROWS_WITH(attempt(wrong), ContainsSubstring("31 cells from 0"));
  wrong.extents[1] -= 2 * int(is_last);
  CHECK_THROWS_WITH(attempt(wrong), ContainsSubstring("uncovered"));
  CHECK_THROWS_WITH(attempt(own, -1), ContainsSubstring("not -1"));
  CHECK_THROWS_WITH(attempt(own, 1, folder / "absent/a.bwz"), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(attempt(own, 1, folder / ""), ContainsSubstring("not a regular file"));
  if (group.size > 1) {
    wrong = own;
    wrong.origin.indices[0] -= int(is_last);
    CHECK_THROWS_WITH(attempt(wrong),
                      ContainsSubstring(std::to_string(group.size - 1) + " overlap"));
    CHECK_THROWS_WITH(attempt(own, is_last ? 1 : 2), ContainsSubstring("disagree"));
    CHECK_THROWS_WITH(attempt(own, 1, is_last ? folder / "b" : path),
                      ContainsSubstring("disagree"));
  }
  {
    std::optional<FullDisk> disk;
    if (is_last) {
      disk.emplace(300'000);
    }
    CHECK_THROWS_WITH(attempt(own), ContainsSubstring("cannot write " + path));
  }
  MPI_Barrier(group.comm);
  CHECK(contents(path) == earlier);
  CHECK(folder.files() == 1);
  CHECK_THROWS_WITH(blockwise::checkpoint_info(MPI_COMM_NULL, path), ContainsSubstring("null"));
}

TEST_CASE("A reader's error reaches all ranks", "[checkpoint]") {
  const SharedFolder folder;
  const Group group;
  const auto whole = noise<float>({128, 40, 40});
  const Part own = slice_of(whole.extents, group);
  const std::string path = folder / "a.bwz";
  write(group, path, whole, own, AbsoluteError{1e-3});
  CHECK_THROWS_WITH(read<double>(group, path, whole.extents, own),
                    ContainsSubstring("holds 128x40x40 of float, not 128x40x40 of double"));
  CHECK_THROWS_WITH(read<float>(group, path, {128, 40, 40 + int(group.rank == 0)}, own),
                    ContainsSubstring("not 128x40x41"));
  CHECK_THROWS_WITH(read<float>(group, folder / "absent", whole.extents, own),
                    ContainsSubstring("No such file"));

  Bytes bytes = contents(path);
  const auto replace = [&] {
    MPI_Barrier(group.comm);
    if (group.rank == 0) {
      std::ofstream(path, std::ios::binary) << bytes_in(bytes);
    }
    MPI_Barrier(group.comm);
  };
  bytes[2000] ^= 1U; // in the first block
  replace();
  CHECK_THROWS_WITH(read<float>(group, path, whole.extents, own), ContainsSubstring("damaged"));
  CHECK_THROWS_WITH(read<float>(group, path, whole.extents, {Origin(0), {1, 1, 1}}),
                    ContainsSubstring("damaged"));
  const Part beside{Origin(0, 32, 0), {128, 8, 40}};
  CHECK(misses(cut(whole, beside.origin, beside.extents),
               read<float>(group, path, whole.extents, beside), 1e-3) == 0);
  bytes.resize(bytes.size() / 2);
  replace();
  CHECK_THROWS_WITH(read<float>(group, path, whole.extents, own), ContainsSubstring("cut short"));
}

} // namespace test
