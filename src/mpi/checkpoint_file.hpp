// What a checkpoint needs of MPI. None of it depends on the value type or the execution space.
#pragma once

#include "compress/format/container.hpp"
#include "io/file.hpp"
#include "mpi/parallel_file.hpp"

#include <functional>
#include <memory>

namespace blockwise::detail {

/// A box in host memory. The record's offset counts from `stream`.
struct CodedBox {
  BoxRecord record;
  std::unique_ptr<uint8_t[]> stream;
};

// All of these are collective.

ValueRange merge_over(const Communicator& ranks, ValueRange range);

/// The ranks write after each round of compression, so that the disk works during the next. With
/// more rounds, they lose that gain in waiting for one another.
inline constexpr int checkpoint_rounds = 4;

/// `compress(round)` gives this rank's boxes of a round. Throws unless those of all ranks and
/// rounds cover the header's extents once.
StreamInfo write_boxes(const Communicator& ranks, const std::string& path, Header header,
                       const std::function<std::vector<CodedBox>(int)>& compress);

/// The file, open on each rank, and its header and directory, which one rank reads for all.
struct OpenCheckpoint {
  OpenCheckpoint(const char* function, const Communicator& ranks, const std::string& path);

  std::optional<InputFile> file;
  Container container;
};

} // namespace blockwise::detail
