// Checks what the type system checks for a C++ caller.
#pragma once

#include "c_api/status.hpp"

#include <blockwise/accuracy.hpp>
#include <blockwise/detail/field_ref.hpp>

namespace blockwise::c_api {

enum class Access { shape_only, read, write };

struct Field {
  Field(const char* function, const blockwise_field* given, Access access);

  /// Calls `visit` with a FieldRef of float or double.
  template <class Visit> void typed(const Visit& visit) const {
    type == BLOCKWISE_FLOAT ? visit(as<float>()) : visit(as<double>());
  }

  int type;
  detail::FieldRef<void> cells;

private:
  template <class T> [[nodiscard]] detail::FieldRef<T> as() const {
    return {static_cast<T*>(cells.data), cells.rank, cells.extents, cells.strides};
  }
};

Accuracy accuracy_of(const blockwise_accuracy& given);

std::uint64_t checked_size(const char* function, const void* stream, std::int64_t bytes);

} // namespace blockwise::c_api
