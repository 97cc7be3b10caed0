#include "compress/job_setup.hpp"

#include "backend/float_mode.hpp"

#include <blockwise/error.hpp>

#include <algorithm>

namespace blockwise::detail {
namespace {

const char* type_name(int value_bytes) { return value_bytes == 4 ? "float" : "double"; }

template <class T> void choose_blocks(DecodeJob<T>& job) {
  for (int i = 0; i < 3; ++i) {
    job.first[i] = uint32_t(job.memory.begin[i] / job.box.edge[i]);
    job.count[i] = uint32_t(ceil_div(job.memory.end[i], job.box.edge[i])) - job.first[i];
  }
  job.order = BlockOrder(job.count);
}

} // namespace

std::string field_text(int value_bytes, const int64_t* extents, int rank) {
  return extents_text(extents, rank) + " of " + type_name(value_bytes);
}

void check_setting(const char* function, const Accuracy& accuracy) {
  if (!std::isfinite(accuracy.setting) || accuracy.setting < 0) {
    fail(function, accuracy.mode == Mode::psnr ? "the PSNR" : "the error bound",
         " must be finite and at least 0, not ", accuracy.setting);
  }
}

void check_alignment(const char* function, const void* stream) {
  if (const auto excess = reinterpret_cast<std::uintptr_t>(stream) % word_bytes) {
    fail(function, "a stream must start at a multiple of 4 bytes in memory, not ", excess,
         " past one");
  }
}

template <class T> T JobSetup<T>::fill_value(const std::optional<FillValue>& fill) {
  const DefaultFloatMode mode;
  return fill ? T(fill->value) : T(NAN);
}

template <class T>
Request<T> JobSetup<T>::request(const Accuracy& accuracy, const std::optional<FillValue>& fill) {
  const DefaultFloatMode mode;
  const bool psnr = accuracy.mode == Mode::psnr;
  check_setting("compress", accuracy);
  const ValueRange range = accuracy.range.value_or(ValueRange());
  const double low = range.lowest[0];
  const double high = range.highest[0];
  const bool empty = low == HUGE_VAL && high == -HUGE_VAL;
  if (!empty && !(std::isfinite(low) && std::isfinite(high) && low <= high)) {
    fail("compress", "the value range must be finite and in order, not ", low, " to ", high);
  }
  const double factor = psnr ? std::pow(10.0, -accuracy.setting / 20) : accuracy.setting + 0.0;
  return {accuracy.mode, factor, fill_value(fill), range.ends(), nullptr};
}

template <class T>
EncodeJob<T> JobSetup<T>::encoding(const FieldRef<const T>& field, const Accuracy& accuracy,
                                   const std::optional<FillValue>& fill) {
  const Box box = choose_box(field);
  EncodeJob<T> job{
      box, box_memory(box, field), request(accuracy, fill), frame(field), nullptr, 0, nullptr, {}};
  job.frame.header.mode = accuracy.mode;
  job.frame.header.setting = accuracy.setting;
  return job;
}

template <class T> uint64_t JobSetup<T>::max_bytes(const FieldRef<const T>& field) {
  return (frame(field).words() + index_words(choose_box(field))) * word_bytes +
         field.size() * sizeof(T);
}

template <class T> SingleBoxFrame JobSetup<T>::frame(const FieldRef<const T>& field) {
  Header header{};
  header.value_bytes = sizeof(T);
  header.rank = field.rank;
  const auto order = field.memory_order();
  header.first_index_fastest = field.extents[order[1]] > 1 && order[0] < order[1];
  std::copy_n(field.extents.begin(), field.rank, header.extents);
  return {header};
}

template <class T> CellGrid JobSetup<T>::cell_grid(const FieldRef<const T>& field) {
  CellGrid grid{{1, 1, 1}, {1, 0, 0}};
  int last = -1;
  for (const int axis : field.memory_order()) {
    if (last >= 0 && field.strides[axis] == grid.extent[last] * grid.stride[last]) {
      grid.extent[last] *= field.extents[axis];
    } else {
      ++last;
      grid.extent[last] = field.extents[axis];
      grid.stride[last] = field.strides[axis];
    }
  }
  return grid;
}

template <class T> DecodeJob<T> JobSetup<T>::whole_field(const Box& box, const FieldRef<T>& field) {
  DecodeJob<T> job{box, box_memory(box, field), nullptr, 0, {}, {}, {}, {}};
  choose_blocks(job);
  return job;
}

template <class T>
void JobSetup<T>::check_region(const char* function, const Header& header,
                               const FieldRef<const T>& region,
                               const std::optional<Origin>& origin) {
  if (header.value_bytes != sizeof(T)) {
    fail(function, "the stream holds ", type_name(header.value_bytes), ", but the field holds ",
         type_name(sizeof(T)));
  }
  const std::string stored = extents_text(header.extents, header.rank);
  const std::string given = extents_text(region.extents.data(), region.rank);
  if (header.rank != region.rank || (!origin && stored != given)) {
    fail(function, "the stream holds a field of ", stored, ", but the one given is ", given);
  }
  for (int axis = 0; origin && axis < 3; ++axis) {
    const int64_t first = origin->indices[axis];
    const int64_t extent = axis < header.rank ? header.extents[axis] : 1;
    if (first < 0 || first > extent - region.extents[axis]) {
      fail(function, "a region of ", given, " that starts at ", first, " on axis ", axis,
           " lies outside the stream's field of ", stored);
    }
  }
}

template <class T>
std::optional<DecodeJob<T>> JobSetup<T>::window(const BoxRecord& record, const FieldRef<T>& region,
                                                const Origin& origin) {
  DecodeJob<T> job{
      record.box, box_memory(record.box, region), nullptr, record.bytes / word_bytes, {}, {}, {},
      {}};
  for (int axis = 0; axis < region.rank; ++axis) {
    const int64_t shift = record.origin[axis] - origin.indices[axis];
    const auto i = std::find(job.box.axis, job.box.axis + 3, axis) - job.box.axis;
    const int64_t begin = max<int64_t>(-shift, 0);
    const int64_t end = min<int64_t>(region.extents[axis] - shift, i < 3 ? job.box.extent[i] : 1);
    if (begin >= end) {
      return std::nullopt;
    }
    job.memory.offset += shift * region.strides[axis];
    if (i < 3) {
      job.memory.begin[i] = begin;
      job.memory.end[i] = end;
    }
  }
  choose_blocks(job);
  return job;
}

template <class T>
std::vector<DecodeJob<T>> JobSetup<T>::region(const Container& container, const uint32_t* stream,
                                              const FieldRef<T>& region,
                                              const std::optional<Origin>& origin) {
  check_region("decompress", container.header, region.as_const(), origin);
  std::vector<DecodeJob<T>> jobs;
  for (const BoxRecord& record : container.records) {
    if (auto job = window(record, region, origin.value_or(Origin(0)))) {
      job->words = stream + record.offset / word_bytes;
      jobs.push_back(*job);
    }
  }
  return jobs;
}

template struct JobSetup<float>;
template struct JobSetup<double>;

} // namespace blockwise::detail
