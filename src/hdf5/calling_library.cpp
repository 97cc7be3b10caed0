#include "hdf5/calling_library.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace blockwise::hdf5 {

CallingLibrary::CallingLibrary(const void* address) noexcept {
  // The search takes as long as a small chunk. The handle stays open, so the address stays its.
  thread_local const void* known_address = nullptr;
  thread_local void* known_handle = nullptr;
  if (address != known_address) {
    Dl_info info;
    known_handle =
        dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    known_address = address;
  }
  m_handle = known_handle != nullptr ? known_handle : RTLD_DEFAULT; // HDF5 is part of the program
}

void* CallingLibrary::find(const char* name) const noexcept { return dlsym(m_handle, name); }

// A program that holds HDF5 may export none of it. It can still read, since HDF5 uses malloc except
// in its debug builds.
void* CallingLibrary::allocate(std::size_t bytes) const {
  const auto own = reinterpret_cast<decltype(&H5allocate_memory)>(find("H5allocate_memory"));
  void* memory = own != nullptr ? own(bytes, false) : std::malloc(bytes);
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return memory;
}

void CallingLibrary::release(void* memory) const noexcept {
  const auto own = reinterpret_cast<decltype(&H5free_memory)>(find("H5free_memory"));
  own != nullptr ? void(own(memory)) : std::free(memory);
}

void CallingLibrary::report(const char* function, const char* message) const noexcept {
  try {
    BLOCKWISE_H5(*this, H5Epush2)
    (H5E_DEFAULT, "libh5blockwise", function, 0, BLOCKWISE_H5(*this, H5E_ERR_CLS_g),
     BLOCKWISE_H5(*this, H5E_PLINE_g), BLOCKWISE_H5(*this, H5E_CANTFILTER_g), "%s", message);
  } catch (...) { // NOLINT(bugprone-empty-catch): HDF5 still reports that the filter failed
  }
}

} // namespace blockwise::hdf5
