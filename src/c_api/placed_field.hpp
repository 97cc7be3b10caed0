#pragma once

#include "c_api/arguments.hpp"
#include "c_api/runtime.hpp"

namespace blockwise::c_api {

/// A checked field, and the memory that it lies in.
struct PlacedField : Field {
  PlacedField(const char* function, const blockwise_field* given, Access access)
      : Field(function, given, access) {
    require_running(function);
    on_device = detail::is_on_device(cells.data);
    // The GPU kernels tell a stride that needs 64 bits only if it is positive.
    for (const std::int64_t stride : cells.strides) {
      if (on_device && stride < INT32_MIN) {
        detail::fail(function, "on a GPU, a stride must be at least -2^31, not ", stride);
      }
    }
  }

  /// Calls `visit(exec, field)`.
  template <class Visit> void run(const Visit& visit) const {
    with_space(on_device,
               [&](const auto& exec) { typed([&](const auto& field) { visit(exec, field); }); });
  }

  bool on_device;
};

} // namespace blockwise::c_api
