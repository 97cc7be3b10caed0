// The HDF5 library that called the filter. The plugin links to none: h5py's wheels bring their own,
// and the identifiers of one copy mean nothing to another.
#pragma once

#include <blockwise/error.hpp>

#include <hdf5.h>

/// A function or variable of `library`, with the type that HDF5's headers give it.
#define BLOCKWISE_H5(library, name) (*(library).template get<decltype(&(name))>(#name))

namespace blockwise::hdf5 {

class CallingLibrary {
public:
  /// `address` is where a callback returns to.
  explicit CallingLibrary(const void* address) noexcept;

  template <class Pointer> [[nodiscard]] Pointer get(const char* name) const {
    void* symbol = find(name);
    if (symbol == nullptr) {
      detail::fail("hdf5", "the HDF5 library does not export ", name);
    }
    return reinterpret_cast<Pointer>(symbol);
  }

  /// Memory that HDF5 may free, and the reverse.
  [[nodiscard]] void* allocate(std::size_t bytes) const;
  void release(void* memory) const noexcept;

  /// Adds to HDF5's error stack, which the next call of HDF5 clears.
  void report(const char* function, const char* message) const noexcept;

private:
  [[nodiscard]] void* find(const char* name) const noexcept;

  void* m_handle;
};

} // namespace blockwise::hdf5
