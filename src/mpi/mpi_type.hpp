#pragma once

#include <mpi.h>

#include <type_traits>

namespace blockwise::detail {

/// Lets MPI count in values of `T`, which travel as their bytes.
template <class T> class MpiType {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  MpiType() {
    MPI_Type_contiguous(int(sizeof(T)), MPI_BYTE, &m_handle);
    MPI_Type_commit(&m_handle);
  }
  ~MpiType() { MPI_Type_free(&m_handle); }
  MpiType(const MpiType&) = delete;
  MpiType& operator=(const MpiType&) = delete;

  [[nodiscard]] MPI_Datatype get() const { return m_handle; }

private:
  MPI_Datatype m_handle = MPI_DATATYPE_NULL;
};

} // namespace blockwise::detail
