#pragma once

#include <mpi.h>

#include <type_traits>

namespace blockwise::detail {

/// Lets MPI count in records of some bytes. It may outlive MPI.
class MpiRecord {
public:
  explicit MpiRecord(int bytes) {
    MPI_Type_contiguous(bytes, MPI_BYTE, &m_handle);
    MPI_Type_commit(&m_handle);
  }
  ~MpiRecord() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0) {
      MPI_Type_free(&m_handle);
    }
  }
  MpiRecord(const MpiRecord&) = delete;
  MpiRecord& operator=(const MpiRecord&) = delete;

  [[nodiscard]] MPI_Datatype get() const { return m_handle; }

private:
  MPI_Datatype m_handle = MPI_DATATYPE_NULL;
};

/// The record of a value of `T`, which travels as its bytes.
template <class T> struct MpiType : MpiRecord {
  static_assert(std::is_trivially_copyable_v<T>);

  MpiType() : MpiRecord(int(sizeof(T))) {}
};

} // namespace blockwise::detail
