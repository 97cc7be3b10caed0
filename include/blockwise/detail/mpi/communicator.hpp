#pragma once

#include <mpi.h>

#include <exception>
#include <string>

namespace blockwise::detail {

/// A private duplicate of the caller's communicator, on which MPI's errors become exceptions.
/// Making and destroying one is collective.
class Communicator {
public:
  /// Messages name `function`, which must be a literal.
  Communicator(const char* function, MPI_Comm original);
  Communicator(Communicator&& other) noexcept;
  Communicator& operator=(Communicator&& other) noexcept;
  ~Communicator();

  [[nodiscard]] MPI_Comm get() const { return m_handle; }
  [[nodiscard]] int rank() const { return m_rank; }
  [[nodiscard]] int size() const { return m_size; }

  /// Throws unless `code`, which an MPI call returned, means success.
  void check(int code, const std::string& action = "MPI failed") const;

  /// Collective. If `work` throws on any rank, this throws on all: what it threw on those ranks,
  /// and on the others an Error with the message of the lowest. `work` must not communicate after
  /// anything that can throw.
  template <class Work> void together(const Work& work) const {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    share(failure);
  }

  /// Collective. Throws on all ranks unless all give the same description of an argument.
  void require_same(const std::string& description) const;

  /// Collective. The text of rank `root`.
  [[nodiscard]] std::string broadcast(std::string text, int root = 0) const;

private:
  void share(const std::exception_ptr& failure) const;

  const char* m_function;
  MPI_Comm m_handle = MPI_COMM_NULL;
  int m_rank = 0;
  int m_size = 0;
};

} // namespace blockwise::detail
