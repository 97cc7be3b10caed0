#include <blockwise/mpi/checkpoint.hpp>

#include "backend/float_mode.hpp"
#include "compress/field_stack.hpp"
#include "compress/format/excerpt.hpp"
#include "compress/job_setup.hpp"
#include "mpi/checkpoint_file.hpp"

#include <iomanip>

namespace blockwise::detail {
namespace {

/// A slab is one round's share of a part, within these limits. The upper one bounds the device
/// memory of a writer, and what a reader holds at a time.
constexpr int64_t least_slab_bytes = 8 << 20;
constexpr int64_t most_slab_bytes = 64 << 20;

template <class T> ArrayShape array_shape(const FieldRef<T>& field) {
  ArrayShape shape{field.rank};
  std::copy_n(field.extents.begin(), field.rank, shape.extents.begin());
  std::copy_n(field.strides.begin(), field.rank, shape.strides.begin());
  return shape;
}

/// An empty part may lie anywhere.
template <class T> void check_part(const char* function, const FieldRef<T>& part, GlobalBox box) {
  ArrayShape shape = array_shape(part);
  if (part.size() == 0) {
    shape.extents = {};
    std::ranges::fill(box.origin, 0);
  }
  check_box(function, shape, box);
}

template <class T>
std::string description_of(const std::string& path, const GlobalBox& box, const Accuracy& accuracy,
                           const std::optional<FillValue>& fill) {
  constexpr const char* modes[] = {"an absolute error", "a relative error", "a PSNR",
                                   "a lattice error"};
  std::ostringstream text;
  text << std::setprecision(17) << path << " for "
       << field_text(sizeof(T), box.global_extents.data(), int(box.global_extents.size()))
       << " with " << modes[int(accuracy.mode)] << " of " << accuracy.setting;
  if (fill) {
    text << " and the fill value " << fill->value;
  }
  return text.str();
}

/// Takes a rank's part slab by slab.
template <class Exec, class T> class PartCoder {
public:
  PartCoder(const Exec& exec, const FieldRef<const T>& part, const std::optional<FillValue>& fill)
      : m_exec(exec), m_part(part), m_fill(fill) {}

  ValueRange range() {
    ValueRange range;
    for (int round = 0; round < checkpoint_rounds; ++round) {
      for_each_slab(round, [&](const PerAxis& /*origin*/, const FieldRef<const T>& slab) {
        range = merge(range, m_codec->value_range(slab, m_fill));
      });
    }
    return range;
  }

  std::vector<CodedBox> compress(int round, const Accuracy& accuracy,
                                 const std::vector<int64_t>& corner) {
    std::vector<CodedBox> boxes;
    for_each_slab(round, [&](const PerAxis& origin, const FieldRef<const T>& slab) {
      uint8_t* buffer = nullptr;
      const uint64_t capacity = max_stream_bytes(slab);
      lend_from(m_exec, m_buffer, "blockwise::checkpoint::slab",
                [&](const auto& take) { take(buffer, capacity); });
      const uint64_t bytes = m_codec->compress(slab, accuracy, m_fill, {buffer, capacity});
      std::unique_ptr<uint8_t[]> stream(new uint8_t[bytes]);
      copy_bytes<Kokkos::HostSpace, Memory>(m_exec, stream.get(), buffer, bytes);
      m_exec.fence();
      BoxRecord record = Container::read("write_checkpoint", bytes, stream.get()).records[0];
      std::transform(corner.begin(), corner.end(), origin.begin(), record.origin, std::plus<>());
      boxes.push_back({record, std::move(stream)});
    });
    return boxes;
  }

private:
  using Memory = typename Exec::memory_space;

  /// With the codec planned for the slab.
  template <class Visit> void for_each_slab(int round, const Visit& visit) {
    const ArrayShape shape = array_shape(m_part);
    const Order order =
        JobSetup<T>::frame(m_part).header.first_index_fastest ? Order::fortran : Order::c;
    const std::vector<int64_t> extents(m_part.extents.begin(),
                                       m_part.extents.begin() + m_part.rank);
    const int64_t bytes = clamp<int64_t>(m_part.size() * sizeof(T) / checkpoint_rounds,
                                         least_slab_bytes, most_slab_bytes);
    const Pieces slabs(shape, order, bytes / sizeof(T), block_grain(extents, order));
    const auto first_of = [&](int which) {
      return ceil_div(slabs.count() * which, checkpoint_rounds);
    };
    for (int64_t number = first_of(round); number < first_of(round + 1); ++number) {
      const Piece piece = slabs[number];
      FieldRef<const T> slab = m_part;
      slab.data += offset_of(shape, piece.origin);
      std::copy_n(piece.shape.extents.begin(), slab.rank, slab.extents.begin());
      if (const uint32_t blocks = choose_box(slab).blocks(); blocks > m_planned_blocks) {
        m_codec.emplace(m_exec, slab);
        m_planned_blocks = blocks;
      }
      visit(piece.origin, slab);
    }
  }

  const Exec& m_exec;
  FieldRef<const T> m_part;
  std::optional<FillValue> m_fill;
  std::optional<Codec<Exec, T>> m_codec;
  uint32_t m_planned_blocks = 0;
  RawBytes<Memory> m_buffer;
};

template <class T>
Header header_of(const FieldRef<const T>& part, const GlobalBox& box, const Accuracy& accuracy) {
  const EncodeJob<T> job = JobSetup<T>::encoding(part, accuracy, std::nullopt);
  Header header = job.frame.header;
  std::ranges::copy(box.global_extents, header.extents);
  const DefaultFloatMode mode;
  header.bound = job.request.bound();
  return header;
}

template <class Exec, class T>
void read_part(const Exec& exec, const InputFile& file, const Container& container,
               const FieldRef<T>& part, const Origin& origin) {
  using Memory = typename Exec::memory_space;
  Codec<Exec, T> codec(exec, part.as_const());
  RawBytes<Memory> on_device;
  for (BoxRecord record : container.records) {
    const auto job = JobSetup<T>::window(record, part, origin);
    if (!job) {
      continue;
    }
    std::vector<uint32_t> excerpt =
        read_excerpt(record, job->first, job->count, [&](auto... all) { file.read(all...); });
    record.offset = 0;
    const uint64_t bytes = excerpt.size() * word_bytes;
    record.bytes = bytes - words_read_past_box * word_bytes;
    auto* words = reinterpret_cast<uint8_t*>(excerpt.data());
    if constexpr (!runs_on_host<Exec>) {
      lend_from(exec, on_device, "blockwise::checkpoint::box",
                [&](const auto& take) { take(words, bytes); });
      copy_bytes<Memory, Kokkos::HostSpace>(exec, words, excerpt.data(), bytes);
    }
    codec.decompress(Container{container.header, {record}}, words, part, origin);
  }
}

} // namespace

template <class Exec, class T>
StreamInfo Checkpoint<Exec, T>::write(const Exec& exec, MPI_Comm comm, const std::string& path,
                                      const FieldRef<const T>& part, const GlobalBox& box,
                                      const Accuracy& accuracy,
                                      const std::optional<FillValue>& fill) {
  const ProfilingRegion region("blockwise::checkpoint::write");
  const Communicator ranks("write_checkpoint", comm);
  ranks.require_same(description_of<T>(path, box, accuracy, fill));
  PartCoder<Exec, T> coder(exec, part, fill);
  Accuracy global = accuracy;
  ranks.together([&] {
    check_part("write_checkpoint", part, box);
    (void)JobSetup<T>::request(accuracy, fill);
    if (needs_range(accuracy.mode) && !accuracy.range) {
      global.range = coder.range();
    }
  });
  if (needs_range(accuracy.mode)) {
    global.range = merge_over(ranks, *global.range);
  }
  Header header{};
  ranks.together([&] { header = header_of(part, box, global); });
  return write_boxes(ranks, path, header,
                     [&](int round) { return coder.compress(round, global, box.origin); });
}

template <class Exec, class T>
void Checkpoint<Exec, T>::read(const Exec& exec, MPI_Comm comm, const std::string& path,
                               const FieldRef<T>& part, const GlobalBox& box) {
  const ProfilingRegion region("blockwise::checkpoint::read");
  const Communicator ranks("read_checkpoint", comm);
  const OpenCheckpoint open("read_checkpoint", ranks, path);
  ranks.together([&] {
    const Header& header = open.container.header;
    const std::string held = field_text(header.value_bytes, header.extents, header.rank);
    const std::string wanted =
        field_text(sizeof(T), box.global_extents.data(), int(box.global_extents.size()));
    if (held != wanted) {
      fail("read_checkpoint", path, " holds ", held, ", not ", wanted);
    }
    check_part("read_checkpoint", part, box);
  });
  ranks.together([&] {
    Origin origin(0);
    std::ranges::copy(box.origin, origin.indices.begin());
    if (part.size() > 0) {
      read_part(exec, *open.file, open.container, part, origin);
    }
  });
}

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template struct Checkpoint<Space, float>;                                                        \
  template struct Checkpoint<Space, double>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail

blockwise::StreamInfo blockwise::checkpoint_info(MPI_Comm comm, const std::string& path) {
  const detail::Communicator ranks("checkpoint_info", comm);
  return detail::OpenCheckpoint("checkpoint_info", ranks, path).container.info();
}
