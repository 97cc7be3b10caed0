#include "snapshot/file_format.hpp"
#include "snapshot/steps.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <sys/wait.h>

#include <cstdio>

namespace test {
namespace {

const Extents small{6, 7, 40};

void write_steps(const Simulation<>& simulation, const std::string& path, int count) {
  auto store = simulation.store(10'000, {{}, 10'000, path});
  for (const std::int64_t step : first_steps(count)) {
    simulation.put(store, step);
  }
}

/// Where the records of the first steps end, by the format's description.
std::vector<std::size_t> record_ends(const Simulation<>& simulation, int count) {
  std::vector<std::size_t> ends{16};
  for (const std::int64_t step : first_steps(count)) {
    ends.push_back(ends.back() + 24 +
                   compressed(simulation.values(step), AbsoluteError{simulation.bound}).size());
  }
  return ends;
}

/// Goes on with a file that holds `count` steps.
void check_resumed(const Simulation<>& simulation, const std::string& path, std::int64_t count) {
  {
    auto store = simulation.store(10'000, {{}, 0, path, FileMode::resume});
    REQUIRE(store.steps() == first_steps(count));
    simulation.put(store, count);
    simulation.check(store, count / 2);
  }
  CHECK(simulation.checked_steps(path) == first_steps(count + 1));
}

} // namespace

// The process that the next case starts and kills.
TEST_CASE("Snapshots without end", "[.][doomed_writer]") {
  const char* path = std::getenv("SNAPSHOT_FILE");
  const char* limit = std::getenv("KILL_AT_BYTE");
  if (path == nullptr || limit == nullptr) {
    SKIP("Only another case runs this one.");
  }
  const Simulation<> simulation{small};
  const FullDisk trap(std::stoull(limit), [](int) { std::raise(SIGKILL); });
  auto store = simulation.store(10'000, {{}, 10'000, path});
  for (const std::int64_t step : first_steps(1000)) {
    simulation.put(store, step);
  }
  FAIL("The process was not killed.");
}

TEST_CASE("A process that is killed in a write leaves every completed snapshot", "[snapshot]") {
  const Simulation<> simulation{small};
  const Folder folder;
  const int completed = GENERATE(0, 7);
  const std::size_t limit = record_ends(simulation, completed).back() + 24 + 1001;
  const std::string command = "SNAPSHOT_FILE='" + folder / "run.bws" +
                              "' KILL_AT_BYTE=" + std::to_string(limit) + " exec '" +
                              std::filesystem::read_symlink("/proc/self/exe").string() +
                              "' '[doomed_writer]' >/dev/null";
  const int status = std::system(command.c_str()); // NOLINT(bugprone-command-processor)
  REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
  CHECK(folder.read("run.bws").size() == limit);
  CHECK(simulation.checked_steps(folder / "run.bws") == first_steps(completed));
  check_resumed(simulation, folder / "run.bws", completed);
}

TEST_CASE("A file that is cut anywhere opens with the records before the cut", "[snapshot]") {
  const Simulation<> simulation{small};
  const Folder folder;
  write_steps(simulation, folder / "whole.bws", 3);
  const std::string whole = folder.read("whole.bws");
  const auto ends = record_ends(simulation, 3);
  REQUIRE(whole.size() == ends.back());
  for (std::size_t size = 16; size <= whole.size(); ++size) {
    const auto count = std::upper_bound(ends.begin(), ends.end(), size) - ends.begin() - 1;
    std::filesystem::remove(folder / "cut.bws");
    const std::string path = folder.write("cut.bws", whole.substr(0, size));
    REQUIRE(blockwise::SnapshotFile(path).steps() == first_steps(count));
    if (size - ends[count] == 11) {
      check_resumed(simulation, path, count);
    }
  }
}

TEST_CASE("Damage costs only the snapshot that it hits", "[snapshot]") {
  const Simulation<> simulation{small};
  const Folder folder;
  write_steps(simulation, folder / "run.bws", 3);
  const std::string whole = folder.read("run.bws");
  const std::size_t second = record_ends(simulation, 1).back();
  const auto flipped = [&](std::size_t byte) {
    std::string bytes = whole;
    bytes[byte] ^= 4;
    return folder.write("run.bws", bytes);
  };
  for (std::size_t byte = second; byte < second + 24; ++byte) {
    CHECK(simulation.checked_steps(flipped(byte)) == Steps{0, 2});
  }
  auto store = simulation.store(0, {{}, 0, flipped(second + 300), FileMode::resume});
  simulation.check(store, 2);
  CHECK_THROWS_WITH(store.get(1, simulation.field.view()),
                    ContainsSubstring("step 1") && ContainsSubstring("damaged"));
  simulation.check(store, 0);
}

