#pragma once

#include "compress/engine.hpp"

#include <blockwise/detail/bytes.hpp>

namespace blockwise::detail {

/// A plan's one allocation: control, the progress of each block, and the memory of each worker.
template <class Exec, class T> class Workspace {
public:
  using Memory = typename Exec::memory_space;

  Workspace(const Exec& exec, const Box& box)
      : m_exec(exec), m_blocks(box.blocks()), m_progress_at(aligned(sizeof(Control))),
        m_workers_at(m_progress_at + aligned(uint64_t(m_blocks) * word_bytes)) {
    // The least is one worker of either shape, since a stream may bring the other one.
    const uint64_t least =
        max(worker_bytes(CubeShape<T>(), encoder_tiles), worker_bytes(SheetShape(), encoder_tiles));
    const uint64_t wanted =
        min<uint64_t>(m_blocks, most_workers(box)) * worker_bytes(box, encoder_tiles);
    m_bytes = Kokkos::View<uint8_t*, Memory>(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing,
                           std::string("blockwise::compress::workspace")),
        m_workers_at + max(least, wanted));
    set_to_zero(exec, m_bytes.data(), m_workers_at);
  }

  [[nodiscard]] uint64_t bytes() const { return m_bytes.extent(0); }
  [[nodiscard]] uint32_t blocks() const { return m_blocks; }
  [[nodiscard]] Control* control() const { return reinterpret_cast<Control*>(m_bytes.data()); }
  [[nodiscard]] uint32_t* progress() const {
    return reinterpret_cast<uint32_t*>(m_bytes.data() + m_progress_at);
  }

  /// The range is found while no worker runs, so it borrows their memory.
  [[nodiscard]] ValueRange* partial_ranges() const {
    return reinterpret_cast<ValueRange*>(m_bytes.data() + m_workers_at);
  }

  /// As many workers as there is work and memory for, each with `own_tiles` besides its Tile's.
  [[nodiscard]] Workers workers(const Box& box, uint32_t blocks, int own_tiles) const {
    const uint64_t each = worker_bytes(box, own_tiles);
    const uint64_t room = (bytes() - m_workers_at) / max<uint64_t>(each, 1);
    const int count = int(min<uint64_t>(room, min<uint64_t>(blocks, most_workers(box))));
    return {control(), m_bytes.data() + m_workers_at, each, count};
  }

private:
  // Kokkos aligns to 64 bytes, which is the widest vector.
  static uint64_t aligned(uint64_t bytes) { return ceil_div(bytes, 128) * 128; }

  template <class Shape> static uint64_t worker_bytes(Shape /*shape*/, int own_tiles) {
    return uint64_t(own_tiles + Engine<Exec, T>::working_tiles) * Shape::cells * sizeof(T);
  }
  static uint64_t worker_bytes(const Box& box, int own_tiles) {
    return with_shape<T>(box, [&](auto shape) { return worker_bytes(shape, own_tiles); });
  }

  [[nodiscard]] int most_workers(const Box& box) const {
    return with_shape<T>(box, [&](auto shape) {
      return Engine<Exec, T>::template workers<decltype(shape)>(m_exec);
    });
  }

  Exec m_exec;
  uint32_t m_blocks;
  uint64_t m_progress_at;
  uint64_t m_workers_at;
  Kokkos::View<uint8_t*, Memory> m_bytes;
};

} // namespace blockwise::detail
