#include "grid.hpp"

#include <blockwise/compare.hpp>
#include <blockwise/io.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace bench {

template <class Exec> void number_cells(const Exec& exec, const Flat<Exec, float>& values) {
  Kokkos::parallel_for(
      Range<Exec>(exec, 0, values.size()),
      KOKKOS_LAMBDA(std::int64_t i) { values(i) = float(i % 1000003); });
}

namespace {

/// A name in the folder for temporary files, which TMPDIR chooses.
class TemporaryFile {
public:
  explicit TemporaryFile(const std::string& name)
      : path(std::filesystem::temp_directory_path() /
             ("blockwise-" + std::to_string(::getpid()) + "-" + name)) {}
  ~TemporaryFile() { remove(); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  void remove() const { ::unlink(path.c_str()); }

  const std::string path;
};

/// One system call for all bytes, as far as the system allows.
template <class Call>
void plainly(const std::string& path, int flags, bool sync, std::vector<char>& bytes, Call call) {
  const int file = ::open(path.c_str(), flags, 0600);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t moved = call(file, bytes.data() + done, bytes.size() - done);
    require(moved > 0, "cannot use " + path);
    done += moved;
  }
  require((!sync || ::fsync(file) == 0) && ::close(file) == 0, "cannot close " + path);
}

struct IoCase {
  std::string name;
  Grid grid;
  bool transposed = false; ///< the file has the other order
};

/// Peers use contiguous host memory. The file to read is in the system's cache.
template <class Exec, class T = float> void add_read(IoCase work) {
  work.grid = work.grid.to_run();
  add_case("V2", "read, " + work.name, Exec::name(), [=](Case& current) {
    const Exec exec;
    const TemporaryFile file("read.npy");
    const Flat<Exec, float> original("original", work.grid.size());
    number_cells(exec, original);
    const auto saved = Grid{work.grid.extents, work.grid.left != work.transposed}.view(original);
    blockwise::write_npy(exec, file.path, saved);
    const Flat<Exec, T> memory("memory", work.grid.span());
    const auto view = work.grid.view(memory);
    std::vector<char> bytes(std::filesystem::file_size(file.path));
    current.compare({{"Blockwise", [&] { read_array(exec, blockwise::open_npy(file.path), view); }},
                     {"plain read", [&] { plainly(file.path, O_RDONLY, false, bytes, ::read); }}},
                    double(bytes.size()) / 1e9, "GB/s");
    require(blockwise::compare(exec, saved, view).passed, "other values came back");
  });
}

template <class Exec> void add_write(IoCase work) {
  work.grid = work.grid.to_run();
  add_case("V2", "write, " + work.name, Exec::name(), [=](Case& current) {
    const Exec exec;
    const TemporaryFile file("write.npy");
    const Flat<Exec, float> memory("memory", work.grid.span());
    number_cells(exec, memory);
    const auto view = work.grid.view(memory);
    blockwise::write_npy(exec, file.path, view);
    std::vector<char> bytes(std::filesystem::file_size(file.path), 1);
    const auto plain = [&](bool sync) {
      return [&, sync] { plainly(file.path, O_WRONLY | O_CREAT, sync, bytes, ::write); };
    };
    const auto remove = [&] { file.remove(); };
    current.compare({{"Blockwise", [&] { blockwise::write_npy(exec, file.path, view); }, remove},
                     {"plain write, synced", plain(true), remove},
                     {"plain write, to the cache", plain(false), remove}},
                    double(bytes.size()) / 1e9, "GB/s");
    const auto restored =
        blockwise::load_array<Kokkos::View<float***, Exec>>(exec, blockwise::open_npy(file.path));
    require(blockwise::compare(exec, view, restored).passed, "other values came back");
  });
}

template <class Exec> void add_cases_on() {
  const Grid cube{{400, 400, 400}};
  for (const IoCase& work : {IoCase{"256 MB", cube},
                             {"1 MB", {{64, 64, 64}}},
                             {"inside a halo", {cube.extents, true, 3}}}) {
    add_read<Exec>(work);
    add_write<Exec>(work);
  }
  add_read<Exec>({"into the other layout", cube, true});
  add_read<Exec, double>({"widening to double", cube});
}

} // namespace

void add_io_cases() {
#if defined(BLOCKWISE_ENABLE_DEVICE)
  add_cases_on<blockwise::detail::DeviceSpace>();
#endif
  add_cases_on<Host>();
}

} // namespace bench
