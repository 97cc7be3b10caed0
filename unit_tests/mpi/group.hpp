#pragma once

#include <mpi.h>

#include <algorithm>

namespace test {

/// The last `most` ranks of the world, in reverse, so that no use of MPI_COMM_WORLD goes unnoticed.
class Group {
public:
  explicit Group(int most = 1 << 30) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    rank = size - 1 - rank;
    size = std::min(size, most);
    MPI_Comm_split(MPI_COMM_WORLD, is_member() ? 0 : MPI_UNDEFINED, rank, &comm);
  }
  ~Group() {
    if (is_member()) {
      MPI_Comm_free(&comm);
    }
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  [[nodiscard]] bool is_member() const { return rank < size; }

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
};

} // namespace test
