#pragma once

#include <sstream>
#include <stdexcept>

namespace blockwise {

/// Thrown for every wrong value: a bad bound, a mismatched shape, a damaged stream.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class Thrown = Error, class... Parts>
[[noreturn]] void fail(const char* function, const Parts&... parts) {
  std::ostringstream message;
  message << "blockwise::" << function << ": ";
  (message << ... << parts);
  throw Thrown(message.str());
}

} // namespace detail
} // namespace blockwise
