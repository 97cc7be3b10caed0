// The errors that the C interface tells from wrong arguments.
#pragma once

#include <blockwise/error.hpp>

namespace blockwise::detail {

struct BadStream : Error {
  using Error::Error;
};

struct ShortBuffer : Error {
  using Error::Error;
};

[[noreturn]] inline void fail_on_damaged_block() {
  fail<BadStream>("decompress",
                  "the stream is damaged: a block fails its checksum or is malformed");
}

} // namespace blockwise::detail
