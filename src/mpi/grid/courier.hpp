// Point-to-point messages of equal records. Counting records keeps sizes above 2 GiB in an int.
#pragma once

#include "mpi/mpi_type.hpp"

#include <blockwise/detail/mpi/communicator.hpp>

#include <cstdint>
#include <vector>

namespace blockwise::detail::sparse {

/// Records in a buffer that go to a rank, or room for those that come from it.
struct Parcel {
  int rank;
  std::int64_t first;
  std::int64_t count;
};

/// The parcels in one buffer, end to end.
class Parcels {
public:
  void clear() { m_list.clear(); }
  /// Throws if MPI could not count that many.
  void add(int rank, std::int64_t count);

  [[nodiscard]] std::int64_t total() const {
    return m_list.empty() ? 0 : m_list.back().first + m_list.back().count;
  }
  [[nodiscard]] const std::vector<Parcel>& list() const { return m_list; }

private:
  std::vector<Parcel> m_list;
};

class Courier {
public:
  /// The communicator must outlive this.
  Courier(const Communicator& communicator, int record_bytes)
      : m_communicator(communicator), m_record_bytes(record_bytes), m_record(record_bytes) {}

  [[nodiscard]] int record_bytes() const { return m_record_bytes; }

  /// Only the first `used` of every `out_of` records of each parcel are sent.
  struct Filling {
    int used;
    int out_of;
  };

  /// Sends and receives the parcels that are not empty, and waits for them. Returns a rank that
  /// gave another tag, or -1. Tags are at most 32767.
  int exchange(const Parcels& outgoing, const void* source, const Parcels& incoming, void* target,
               int tag = 0, Filling filling = {1, 1});

private:
  const Communicator& m_communicator;
  int m_record_bytes;
  MpiRecord m_record;
  std::vector<MPI_Request> m_requests;
  std::vector<MPI_Status> m_statuses;
};

} // namespace blockwise::detail::sparse
