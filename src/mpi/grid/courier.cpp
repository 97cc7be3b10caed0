#include "mpi/grid/courier.hpp"

#include <blockwise/error.hpp>

#include <climits>

namespace blockwise::detail::sparse {

void Parcels::add(int rank, std::int64_t count) {
  if (count > INT_MAX) {
    fail("DistributedGrid", "a message between this rank and rank ", rank, " would have ", count,
         " records; the limit is ", INT_MAX);
  }
  m_list.push_back({rank, total(), count});
}

int Courier::exchange(const Parcels& outgoing, const void* source, const Parcels& incoming,
                      void* target, int tag, Filling filling) {
  // Messages between two ranks keep their order, so the tag is free to carry a check.
  m_requests.clear();
  for (const Parcel& parcel : incoming.list()) {
    if (parcel.count > 0) {
      m_communicator.check(MPI_Irecv(static_cast<char*>(target) + parcel.first * m_record_bytes,
                                     int(parcel.count), m_record.get(), parcel.rank, MPI_ANY_TAG,
                                     m_communicator.get(), &m_requests.emplace_back()));
    }
  }
  const std::size_t receives = m_requests.size();
  for (const Parcel& parcel : outgoing.list()) {
    if (parcel.count > 0) {
      m_communicator.check(
          MPI_Isend(static_cast<const char*>(source) + parcel.first * m_record_bytes,
                    int(parcel.count / filling.out_of * filling.used), m_record.get(), parcel.rank,
                    tag, m_communicator.get(), &m_requests.emplace_back()));
    }
  }
  m_statuses.resize(m_requests.size());
  m_communicator.check(MPI_Waitall(int(m_requests.size()), m_requests.data(), m_statuses.data()));
  for (std::size_t i = 0; i < receives; ++i) {
    if (m_statuses[i].MPI_TAG != tag) {
      return m_statuses[i].MPI_SOURCE;
    }
  }
  return -1;
}

} // namespace blockwise::detail::sparse