TEST_CASE("A record without a stream is no snapshot", "[snapshot]") {
  using namespace blockwise::detail;
  const auto head = SnapshotRecord{3, 16, 0}.head(SnapshotRecord::State::kept);
  std::vector<uint32_t> words(snapshot_file_header.begin(), snapshot_file_header.end());
  words.insert(words.end(), head.begin(), head.end());
  CHECK(blockwise::SnapshotFile(Folder().write("run.bws", bytes_in(words))).steps().empty());
}

TEST_CASE("A full disk is an error that loses no snapshot", "[snapshot]") {
  const Simulation<> simulation{small};
  const Folder folder;
  auto store = simulation.store(GENERATE(0, 10'000), {{}, 10'000, folder / "run.bws"});
  std::int64_t accepted = 0;
  const auto fill = [&] {
    for (; accepted < 40; ++accepted) {
      simulation.put(store, accepted);
    }
  };
  {
    const FullDisk disk(record_ends(simulation, 5).back() + 500);
    const auto names_file = ContainsSubstring("cannot write " + folder / "run.bws");
    CHECK_THROWS_WITH(fill(), names_file);
    CHECK_THROWS_WITH(fill(), names_file);
    CHECK_THROWS_WITH(store.flush(), names_file);
    CHECK(store.steps() == first_steps(accepted));
    for (const std::int64_t step : first_steps(accepted)) {
      simulation.check(store, step);
    }
    CHECK(simulation.checked_steps(folder / "run.bws") == first_steps(5));
  }
  fill();
  store.flush();
  CHECK(simulation.checked_steps(folder / "run.bws") == first_steps(40));
}

TEST_CASE("A file that gets no header does not stay", "[snapshot]") {
  const Folder folder;
  const FullDisk disk(5);
  CHECK_THROWS_AS(Simulation<>{small}.store(0, {{}, 0, folder / "run.bws"}), blockwise::Error);
  CHECK(folder.files() == 0);
}

TEST_CASE("A replaced snapshot stays in the file until its successor is whole", "[snapshot]") {
  const Simulation<> simulation{small};
  const Folder folder;
  write_steps(simulation, folder / "run.bws", 2);
  const std::string before = folder.read("run.bws");
  {
    auto store = simulation.store(10'000, {{}, 0, folder / "run.bws", FileMode::resume});
    simulation.put(store, 0, 50);
    simulation.check(store, 0, 50);
    CHECK(simulation.checked_steps(folder / "run.bws") == Steps{0, 1});
  }
  // As if the writer had died before it erased the earlier record.
  const std::string path =
      folder.write("both.bws", before + folder.read("run.bws").substr(before.size()));
  auto store = simulation.store(0, {{}, 0, path, FileMode::resume});
  simulation.check(store, 0, 50);
  const blockwise::SnapshotFile reader(path);
  store.erase(1);
  CHECK_THROWS_WITH(reader.stream(Exec(), 1), ContainsSubstring("erased"));
  store.erase(0);
  CHECK(blockwise::SnapshotFile(path).steps().empty());
}

TEST_CASE("A store replaces no file, and a scratch file leaves none", "[snapshot]") {
  const Simulation<> simulation{small};
  const Folder folder;
  const auto open = [&](const std::string& name, FileMode mode) {
    return simulation.store(0, {{}, 0, folder / name, mode});
  };
  {
    auto store = open("scratch.bws", FileMode::scratch);
    simulation.put(store, 0);
    CHECK(store.usage().file.snapshots == 1);
    CHECK(folder.files() == 0);
    simulation.check(store, 0);
  }
  write_steps(simulation, folder / "run.bws", 2);
  const std::string run = folder.read("run.bws");
  const std::string notes = "These are notes, and no snapshots.";
  std::ignore = folder.write("notes", notes);
  std::ignore = folder.write("newer", run.substr(0, 8) + '\2' + run.substr(9));
  CHECK_THROWS_WITH(open("run.bws", FileMode::create), ContainsSubstring("exists"));
  CHECK_THROWS_WITH(open("run.bws", FileMode::scratch), ContainsSubstring("exists"));
  CHECK_THROWS_WITH(open("absent", FileMode::resume), ContainsSubstring("No such file"));
  CHECK_THROWS_WITH(open("notes", FileMode::resume), ContainsSubstring("not a snapshot file"));
  CHECK_THROWS_WITH(open("newer", FileMode::resume), ContainsSubstring("version 2"));
  CHECK_THROWS_WITH(
      Simulation<double>{small}.store(0, {{}, 0, folder / "run.bws", FileMode::resume}),
      ContainsSubstring("holds 6x7x40 of float"));
  const auto first = open("run.bws", FileMode::resume);
  CHECK_THROWS_WITH(open("run.bws", FileMode::resume), ContainsSubstring("another writer"));
  CHECK(blockwise::SnapshotFile(folder / "run.bws").info(1).extents == Steps{6, 7, 40});
  CHECK(folder.read("run.bws") == run);
  CHECK(folder.read("notes") == notes);
}

} // namespace test
