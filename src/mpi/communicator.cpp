#include <blockwise/detail/mpi/communicator.hpp>

#include <blockwise/error.hpp>

#include <utility>

namespace blockwise::detail {
namespace {

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

std::string message_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

} // namespace

Communicator::Communicator(const char* function, MPI_Comm original) : m_function(function) {
  if (!mpi_is_running()) {
    fail(function, "MPI is not running; call MPI_Init first");
  }
  int joins_two_groups = 0;
  if (original != MPI_COMM_NULL) {
    check(MPI_Comm_test_inter(original, &joins_two_groups));
  }
  if (original == MPI_COMM_NULL || joins_two_groups != 0) {
    fail(function, "the communicator is null, or an intercommunicator");
  }
  check(MPI_Comm_dup(original, &m_handle));
  MPI_Comm_set_errhandler(m_handle, MPI_ERRORS_RETURN);
  MPI_Comm_rank(m_handle, &m_rank);
  MPI_Comm_size(m_handle, &m_size);
}

Communicator::Communicator(Communicator&& other) noexcept
    : m_function(other.m_function), m_handle(std::exchange(other.m_handle, MPI_COMM_NULL)),
      m_rank(other.m_rank), m_size(other.m_size) {}

Communicator& Communicator::operator=(Communicator&& other) noexcept {
  std::swap(m_function, other.m_function);
  std::swap(m_handle, other.m_handle);
  std::swap(m_rank, other.m_rank);
  std::swap(m_size, other.m_size);
  return *this;
}

Communicator::~Communicator() {
  if (m_handle != MPI_COMM_NULL && mpi_is_running()) {
    MPI_Comm_free(&m_handle);
  }
}

void Communicator::check(int code, const std::string& action) const {
  if (code != MPI_SUCCESS) {
    char cause[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(code, cause, &length);
    fail(m_function, action, ": ", cause);
  }
}

std::string Communicator::broadcast(std::string text, int root) const {
  int length = int(text.size());
  check(MPI_Bcast(&length, 1, MPI_INT, root, m_handle));
  text.resize(length);
  check(MPI_Bcast(text.data(), length, MPI_CHAR, root, m_handle));
  return text;
}

void Communicator::require_same(const std::string& description) const {
  const std::string first = broadcast(description);
  together([&] {
    if (description != first) {
      fail(m_function, "the ranks disagree: this one has ", description, ", but rank 0 has ",
           first);
    }
  });
}

void Communicator::share(const std::exception_ptr& failure) const {
  int lowest = failure ? m_rank : m_size;
  check(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, m_handle));
  if (lowest == m_size) {
    return;
  }
  const std::string message = broadcast(m_rank == lowest ? message_of(failure) : "", lowest);
  if (failure) {
    std::rethrow_exception(failure);
  }
  throw Error(message + " (on rank " + std::to_string(lowest) + ")");
}

} // namespace blockwise::detail
