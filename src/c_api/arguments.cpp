#include "c_api/arguments.hpp"

#include "compress/job_setup.hpp"

#include <algorithm>

namespace blockwise::c_api {
namespace {

using detail::fail;

constexpr int64_t most_cells = int64_t(1) << 59;

void read_shape(const char* function, const blockwise_field& given, detail::FieldRef<void>& cells) {
  const bool dense = std::count(given.strides, given.strides + given.rank, 0) == given.rank;
  int64_t count = 1;
  for (int axis = given.rank - 1; axis >= 0; --axis) {
    const int64_t extent = given.extents[axis];
    const int64_t stride = dense ? count : given.strides[axis];
    const int64_t most = most_cells / std::max<int64_t>(extent, 1);
    if (extent < 0 || count > most || stride > most || stride < -most) {
      fail(function, "axis ", axis, " cannot have an extent of ", extent, " and a stride of ",
           stride);
    }
    cells.extents[axis] = extent;
    cells.strides[axis] = stride;
    count *= std::max<int64_t>(extent, 1);
  }
}

void check_no_overlap(const char* function, const detail::FieldRef<void>& cells) {
  int64_t span = 1;
  for (const int axis : cells.memory_order()) {
    const int64_t step = std::abs(cells.strides[axis]);
    if (cells.extents[axis] > 1 && step < span) {
      fail(function, "the field is written, but with a stride of ", cells.strides[axis], " axis ",
           axis, " overlaps another");
    }
    span += (cells.extents[axis] - 1) * step;
  }
}

} // namespace

Field::Field(const char* function, const blockwise_field* given, Access access)
    : type(required(function, given, "field").type),
      cells{const_cast<void*>(given->data), given->rank} {
  if (type != BLOCKWISE_FLOAT && type != BLOCKWISE_DOUBLE) {
    fail(function, "a field's type must be BLOCKWISE_FLOAT or BLOCKWISE_DOUBLE, not ", type);
  }
  if (cells.rank < 1 || cells.rank > 3) {
    fail(function, "a field must have rank 1, 2 or 3, not ", cells.rank);
  }
  read_shape(function, *given, cells);
  if (access == Access::shape_only || cells.size() == 0) {
    return;
  }
  if (cells.data == nullptr || reinterpret_cast<std::uintptr_t>(cells.data) % type != 0) {
    fail(function, "the field's data is null, or its values do not lie at multiples of their size");
  }
  if (access == Access::write) {
    check_no_overlap(function, cells);
  }
}

Accuracy accuracy_of(const blockwise_accuracy& given) {
  const auto range = given.has_range != 0
                         ? std::optional(ValueRange::between(given.low, given.high))
                         : std::nullopt;
  switch (given.mode) {
  case BLOCKWISE_ABSOLUTE:
    return AbsoluteError{given.setting};
  case BLOCKWISE_RELATIVE:
    return RelativeError{given.setting, range};
  case BLOCKWISE_PSNR:
    return Psnr{given.setting, range};
  case BLOCKWISE_LATTICE:
    return LatticeError{given.setting};
  default:
    fail("compress", "there is no accuracy mode ", given.mode);
  }
}

uint64_t checked_size(const char* function, const void* stream, int64_t bytes) {
  if (bytes < 0 || (stream == nullptr && bytes > 0)) {
    fail(function, stream == nullptr ? "a null pointer" : "a buffer", " cannot hold ", bytes,
         " bytes");
  }
  detail::check_alignment(function, stream);
  return uint64_t(bytes);
}

} // namespace blockwise::c_api
