// A chunk's values to a stream and back.
#pragma once

#include "hdf5/settings.hpp"

#include <functional>

namespace blockwise::hdf5 {

/// Gives the memory for the result.
using Allocate = std::function<void*(std::uint64_t bytes)>;

/// Both return the size of the result. Encoding may swap the bytes of the values in place.
std::uint64_t encode_chunk(const Settings& settings, void* values, std::uint64_t bytes,
                           const Allocate& allocate);
std::uint64_t decode_chunk(const Settings& settings, const void* stream, std::uint64_t bytes,
                           const Allocate& allocate);

} // namespace blockwise::hdf5
