#pragma once

#include "compress/jobs.hpp"

namespace blockwise::detail {

/// Hands block numbers to a team, in rising order. Drawing and taking are separate, so that other
/// work can hide the latency of the counter.
template <class Team> class BlockQueue {
public:
  BLOCKWISE_INLINE BlockQueue(Team& team, const Workers& workers) : m_team(team), m_counter(&workers.control->next_block) {
    draw();
  }

  BLOCKWISE_INLINE void draw() {
    if (m_team.rank() == 0) {
      m_drawn = Team::increment(m_counter);
    }
  }

  /// Collective.
  BLOCKWISE_INLINE uint32_t take() { return m_team.broadcast(m_drawn); }

private:
  Team& m_team;
  uint32_t* m_counter;
  uint32_t m_drawn = 0;
};

} // namespace blockwise::detail
