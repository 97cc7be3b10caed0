#include "c_api/status.hpp"

#include "compress/errors.hpp"

#include <cstdio>
#include <cstring>

namespace blockwise::c_api {
namespace {

thread_local char message[1024]; // not a string, which could fail to allocate

blockwise_status with_message(blockwise_status status, const char* text) {
  std::snprintf(message, sizeof(message), "%s", text);
  return status;
}

/// Kokkos throws a plain runtime_error when an allocation fails, in these words.
bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         std::strstr(error.what(), "failed to allocate") != nullptr;
}

} // namespace

blockwise_status succeeded() noexcept {
  message[0] = '\0';
  return BLOCKWISE_OK;
}

blockwise_status failed() noexcept {
  try {
    throw;
  } catch (const NotStarted& error) {
    return with_message(BLOCKWISE_NOT_STARTED, error.what());
  } catch (const detail::ShortBuffer& error) {
    return with_message(BLOCKWISE_BUFFER_TOO_SMALL, error.what());
  } catch (const detail::BadStream& error) {
    return with_message(BLOCKWISE_BAD_STREAM, error.what());
  } catch (const Error& error) {
    return with_message(BLOCKWISE_BAD_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return with_message(is_out_of_memory(error) ? BLOCKWISE_OUT_OF_MEMORY : BLOCKWISE_FAILURE,
                        error.what());
  } catch (...) {
    return with_message(BLOCKWISE_FAILURE, "blockwise: an unknown exception");
  }
}

} // namespace blockwise::c_api

const char* blockwise_message() { return blockwise::c_api::message; }

/// For the errors that the Fortran module finds itself.
extern "C" blockwise_status blockwise_detail_refuse(blockwise_status status, const char* message) {
  return blockwise::c_api::with_message(status, message);
}
