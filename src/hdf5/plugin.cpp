// The callbacks of the filter. It keeps no object with a destructor between them, since HDF5 writes
// the chunks of open files while the program exits.
#include "hdf5/chunk.hpp"
#include "hdf5/dataset.hpp"

#include <blockwise/hdf5_filter.h>

#include <H5PLextern.h>

#include <utility>

namespace blockwise::hdf5 {
namespace {

/// False, with the cause on HDF5's error stack, if the work throws.
template <class Work>
bool succeeds(const CallingLibrary& library, const char* callback, const Work& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::bad_alloc&) {
    library.report(callback, "blockwise::hdf5: out of memory");
  } catch (const std::exception& error) {
    library.report(callback, error.what());
  }
  return false;
}

// This also does the work of `can_apply`, whose refusal HDF5 ignores for an optional filter.
herr_t set_local(hid_t properties, hid_t type, hid_t /*space*/) {
  const CallingLibrary library(__builtin_return_address(0));
  return succeeds(library, "set_local", [&] { set_up_dataset(library, properties, type); }) ? 0
                                                                                            : -1;
}

std::size_t filter(unsigned flags, std::size_t count, const unsigned* values, std::size_t bytes,
                   std::size_t* capacity, void** buffer) {
  const CallingLibrary library(__builtin_return_address(0));
  void* result = nullptr;
  std::size_t result_bytes = 0;
  const bool done = succeeds(library, "filter", [&] {
    const Settings settings = Settings::read(values, count);
    std::size_t allocated = 0;
    const Allocate allocate = [&](std::size_t wanted) {
      return result = library.allocate(allocated = wanted);
    };
    result_bytes = (flags & H5Z_FLAG_REVERSE) != 0
                       ? decode_chunk(settings, *buffer, bytes, allocate)
                       : encode_chunk(settings, *buffer, bytes, allocate);
    *capacity = allocated;
  });
  library.release(done ? std::exchange(*buffer, result) : result);
  return done ? result_bytes : 0;
}

constexpr H5Z_class2_t filter_class{
    H5Z_CLASS_T_VERS, BLOCKWISE_HDF5_FILTER, 1, 1, "blockwise", nullptr, set_local, filter};

} // namespace
} // namespace blockwise::hdf5

const void* blockwise_hdf5_class() { return &blockwise::hdf5::filter_class; }
H5PL_type_t H5PLget_plugin_type() { return H5PL_TYPE_FILTER; }
const void* H5PLget_plugin_info() { return &blockwise::hdf5::filter_class; }
