// The HDF5 filter's callback beside the C++ call on the same chunks. Both run on one thread.
#include "fields.hpp"

#include <blockwise/compress.hpp>
#include <blockwise/hdf5_filter.h>

#include <hdf5.h>

namespace bench {
namespace {

using Serial = Kokkos::Serial;
using Chunk = Kokkos::View<float***, Kokkos::LayoutRight, Kokkos::HostSpace>;
using Edges = std::array<int, 3>;

/// What HDF5 would pass to the filter for such chunks.
std::vector<unsigned> dataset_settings(const Edges& edges, double bound, blockwise_hdf5_mode mode) {
  std::vector<unsigned> values(16);
  blockwise_hdf5_options(bound, mode, values.data());
  const std::vector<hsize_t> shape(edges.begin(), edges.end());
  H5Zregister(blockwise_hdf5_class());
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 16, false);
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 3, shape.data());
  H5Pset_filter(creation, BLOCKWISE_HDF5_FILTER, 0, BLOCKWISE_HDF5_VALUES, values.data());
  const hid_t dataset = H5Dcreate2(
      H5Fcreate("unused.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access), "field", H5T_NATIVE_FLOAT,
      H5Screate_simple(3, shape.data(), nullptr), H5P_DEFAULT, creation, H5P_DEFAULT);
  std::size_t count = values.size();
  require(H5Pget_filter2(H5Dget_create_plist(dataset), 0, nullptr, &count, values.data(), 0,
                         nullptr, nullptr) >= 0,
          "HDF5 did not create the dataset");
  H5close();
  values.resize(count);
  return values;
}

/// HDF5 copies a chunk or a stream to a buffer, calls the filter, uses the result and frees it.
/// Here both sides get that copy, and only their calls are timed.
class ChunkTrial {
public:
  ChunkTrial(const Edges& edges, double bound, blockwise_hdf5_mode mode)
      : m_settings(dataset_settings(edges, bound, mode)),
        m_accuracy(mode == BLOCKWISE_HDF5_LATTICE
                       ? blockwise::Accuracy(blockwise::LatticeError{bound})
                       : blockwise::AbsoluteError{bound}),
        m_values("values", edges[0], edges[1], edges[2]),
        m_stream("stream", blockwise::max_compressed_size(m_values)), m_plan(Serial(), m_values) {}

  void add(const Chunk& chunk) {
    const auto stream = blockwise::compress(Serial(), chunk, m_accuracy);
    m_chunks.emplace_back(chunk, stream);
  }

  /// Checking disturbs the caches, so it has a round of its own.
  double through_filter(bool compresses, bool checks = false) {
    const auto& filter = *static_cast<const H5Z_class2_t*>(blockwise_hdf5_class());
    double seconds = 0;
    for (const auto& [chunk, stream] : m_chunks) {
      const std::size_t bytes = compresses ? chunk.size() * sizeof(float) : stream.size();
      std::size_t capacity = bytes;
      void* buffer = H5allocate_memory(bytes, false);
      std::memcpy(buffer, compresses ? static_cast<void*>(chunk.data()) : stream.data(), bytes);
      const Kokkos::Timer timer;
      const std::size_t result = filter.filter(compresses ? 0 : H5Z_FLAG_REVERSE, m_settings.size(),
                                               m_settings.data(), bytes, &capacity, &buffer);
      seconds += timer.seconds();
      const bool right = result > 0 && (!checks || matches(compresses, stream, buffer, result));
      H5free_memory(buffer);
      require(right, "the filter's result differs from that of the C++ call");
    }
    return seconds;
  }

  double through_plan(bool compresses) {
    double seconds = 0;
    for (const auto& [chunk, stream] : m_chunks) {
      compresses ? std::memcpy(m_values.data(), chunk.data(), chunk.size() * sizeof(float))
                 : std::memcpy(m_stream.data(), stream.data(), stream.size());
      const Kokkos::Timer timer;
      compresses ? void(m_plan.compress(m_values, m_accuracy, m_stream))
                 : m_plan.decompress(m_stream, m_values);
      seconds += timer.seconds();
    }
    return seconds;
  }

private:
  bool matches(bool compresses, const blockwise::Stream<Serial>& stream, const void* result,
               std::size_t bytes) {
    m_plan.decompress(stream, m_values);
    const void* expected = compresses ? static_cast<void*>(stream.data()) : m_values.data();
    return bytes == (compresses ? stream.size() : m_values.size() * sizeof(float)) &&
           std::memcmp(result, expected, bytes) == 0;
  }

  std::vector<unsigned> m_settings;
  blockwise::Accuracy m_accuracy;
  Chunk m_values;
  blockwise::Stream<Serial> m_stream;
  blockwise::Compressor<Serial, float> m_plan;
  std::vector<std::pair<Chunk, blockwise::Stream<Serial>>> m_chunks;
};

void time_chunks(Case& current, const Edges& edges, blockwise_hdf5_mode mode, bool compresses) {
  static const auto field = simulate_wave<Host>(options().small ? 64 : 192);
  const auto whole = field.view<Serial>(field.values.data());
  ChunkTrial trial(edges, 1e-3 * field.range(), mode);
  const auto across = [&](int axis) { return int(field.extents[axis]) / edges[axis]; };
  const auto along = [&](int axis, int i) {
    const int first = i % across(axis) * edges[axis];
    return std::pair(first, first + edges[axis]);
  };
  const int chunks = across(0) * across(1) * across(2);
  for (int i = 0; i < chunks; ++i) {
    const Chunk chunk("chunk", edges[0], edges[1], edges[2]);
    Kokkos::deep_copy(chunk, Kokkos::subview(whole, along(0, i / across(2) / across(1)),
                                             along(1, i / across(2)), along(2, i)));
    trial.add(chunk);
  }
  trial.through_filter(compresses, true);
  trial.through_plan(compresses);
  std::vector<double> seconds[2];
  for (int round = 0; round < (options().small ? 1 : 11); ++round) {
    seconds[0].push_back(trial.through_filter(compresses));
    seconds[1].push_back(trial.through_plan(compresses));
  }
  const auto rate = [&](std::vector<double>& times) {
    std::sort(times.begin(), times.end());
    return 1e-9 * sizeof(float) * chunks * edges[0] * edges[1] * edges[2] / times[times.size() / 2];
  };
  current.report(rate(seconds[0]), "C++", rate(seconds[1]), "GB/s");
}

} // namespace

void add_hdf5_cases() {
  for (const Edges edges : {Edges{64, 64, 64}, {32, 32, 32}, {16, 16, 16}, {3, 61, 63}}) {
    for (const auto mode : {BLOCKWISE_HDF5_LATTICE, BLOCKWISE_HDF5_WRITE_ONCE}) {
      for (const bool compresses : {true, false}) {
        add_case("L3",
                 "HDF5, " + std::to_string(edges[0]) + "x" + std::to_string(edges[1]) + "x" +
                     std::to_string(edges[2]) + ", " +
                     (mode == BLOCKWISE_HDF5_LATTICE ? "lattice" : "write-once") +
                     (compresses ? ", compress" : ", decompress"),
                 Serial::name(),
                 [=](Case& current) { time_chunks(current, edges, mode, compresses); });
      }
    }
  }
}

} // namespace bench
