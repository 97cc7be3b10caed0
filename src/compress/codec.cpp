#include <blockwise/detail/compress/codec.hpp>

#include "compress/errors.hpp"
#include "compress/job_setup.hpp"
#include "compress/workspace.hpp"

namespace blockwise::detail {
namespace {

/// Fences the instance.
template <class Exec>
void copy_to_host(const Exec& exec, const void* source, uint64_t bytes, void* target) {
  if constexpr (runs_on_host<Exec>) {
    exec.fence();
    std::memcpy(target, source, bytes);
  } else {
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, target, source, bytes);
    exec.fence();
  }
}

template <class Exec>
Container read_container(const char* function, const Exec& exec, ByteRef<const uint8_t> stream) {
  return Container::read(function, stream.size, [&](uint64_t offset, uint64_t bytes, void* target) {
    copy_to_host(exec, stream.data + offset, bytes, target);
  });
}

} // namespace

template <class Exec, class T> class Codec<Exec, T>::State {
public:
  using Setup = JobSetup<T>;
  using Run = Engine<Exec, T>;

  State(const Exec& instance, const Box& box) : exec(instance), workspace(instance, box) {}

  template <class Value> Value fetch(const Value* source) const {
    Value value{};
    copy_to_host(exec, source, sizeof(Value), &value);
    return value;
  }

  void measure(const FieldRef<const T>& field, T fill) const {
    constexpr int least_cells_each = 4096;
    const int workers =
        int(min<int64_t>(Run::range_workers(exec), ceil_div(field.size(), least_cells_each)));
    Run::measure(exec, RangeJob<T>{field.data, Setup::cell_grid(field), fill, workspace.control(),
                                   workspace.partial_ranges(), workers});
  }

  void decode(DecodeJob<T> job) const {
    job.workers = workspace.workers(job.box, job.blocks(), 0);
    Run::decode(exec, job);
  }

  Exec exec;
  Workspace<Exec, T> workspace;
};

template <class Exec, class T>
Codec<Exec, T>::Codec(const Exec& exec, const FieldRef<const T>& field)
    : m_state(std::make_unique<State>(exec, choose_box(field))) {}

template <class Exec, class T> Codec<Exec, T>::Codec(Codec&&) noexcept = default;
template <class Exec, class T>
Codec<Exec, T>& Codec<Exec, T>::operator=(Codec&&) noexcept = default;
template <class Exec, class T> Codec<Exec, T>::~Codec() = default;

template <class Exec, class T>
void Codec<Exec, T>::start_compress(const FieldRef<const T>& field, const Accuracy& accuracy,
                                    const Fill& fill, Buffer buffer) {
  const ProfilingRegion region("blockwise::compress::compress");
  const auto& workspace = m_state->workspace;
  EncodeJob<T> job = JobSetup<T>::encoding(field, accuracy, fill);
  const Box& box = job.box;
  if (box.blocks() > workspace.blocks()) {
    fail("compress", "the plan is for ", workspace.blocks(), " blocks, but this field of ",
         extents_text(field.extents.data(), field.rank), " has ", box.blocks());
  }
  check_alignment("compress", buffer.data);
  job.stream = reinterpret_cast<uint32_t*>(buffer.data);
  job.capacity = buffer.size / word_bytes;
  job.progress = workspace.progress();
  job.workers = workspace.workers(box, box.blocks(), encoder_tiles);
  if (needs_range(accuracy.mode) && !accuracy.range) {
    m_state->measure(field, job.request.fill);
    job.request.measured = &workspace.control()->ends;
  }
  State::Run::encode(m_state->exec, job);
}

template <class Exec, class T>
uint64_t Codec<Exec, T>::compress(const FieldRef<const T>& field, const Accuracy& accuracy,
                                  const Fill& fill, Buffer buffer) {
  start_compress(field, accuracy, fill, buffer);
  const Outcome outcome = wait();
  if (outcome.status != Status::ok) {
    fail<ShortBuffer>("compress", "the buffer has ", buffer.size, " bytes, but the stream needs ",
                      outcome.bytes);
  }
  return outcome.bytes;
}

template <class Exec, class T>
void Codec<Exec, T>::start_decompress(Bytes stream, const FieldRef<T>& field) {
  const ProfilingRegion region("blockwise::compress::decompress");
  check_alignment("decompress", stream.data);
  const ReportJob report{m_state->workspace.control(),
                         true,
                         choose_box(field.as_const()),
                         JobSetup<T>::frame(field.as_const()),
                         reinterpret_cast<const uint32_t*>(stream.data),
                         stream.size / word_bytes};
  if (report.size >= report.frame.words() + index_words(report.box)) {
    DecodeJob<T> job = JobSetup<T>::whole_field(report.box, field);
    job.words = report.stream + report.frame.header_words();
    job.size = report.size - report.frame.words();
    m_state->decode(job);
  }
  State::Run::report(m_state->exec, report);
}

template <class Exec, class T>
void Codec<Exec, T>::decompress(Bytes stream, const FieldRef<T>& field,
                                const std::optional<Origin>& origin) {
  // Most streams fit the field, and on a GPU trying costs less than fetching the header first. A
  // stream of another geometry fails every block's checksum, so the attempt writes nothing.
  if (!runs_on_host<Exec> && !origin) {
    start_decompress(stream, field);
    if (wait().status == Status::ok) {
      return;
    }
  }
  check_alignment("decompress", stream.data);
  decompress(read_container("decompress", m_state->exec, stream), stream.data, field, origin);
}

template <class Exec, class T>
void Codec<Exec, T>::decompress(const Container& container, const uint8_t* stream,
                                const FieldRef<T>& field, const std::optional<Origin>& origin) {
  const ProfilingRegion region("blockwise::compress::decompress");
  const auto* words = reinterpret_cast<const uint32_t*>(stream);
  for (const DecodeJob<T>& job : JobSetup<T>::region(container, words, field, origin)) {
    m_state->decode(job);
    State::Run::report(m_state->exec, ReportJob{m_state->workspace.control(),
                                                false,
                                                {},
                                                {},
                                                words,
                                                container.header.bytes / word_bytes});
    if (wait().status != Status::ok) {
      fail_on_damaged_block();
    }
  }
}

template <class Exec, class T>
ValueRange Codec<Exec, T>::value_range(const FieldRef<const T>& field, const Fill& fill) {
  const ProfilingRegion region("blockwise::compress::value_range");
  m_state->measure(field, JobSetup<T>::fill_value(fill));
  return m_state->fetch(&m_state->workspace.control()->range);
}

template <class Exec, class T> Outcome Codec<Exec, T>::wait() { return m_state->fetch(outcome()); }

template <class Exec, class T> const Outcome* Codec<Exec, T>::outcome() const {
  return &m_state->workspace.control()->outcome;
}

template <class Exec, class T> uint64_t Codec<Exec, T>::workspace_bytes() const {
  return m_state->workspace.bytes();
}

template <class T> uint64_t max_stream_bytes(const FieldRef<const T>& field) {
  return JobSetup<T>::max_bytes(field);
}

template <class Exec> StreamInfo read_stream_info(const Exec& exec, ByteRef<const uint8_t> stream) {
  return read_container("stream_info", exec, stream).info();
}

template uint64_t max_stream_bytes(const FieldRef<const float>&);
template uint64_t max_stream_bytes(const FieldRef<const double>&);

#define BLOCKWISE_INSTANTIATE(Space)                                                               \
  template class Codec<Space, float>;                                                              \
  template class Codec<Space, double>;                                                             \
  template StreamInfo read_stream_info(const Space&, ByteRef<const uint8_t>);
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail
