// From exceptions to a status and a message.
#pragma once

#include <blockwise/blockwise.h>
#include <blockwise/error.hpp>

namespace blockwise::c_api {

struct NotStarted : Error {
  using Error::Error;
};

blockwise_status succeeded() noexcept;

/// Call while an exception is handled.
blockwise_status failed() noexcept;

template <class Work> blockwise_status guarded(const Work& work) noexcept {
  try {
    work();
    return succeeded();
  } catch (...) {
    return failed();
  }
}

template <class T> T& required(const char* function, T* pointer, const char* name) {
  if (pointer == nullptr) {
    detail::fail(function, "`", name, "` is null");
  }
  return *pointer;
}

} // namespace blockwise::c_api
