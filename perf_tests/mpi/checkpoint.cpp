// Weak scaling: each rank has a cube of its own.
#include "fields.hpp"
#include "mpi/cases.hpp"

#include <mpi/group.hpp>

#include <blockwise/compare.hpp>
#include <blockwise/detail/mpi/communicator.hpp>
#include <blockwise/mpi/checkpoint.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <random>

namespace bench {
namespace {

/// The disk's limit: each rank writes or reads its bytes with one call, and compresses nothing.
void transfer_plainly(const test::Group& group, const std::string& path, void* data,
                      std::size_t bytes, bool reads) {
  const int file = ::open(path.c_str(), O_RDWR | O_CREAT, 0666);
  const auto offset = off_t(bytes * group.rank);
  const ssize_t moved =
      reads ? ::pread(file, data, bytes, offset) : ::pwrite(file, data, bytes, offset);
  require(moved == ssize_t(bytes) && (reads || ::fsync(file) == 0) && ::close(file) == 0,
          "cannot use " + path);
}

template <class Exec>
void time_checkpoint(Case& current, const HostField<float>& cube, int ranks, bool reads) {
  const blockwise::detail::Communicator world("bench", MPI_COMM_WORLD);
  const std::string path =
      world.broadcast(std::filesystem::temp_directory_path() /
                      ("blockwise-bench-" + std::to_string(std::random_device()())));
  const test::Group all(ranks);
  const test::Group one(1);
  const auto n = std::int64_t(cube.extents[0]);
  const auto field = Kokkos::create_mirror_view_and_copy(
      typename Exec::memory_space(), cube.view<Host>(const_cast<float*>(cube.values.data())));
  const typename example::AcousticWave<Exec>::Field restored("restored", n, n, n);
  const blockwise::RelativeError accuracy{1e-3};
  blockwise::Compressor plan(Exec(), field);
  const blockwise::Stream<Exec> stream("stream", blockwise::max_compressed_size(field));
  std::vector<char> coded(plan.compress(field, accuracy, stream), 1);

  const auto checkpoint = [&](const test::Group& group, const std::string& name, bool reading) {
    const blockwise::GlobalBox box{{n * group.size, n, n}, {n * group.rank, 0, 0}};
    reading ? read_checkpoint(Exec(), group.comm, name, restored, box)
            : void(write_checkpoint(Exec(), group.comm, name, field, box, accuracy));
  };
  std::vector<std::string> names;
  std::vector<Contender> contenders;
  const auto add = [&](const char* label, const test::Group& group, const auto& work) {
    const std::string name = names.emplace_back(path + "." + std::to_string(names.size()));
    const auto run = [&group, work, name](bool reading) {
      if (group.is_member()) {
        work(group, name, reading);
      }
      MPI_Barrier(MPI_COMM_WORLD);
    };
    run(false);
    contenders.push_back({label, [=] { run(reads); },
                          [&, name] {
                            if (!reads && world.rank() == 0) {
                              std::filesystem::remove(name);
                            }
                            MPI_Barrier(MPI_COMM_WORLD);
                          }});
  };
  add("Blockwise", all, checkpoint);
  add("one rank, times the ranks", one, checkpoint);
  add("a plan on each rank, without a file", all, [&](auto&, auto&, bool reading) {
    reading ? plan.decompress(stream, restored) : void(plan.compress(field, accuracy, stream));
  });
  add("the disk, for as many bytes", all, [&](auto& group, auto& name, bool reading) {
    transfer_plainly(group, name, coded.data(), coded.size(), reading);
  });
  current.compare(contenders, ranks * cube.bytes() / 1e9, "GB/s");

  world.together([&] {
    if (all.is_member()) {
      checkpoint(all, names[0], true);
      require(blockwise::compare(Exec(), field, restored).absolute.max <= 1e-3 * cube.range(),
              "a value misses its bound");
    }
  });
  for (const std::string& name : names) {
    std::filesystem::remove(name);
  }
}

template <class Exec> void add_cases() {
  const int n = options().small ? 40 : 256;
  for (const bool reads : {false, true}) {
    for (int ranks = 1; ranks <= test::Group().size && has_data(); ranks *= 2) {
      for (const char* field : {"wavefield", "vorticity"}) {
        add_case("M2",
                 std::string(reads ? "read " : "write ") + field + ", " + std::to_string(ranks) +
                     " ranks",
                 Exec::name(), [=](Case& current) {
                   time_checkpoint<Exec>(current, tile_to_cube(load_field<float>(field), n), ranks,
                                         reads);
                 });
      }
    }
  }
}

} // namespace

void add_checkpoint_cases() {
#define BLOCKWISE_ADD(Space) add_cases<Space>();
  BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_ADD)
#undef BLOCKWISE_ADD
}

} // namespace bench
