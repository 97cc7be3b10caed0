#pragma once

#include "compress/jobs.hpp"

namespace blockwise::detail {

/// Hands blocks to a team, in rising order. Drawing and taking are separate, so that other work can
/// hide the latency of the counter.
template <class Team, class Ticket> class BlockQueue {
public:
  BLOCKWISE_INLINE BlockQueue(const Workers& workers, uint32_t blocks) : m_counter(&workers.control->next_block), m_blocks(blocks) {
    draw();
  }

  BLOCKWISE_INLINE void draw() {
    if (Team::rank() == 0) {
      m_drawn = Team::increment(m_counter);
    }
  }

  /// Collective. Makes the ticket for the number last drawn; false if no block is left.
  template <class Make> BLOCKWISE_INLINE bool take(Make make) {
    m_taken.set([&] { return m_drawn < m_blocks ? Taken{true, make(m_drawn)} : Taken{}; });
    return m_taken->valid;
  }

  [[nodiscard]] BLOCKWISE_INLINE const Ticket& ticket() const { return m_taken->ticket; }

private:
  struct Taken {
    bool valid;
    Ticket ticket;
  };

  uint32_t* m_counter;
  uint32_t m_blocks;
  uint32_t m_drawn = 0;
  typename Team::template Common<Taken> m_taken;
};

} // namespace blockwise::detail
