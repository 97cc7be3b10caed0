// Copies that another host thread makes while an instance works on. Kokkos has no way to wait for a
// part of an instance's work.
#pragma once

#include <blockwise/detail/backend/spaces.hpp>
#include <blockwise/error.hpp>

#include <cstring>

namespace blockwise::detail {

template <class Exec> class SideCopier {
public:
  explicit SideCopier(const Exec& exec) : m_exec(exec) {}

  /// On the instance's own thread: notes the work that it has now.
  void mark() const { m_exec.fence(); }
  void await_mark() const {}

  /// Between any two kinds of memory. The copy is done when this returns.
  void copy(void* target, const void* source, std::size_t bytes) const {
    std::memcpy(target, source, bytes);
  }

private:
  Exec m_exec;
};

#if defined(BLOCKWISE_ENABLE_DEVICE)

#if defined(BLOCKWISE_ENABLE_CUDA)
#define BLOCKWISE_VENDOR(name) cuda##name
#else
#define BLOCKWISE_VENDOR(name) hip##name
#endif

template <> class SideCopier<DeviceSpace> {
public:
  explicit SideCopier(const DeviceSpace& exec) : m_exec(exec) {
    choose_device();
    check(BLOCKWISE_VENDOR(StreamCreateWithFlags)(&m_stream, BLOCKWISE_VENDOR(StreamNonBlocking)));
    // A thread that spins may take the core of the one that launches the kernels.
    check(BLOCKWISE_VENDOR(EventCreateWithFlags)(
        &m_mark, BLOCKWISE_VENDOR(EventBlockingSync) | BLOCKWISE_VENDOR(EventDisableTiming)));
  }
  ~SideCopier() {
    (void)BLOCKWISE_VENDOR(EventDestroy)(m_mark);
    (void)BLOCKWISE_VENDOR(StreamDestroy)(m_stream);
  }
  SideCopier(const SideCopier&) = delete;
  SideCopier& operator=(const SideCopier&) = delete;

  void mark() const {
    check(BLOCKWISE_VENDOR(EventRecord)(m_mark, m_exec.BLOCKWISE_VENDOR(_stream)()));
  }

  void await_mark() const {
    choose_device();
    check(BLOCKWISE_VENDOR(EventSynchronize)(m_mark));
  }

  void copy(void* target, const void* source, std::size_t bytes) const {
    choose_device();
    check(BLOCKWISE_VENDOR(MemcpyAsync)(target, source, bytes, BLOCKWISE_VENDOR(MemcpyDefault),
                                        m_stream));
    check(BLOCKWISE_VENDOR(StreamSynchronize)(m_stream));
  }

private:
  static void check(BLOCKWISE_VENDOR(Error_t) status) {
    if (status != BLOCKWISE_VENDOR(Success)) {
      fail("copy", "the device failed: ", BLOCKWISE_VENDOR(GetErrorString)(status));
    }
  }

  void choose_device() const {
    check(BLOCKWISE_VENDOR(SetDevice)(m_exec.BLOCKWISE_VENDOR(_device)()));
  }

  DeviceSpace m_exec;
  BLOCKWISE_VENDOR(Stream_t) m_stream {};
  BLOCKWISE_VENDOR(Event_t) m_mark {};
};

#undef BLOCKWISE_VENDOR
#endif

} // namespace blockwise::detail
