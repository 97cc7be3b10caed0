#pragma once

#include <cstdint>

namespace bench {

/// Reads `bytes` from each of two places with the widest vectors, and returns a sum of them.
std::uint32_t read_on_one_core(const char* a, const char* b, std::int64_t bytes);

} // namespace bench
