#pragma once

#include "compress/jobs.hpp"

namespace blockwise::detail {

/// Hands a team its turns, in rising order. The last thread, which has the least coding to do,
/// prepares the next ticket while the others start on this one. Near the end it does not, since a
/// ticket drawn early could leave another worker idle.
template <class Team, class Ticket> class BlockQueue {
public:
  BLOCKWISE_INLINE BlockQueue(const Workers& workers, uint32_t turns)
      : m_workers(workers), m_turns(turns) {}

  /// Collective. `make(turn)` gives a ticket. False if no turn is left.
  template <class Make> BLOCKWISE_INLINE bool take(Make make) {
    const bool prepared = m_prepared;
    Drawn& current = (*m_drawn).slots[m_slot];
    m_slot ^= 1;
    BLOCKWISE_NO_UNROLL
    for (int ahead = 0; ahead < 2; ++ahead) { // a loop, so that `make` is compiled once
      if (Team::rank() == Team::size - 1 && (ahead == 0 ? !prepared : m_prepared)) {
        Drawn& drawn = ahead == 0 ? current : (*m_drawn).slots[m_slot];
        drawn.turn = Team::increment(&m_workers.control->next_turn);
        if (drawn.turn < m_turns) {
          drawn.ticket = make(drawn.turn);
        }
      }
      if (ahead == 0) {
        Team::barrier();
        m_prepared = current.turn + 3 * m_workers.count < m_turns;
      }
    }
    return current.turn < m_turns;
  }

  [[nodiscard]] BLOCKWISE_INLINE const Ticket& ticket() const {
    return m_drawn->slots[m_slot ^ 1].ticket;
  }

  /// The next ticket, if it is known. Only for the thread that prepares it.
  [[nodiscard]] BLOCKWISE_INLINE const Ticket* upcoming() const {
    return m_prepared && m_drawn->slots[m_slot].turn < m_turns ? &m_drawn->slots[m_slot].ticket
                                                               : nullptr;
  }

private:
  struct Drawn {
    uint32_t turn;
    Ticket ticket;
  };
  struct Pair {
    Drawn slots[2];
  };

  const Workers& m_workers;
  uint32_t m_turns;
  int m_slot = 0;
  bool m_prepared = false;
  typename Team::template Common<Pair> m_drawn;
};

} // namespace blockwise::detail
