#include "mpi/checkpoint_file.hpp"

#include "mpi/mpi_type.hpp"
#include "rows/rows.hpp"

#include <blockwise/error.hpp>

#include <algorithm>
#include <numeric>

namespace blockwise::detail {
namespace {

struct Directory {
  std::vector<BoxRecord> records;
  std::vector<int> starts; ///< where each rank's begin, and then their number

  [[nodiscard]] auto owner(std::size_t record) const {
    return std::ranges::upper_bound(starts, int(record)) - starts.begin() - 1;
  }
};

/// Only rank 0 gets it.
Directory gather(const Communicator& ranks, const std::vector<BoxRecord>& own) {
  const int count = int(own.size());
  std::vector<int> counts(ranks.rank() == 0 ? ranks.size() : 0);
  ranks.check(MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, ranks.get()));
  Directory directory{{}, std::vector<int>(counts.size() + 1)};
  std::partial_sum(counts.begin(), counts.end(), directory.starts.begin() + 1);
  ranks.together([&] { directory.records.resize(directory.starts.back()); });
  const MpiType<BoxRecord> type;
  ranks.check(MPI_Gatherv(own.data(), count, type.get(), directory.records.data(), counts.data(),
                          directory.starts.data(), type.get(), 0, ranks.get()));
  return directory;
}

bool overlap(const BoxRecord& a, const BoxRecord& b, int rank) {
  for (int axis = 0; axis < rank; ++axis) {
    if (a.origin[axis] >= b.origin[axis] + b.extent_along(axis) ||
        b.origin[axis] >= a.origin[axis] + a.extent_along(axis)) {
      return false;
    }
  }
  return true;
}

[[noreturn]] void fail_to_cover(const Header& header, const Directory& directory) {
  const auto& records = directory.records;
  const auto cells_in = [](const int64_t* extents, int rank) {
    return std::accumulate(extents, extents + rank, 1.0L, std::multiplies<>());
  };
  long double missing = cells_in(header.extents, header.rank);
  for (const BoxRecord& record : records) {
    missing -= cells_in(record.box.extent, 3);
  }
  // Without an overlap, the search for one would go through all pairs.
  for (std::size_t i = 0; i < records.size() && missing <= 0; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(records[i], records[j], header.rank)) {
        fail("write_checkpoint", "the boxes of ranks ", directory.owner(j), " and ",
             directory.owner(i), " overlap; leave the halos out");
      }
    }
  }
  fail("write_checkpoint", "the boxes of the ranks leave a part of the field of ",
       extents_text(header.extents, header.rank), " uncovered");
}

/// Sums over all ranks.
struct Totals {
  uint64_t bytes;
  uint64_t blocks;
  uint64_t first_index_fastest;
};

/// Appends the records of this rank's boxes to `placed`. They lie in the order of the ranks, after
/// all that `totals` has counted.
void place(const Communicator& ranks, const std::vector<CodedBox>& boxes, Totals& totals,
           std::vector<BoxRecord>& placed) {
  Totals own{0, 0, totals.first_index_fastest};
  for (const CodedBox& box : boxes) {
    own.bytes += box.record.bytes;
    own.blocks += box.record.box.blocks();
  }
  Totals sum{};
  uint64_t end = 0;
  ranks.check(MPI_Allreduce(&own, &sum, 3, MPI_UINT64_T, MPI_SUM, ranks.get()));
  ranks.check(MPI_Scan(&own.bytes, &end, 1, MPI_UINT64_T, MPI_SUM, ranks.get()));
  uint64_t offset = totals.bytes + end - own.bytes;
  for (const CodedBox& box : boxes) {
    placed.emplace_back(box.record).offset = offset;
    offset += box.record.bytes;
  }
  totals = {totals.bytes + sum.bytes, totals.blocks + sum.blocks, sum.first_index_fastest > 0};
}

} // namespace

ValueRange merge_over(const Communicator& ranks, ValueRange range) {
  // NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
  const auto merge_all = [](void* from, void* into, int* count, MPI_Datatype* /*type*/) {
    auto* merged = static_cast<ValueRange*>(into);
    std::transform(merged, merged + *count, static_cast<const ValueRange*>(from), merged,
                   merge<ValueRange::kept>);
  };
  const MpiType<ValueRange> type;
  MPI_Op operation = MPI_OP_NULL;
  MPI_Op_create(merge_all, 1, &operation);
  const int code = MPI_Allreduce(MPI_IN_PLACE, &range, 1, type.get(), operation, ranks.get());
  MPI_Op_free(&operation);
  ranks.check(code);
  return range;
}

StreamInfo write_boxes(const Communicator& ranks, const std::string& path, Header header,
                       const std::function<std::vector<CodedBox>(int)>& compress) {
  std::optional<OutputFile> output;
  ranks.together([&] {
    if (ranks.rank() == 0) {
      output.emplace(path);
    }
  });
  ParallelFile file(ranks, ranks.broadcast(output ? output->temporary_path() : ""), path);

  Totals totals{uint64_t(Header::words(header.rank)) * word_bytes, 0, header.first_index_fastest};
  std::vector<BoxRecord> placed;
  std::vector<CodedBox> boxes;
  const auto write_placed = [&] {
    const BoxRecord* record = placed.data() + placed.size() - boxes.size();
    for (const CodedBox& box : boxes) {
      file.write(record->offset, record->bytes, box.stream.get() + box.record.offset);
      ++record;
    }
    boxes.clear();
  };
  for (int round = 0; round < checkpoint_rounds; ++round) {
    ranks.together([&] {
      write_placed();
      boxes = compress(round);
    });
    place(ranks, boxes, totals, placed);
  }

  const Directory directory = gather(ranks, placed);
  header.first_index_fastest = totals.first_index_fastest > 0;
  header.boxes = uint32_t(directory.records.size());
  ranks.check(MPI_Bcast(&header.boxes, 1, MPI_UINT32_T, 0, ranks.get()));
  header.bytes = totals.bytes + uint64_t(header.boxes) * BoxRecord::words(header.rank) * word_bytes;
  ranks.together([&] {
    write_placed();
    if (output) {
      if (!covers_once(header, directory.records)) {
        fail_to_cover(header, directory);
      }
      write_frame(header, directory.records, totals.bytes,
                  [&](auto... all) { file.write(all...); });
    }
  });
  file.sync_and_close();
  ranks.together([&] {
    if (output) {
      output->commit();
      output->sync_name();
    }
  });
  StreamInfo info = Container{header, {}}.info();
  info.blocks = totals.blocks;
  return info;
}

OpenCheckpoint::OpenCheckpoint(const char* function, const Communicator& ranks,
                               const std::string& path) {
  ranks.together([&] {
    file.emplace(path);
    if (ranks.rank() == 0) {
      container = Container::read(function, file->size(), [&](auto... all) { file->read(all...); });
    }
  });
  ranks.require_same(path + " of " + std::to_string(file->size()) + " bytes");
  ranks.check(MPI_Bcast(&container.header, sizeof(Header), MPI_BYTE, 0, ranks.get()));
  ranks.together([&] { container.records.resize(container.header.boxes); });
  ranks.check(MPI_Bcast(container.records.data(), int(container.records.size()),
                        MpiType<BoxRecord>().get(), 0, ranks.get()));
}

} // namespace blockwise::detail
