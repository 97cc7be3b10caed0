// Untyped memory that belongs to the work on one execution space instance.
#pragma once

#include <blockwise/detail/backend/bits.hpp>
#include <blockwise/detail/backend/host_launch.hpp>
#include <blockwise/detail/backend/memory_hints.hpp>
#include <blockwise/detail/backend/spaces.hpp>

namespace blockwise::detail {

template <class Memory> using RawBytes = Kokkos::View<char*, Memory>;

/// Uninitialised.
template <class Memory, class Exec>
RawBytes<Memory> allocate_bytes([[maybe_unused]] const Exec& exec, const char* label,
                                std::size_t size) {
  if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) {
    RawBytes<Memory> bytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)),
                           size);
    prefer_huge_pages(bytes.data(), size);
    return bytes;
  } else {
    return RawBytes<Memory>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), size);
  }
}

template <class Exec, class Memory> void release(const Exec& exec, RawBytes<Memory>& bytes) {
  if (bytes.size() > 0) {
    exec.fence();
    bytes = {};
  }
}

template <class To, class From, class Exec>
void copy_bytes(const Exec& exec, void* target, const void* source, std::size_t size) {
  if constexpr (runs_on_host<Exec> && std::is_same_v<To, From> &&
                std::is_same_v<To, Kokkos::HostSpace>) {
    // Kokkos would copy on its default host space instead.
    constexpr std::size_t piece = 1 << 18;
    Kokkos::parallel_for("blockwise::copy", index_range(exec, ceil_div(size, piece)),
                         [=](int64_t i) {
                           std::memcpy(static_cast<char*>(target) + i * piece,
                                       static_cast<const char*>(source) + i * piece,
                                       min(std::size_t(piece), size - i * piece));
                         });
  } else if (size > 0) {
    Kokkos::deep_copy(exec, Kokkos::View<char*, To>(static_cast<char*>(target), size),
                      Kokkos::View<const char*, From>(static_cast<const char*>(source), size));
  }
}

struct ZeroWords {
  uint32_t* words;
  BLOCKWISE_INLINE void operator()(int64_t i) const { words[i] = 0; }
};

/// The bytes are a multiple of four.
template <class Exec> void set_to_zero(const Exec& exec, void* start, std::size_t bytes) {
  Kokkos::parallel_for("blockwise::zero", index_range(exec, int64_t(bytes / sizeof(uint32_t))),
                       ZeroWords{static_cast<uint32_t*>(start)});
}

/// Calls `divide(take)`, in which `take(pointer, count)` points at that many elements of `bytes`.
/// If they are too few they are replaced, and what they held is lost.
template <class Exec, class Memory, class Divide>
void lend_from(const Exec& exec, RawBytes<Memory>& bytes, const char* label, const Divide& divide) {
  constexpr std::size_t alignment = 64;
  std::size_t used = 0;
  const auto take = [&](auto*& pointer, int64_t count) {
    pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(
        used < bytes.size() ? bytes.data() + used : nullptr);
    used += ceil_div(count * sizeof(*pointer), alignment) * alignment;
  };
  divide(take);
  if (used > bytes.size()) {
    // A need that creeps up should not allocate at every call.
    const std::size_t size = max(used, bytes.size() + bytes.size() / 8);
    release(exec, bytes);
    bytes = allocate_bytes<Memory>(exec, label, size);
    used = 0;
    divide(take);
  }
}

} // namespace blockwise::detail
