#include "fuzz/mend.hpp"

#include "backend/host_runtime.hpp"
#include "io/convert.hpp"
#include "io/files.hpp"
#include "io/pieces.hpp"
#include "io/stored_array.hpp"

#include <blockwise/snapshot_store.hpp>
#include <blockwise/sparse_grid.hpp>

#if defined(FUZZ_HDF5)
#include "hdf5/chunk.hpp"
#endif
#if defined(FUZZ_MPI)
#include <blockwise/mpi/checkpoint.hpp>
#endif

#include <sys/mman.h>
#include <unistd.h>

#include <numeric>

namespace fuzz {
namespace {

using namespace blockwise;
using test::Array;
using test::Exec;
using test::Extents;
using test::Placed;

/// The bytes as a file, in memory.
class File {
public:
  explicit File(const Bytes& bytes) {
    std::ofstream(path(), std::ios::binary) << test::bytes_in(bytes);
  }
  ~File() { close(m_descriptor); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(m_descriptor); }

private:
  int m_descriptor = memfd_create("input", 0);
};

template <class Write> Bytes written_by(const Write& write) {
  const test::Folder folder;
  write(folder / "seed");
  const std::string bytes = folder.read("seed");
  return {bytes.begin(), bytes.end()};
}

/// With constant blocks, masks and exact values.
template <class T> Placed<T> seed_field(const Extents& extents) {
  auto field = test::waves<T>(extents, 3000);
  field.for_each_index([&](int i, int j, int k) { field(i, j, k) = k < 32 ? field(i, j, k) : 1; });
  std::size_t cell = 0;
  for (const T value : {T(NAN), T(NAN), T(INFINITY), T(-INFINITY), T(1e35), T(2e35)}) {
    field.values[++cell % field.values.size()] = value;
  }
  return Placed(field);
}

template <class T> Bytes stream_of(const Extents& extents, const Accuracy& accuracy) {
  return seed_field<T>(extents).with_view(
      [&](const auto& view) { return test::to_vector(compress(Exec(), view, accuracy)); });
}

Bytes joined(const Extents& part, std::vector<int64_t> whole) {
  const Bytes half = stream_of<float>(part, AbsoluteError{1e-2});
  Bytes stream(4 * half.size());
  std::vector<int64_t> origin(whole.size());
  std::vector<int> axes(part.size());
  std::iota(axes.begin(), axes.end(), int(whole.size() - part.size()));
  ContainerWriter writer(whole, false, [&](uint64_t offset, uint64_t bytes, const void* source) {
    std::memcpy(&stream[offset], source, bytes);
  });
  for (origin[0] = 0; origin[0] < whole[0]; origin[0] += whole[0] / 2) {
    writer.add(origin, half.data(), half.size(), axes);
  }
  stream.resize(writer.finish());
  return stream;
}

std::vector<Bytes> stream_seeds() {
  std::vector<Bytes> seeds{joined({3, 5, 40}, {6, 5, 40})};
  for (const Extents& extents : {Extents{6, 7, 40}, Extents{9, 130}, Extents{700}, Extents{3}}) {
    for (const Accuracy& accuracy :
         std::vector<Accuracy>{AbsoluteError{1e-2}, LatticeError{1e-3}}) {
      seeds.push_back(stream_of<float>(extents, accuracy));
      seeds.push_back(stream_of<double>(extents, accuracy));
    }
  }
  return seeds;
}

/// Calls `read(view, origin)` for all of a small field, and for the far corner of any.
template <class Read> void read_parts(const StreamInfo& info, const Read& read) {
  if (info.extents.size() > 3) {
    throw Error("a View has three axes at most");
  }
  const auto read_corner = [&](auto zero, int64_t most_cells, test::Layout layout) {
    Extents extents;
    std::vector<int64_t> origin;
    for (const int64_t extent : info.extents) {
      extents.push_back(int(min(extent, most_cells)));
      origin.push_back(extent - extents.back());
      most_cells /= max(extents.back(), 1);
    }
    const Placed part(Array<decltype(zero)>(extents), layout);
    part.with_view([&](const auto& view) { read(view, origin); });
  };
  for (const auto& [cells, layout] :
       {std::pair(40000, test::Layout::right), {3, test::Layout::left}}) {
    info.type == ValueType::float32 ? read_corner(0.F, cells, layout)
                                    : read_corner(0.0, cells, layout);
  }
}

void run_stream(Bytes input) {
  mend(input, mend_stream);
  const auto stream = test::to_space<Exec>(input);
  read_parts(stream_info(Exec(), stream), [&](const auto& view, std::vector<int64_t> origin) {
    Compressor plan(Exec(), view);
    plan.decompress_async(stream, view);
    origin.resize(3);
    plan.decompress(stream, view, Origin(origin[0], origin[1], origin[2]));
  });
}

template <ArrayFile (*Open)(const std::string&)> void run_array(Bytes input) {
  const File file(input);
  const ArrayFile array = Open(file.path());
  if (array.info().extents.size() <= highest_view_rank) {
    const DType type = type_in_memory(array.info().type);
    std::vector<char> values(array.info().size() * bytes_of(type));
    ArrayInfo turned = array.info();
    turned.order = input.back() % 2 == 0 ? Order::c : Order::fortran;
    read_box(array.contents(), {}, {values.data(), type, dense_shape(turned)});
  }
}

std::vector<Bytes> npy_seeds() {
  std::vector<Bytes> seeds;
  for (const std::string& start :
       {test::npy_start("'<f4'", "(3, 4)"), test::npy_start("'>c16'", "(3,)"),
        test::npy_start("'<f2'", "(2L, 3L, 4L)"),
        test::npy_start("{'descr': '|b1', 'fortran_order': True, 'shape': (6, 1, 8)}", 3),
        test::npy_start("[('a', '<i4')]", "(12,)")}) {
    seeds.emplace_back(start.begin(), start.end()).resize(start.size() + 48);
  }
  return seeds;
}

std::vector<Bytes> volume_seeds() {
  return {written_by([](const std::string& path) {
    write_volume(Exec(), path, seed_field<float>({4, 6, 8}).view(), BlockShape{2, 3, 4});
  })};
}

using Grid = SparseGrid<Exec, 3, float>;

void run_sparse(Bytes input) {
  mend(input, mend_sparse_file);
  Grid grid{Exec()};
  if (input.size() % 8 == 0) {
    grid.unpack(Exec(), test::to_space<Exec>(input));
  } else {
    grid.load(Exec(), File(input).path());
  }
  grid.dilate(Exec(), Reach::star());
  grid.remove(Exec(), grid.bounds(Exec()));
  if (grid.cell_count(Exec()) != 0) {
    std::abort();
  }
}

std::vector<Bytes> sparse_seeds() {
  Grid grid{Exec()};
  grid.from_dense(Exec(), Placed(test::noise<float>({3, 2, 10})).view());
  return {written_by([&](const std::string& path) { grid.save(Exec(), path); }),
          test::to_vector(grid.pack(Exec(), grid.bounds(Exec())))};
}

const Extents snapshot_extents{3, 4, 40};

void run_snapshots(Bytes input) {
  mend(input, mend_snapshots);
  const File file(input);
  const Placed field{Array<float>(snapshot_extents)};
  const SnapshotFile reader(file.path());
  SnapshotStore store(Exec(), field.view(), AbsoluteError{1},
                      {{}, 0, file.path(), FileMode::resume});
  if (store.steps() != reader.steps()) {
    std::abort();
  }
  store.put(1, field.view());
  for (const int64_t step : store.steps()) {
    store.get(step, field.view());
    store.erase(step);
  }
}

std::vector<Bytes> snapshot_seeds() {
  return {written_by([](const std::string& path) {
    const auto field = seed_field<float>(snapshot_extents);
    SnapshotStore store(Exec(), field.view(), AbsoluteError{0.1}, {{}, 0, path});
    for (const int step : {5, -2, 7, 5}) {
      store.put(step, field.view());
      store.flush();
    }
  })};
}

#if defined(FUZZ_MPI)
void run_checkpoint(Bytes input) {
  mend(input, mend_stream);
  const File file(input);
  const StreamInfo info = checkpoint_info(MPI_COMM_SELF, file.path());
  read_parts(info, [&](const auto& view, const std::vector<int64_t>& origin) {
    read_checkpoint(Exec(), MPI_COMM_SELF, file.path(), view, {info.extents, origin});
  });
}
#endif

#if defined(FUZZ_HDF5)
/// The input is a count, that many settings in room for all, and a chunk's stream.
constexpr std::size_t settings_words = 1 + hdf5::Settings::most_values;

void run_hdf5(Bytes input) {
  input.resize(max(input.size(), settings_words * word_bytes));
  const auto* words = reinterpret_cast<const unsigned*>(input.data());
  const std::vector<unsigned> values(words + 1, words + 1 + words[0] % settings_words);
  const auto settings = hdf5::Settings::read(values.data(), values.size());
  Bytes stream(input.begin() + settings_words * word_bytes, input.end());
  mend(stream, mend_stream);
  const auto into = [](Bytes& bytes) {
    return [&bytes](uint64_t size) {
      if (size > 1 << 20) {
        throw Error("out of memory");
      }
      bytes.resize(size);
      return bytes.data();
    };
  };
  Bytes chunk;
  hdf5::decode_chunk(settings, stream.data(), stream.size(), into(chunk));
  hdf5::encode_chunk(settings, chunk.data(), chunk.size(), into(stream));
}

std::vector<Bytes> hdf5_seeds() {
  std::vector<Bytes> seeds;
  for (const Bytes& stream :
       {stream_of<double>({9, 130}, AbsoluteError{1e-2}), joined({3, 5, 40}, {2, 3, 5, 40})}) {
    const Header header = Container::read("seed", stream.size(), stream.data()).header;
    hdf5::Settings settings{false, 0.01, header.value_bytes, false, true, 0, {header.rank}};
    std::copy_n(header.extents, header.rank, settings.chunk.extents.begin());
    std::vector<unsigned> words = settings.values();
    words.insert(words.begin(), unsigned(words.size()));
    words.resize(settings_words);
    const std::string seed = test::bytes_in(words) + test::bytes_in(stream);
    seeds.emplace_back(seed.begin(), seed.end());
  }
  return seeds;
}
#endif

} // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{
#if defined(FUZZ_MPI)
      {"checkpoint", {run_checkpoint, stream_seeds}},
#endif
#if defined(FUZZ_HDF5)
      {"hdf5", {run_hdf5, hdf5_seeds}},
#endif
      {"npy", {run_array<open_npy>, npy_seeds}},
      {"snapshots", {run_snapshots, snapshot_seeds}},
      {"sparse", {run_sparse, sparse_seeds}},
      {"stream", {run_stream, stream_seeds}},
      {"volume", {run_array<open_volume>, volume_seeds}}};
  return all;
}

const Target& start(const char* name) {
#if defined(FUZZ_MPI)
  if (std::string_view(name) == "checkpoint") {
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
  }
#endif
  initialize_quietly();
  std::atexit(Kokkos::finalize);
  return targets().at(name);
}

bool accepts(const Target& target, const Bytes& input) {
  try {
    target.run(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

} // namespace fuzz
