// Encodes a box in one pass. Payloads lie in the order of work, so a payload's place is known once
// the blocks of all earlier turns have posted their sizes. A worker holds a payload back until it
// has encoded the next, and so seldom waits. It waits only for blocks that running workers have
// already drawn.
#pragma once

#include "compress/block/block_encoder.hpp"
#include "compress/block_queue.hpp"

namespace blockwise::detail {

template <class Tile, bool WithLattice = true> class BoxEncoder {
public:
  using T = typename Tile::Value;
  using Shape = typename Tile::Shape;
  using Team = typename Tile::Team;

  BLOCKWISE_INLINE BoxEncoder(Team& team, const EncodeJob<T>& job, int worker)
      : m_team(team), m_job(job), m_worker(worker) {}

  BLOCKWISE_INLINE void run() {
    typename Team::template Common<Tolerance<T>> tolerance;
    tolerance.set([&] { return m_job.request.tolerance(); });
    m_held.set([&] { return Held{0, 0, {index_words(m_job.box), 0, BlockKind::constant}, 0, 0}; });
    Tile tile(tile_memory(encoder_tiles));
    BlockQueue<Team, Ticket> queue(m_job.workers, m_job.box.blocks());
    while (queue.take([&](uint32_t turn) { return ticket_for(turn); })) {
      const Ticket& ticket = queue.ticket();
      tile.look_ahead(queue);
      const IndexEntry entry =
          BlockEncoder<Tile, WithLattice>(m_team, tile, ticket.block, *tolerance,
                                          tile_memory(payload_slots), slot(1 - m_held->slot))
              .encode();
      if (m_team.rank() == 0) {
        Team::post(m_job.progress + ticket.turn, entry.size + 1);
      }
      if (entry.kind == BlockKind::constant) {
        write_entry(entry, ticket.number, 0);
        continue;
      }
      const uint64_t offset = place_held_payload();
      m_held.set([&] {
        return Held{ticket.turn,
                    ticket.number,
                    {offset, entry.size, entry.kind},
                    m_held->turn,
                    1 - m_held->slot};
      });
    }
    place_held_payload();
  }

private:
  struct Ticket {
    uint32_t turn;
    uint32_t number;
    BlockRef<const T, Shape> block;
  };

  struct Held {
    uint32_t turn;
    uint32_t number;
    IndexEntry entry; ///< so far with the offset of the payload of `known_turn`; empty at first
    uint32_t known_turn;
    int slot;
  };

  [[nodiscard]] BLOCKWISE_INLINE Ticket ticket_for(uint32_t turn) const {
    const GridIndex index = m_job.box.order(turn);
    return {turn, m_job.box.number_of(index), block_ref<Shape>(m_job.box, m_job.memory, index)};
  }

  [[nodiscard]] BLOCKWISE_INLINE T* tile_memory(int which) const {
    return m_job.workers.template memory_of<T>(m_worker) + which * Shape::cells;
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t* slot(int which) const {
    return reinterpret_cast<uint32_t*>(tile_memory(which));
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t* box_start() const {
    return m_job.stream + m_job.frame.header_words();
  }
  [[nodiscard]] BLOCKWISE_INLINE bool fits(uint64_t box_words) const {
    return m_job.frame.words() + box_words <= m_job.capacity;
  }

  BLOCKWISE_INLINE void write_entry(const IndexEntry& entry, uint32_t number,
                                    uint32_t payload_sum) const {
    if (m_team.rank() == 0 && fits(index_words(m_job.box))) {
      entry.write(box_start(), m_job.box.seed, number, payload_sum);
    }
  }

  /// Returns the payload's offset.
  BLOCKWISE_INLINE uint64_t place_held_payload() {
    IndexEntry entry = m_held->entry;
    if (entry.size == 0) {
      return entry.where;
    }
    uint64_t between = 0;
    BLOCKWISE_NO_UNROLL
    for (uint32_t turn = m_held->known_turn + m_team.rank(); turn < m_held->turn;
         turn += Team::size) {
      between += Team::await_nonzero(m_job.progress + turn) - 1;
    }
    entry.where += m_team.sum(between);
    if (fits(entry.where + entry.size)) {
      uint32_t* target = box_start() + entry.where;
      const uint32_t sum = team_checksum(m_team, slot(m_held->slot), entry.size,
                                         [&](uint32_t i, uint32_t word) { target[i] = word; });
      write_entry(entry, m_held->number, sum);
    }
    return entry.where;
  }

  Team& m_team;
  const EncodeJob<T>& m_job;
  int m_worker;
  typename Team::template Common<Held> m_held;
};

/// Collective, after all workers have ended: writes the frame and the outcome.
template <class Team, class T>
BLOCKWISE_FUNCTION void finish_stream(Team& team, const EncodeJob<T>& job) {
  uint64_t own = 0;
  for (uint32_t block = team.rank(); block < job.box.blocks(); block += Team::size) {
    own += job.progress[block] - 1;
  }
  const uint64_t words = job.frame.words() + index_words(job.box) + team.sum(own);
  for (uint32_t block = team.rank(); block < job.box.blocks(); block += Team::size) {
    job.progress[block] = 0;
  }
  if (team.rank() != 0) {
    return;
  }
  const bool fits = words <= job.capacity;
  job.workers.control->outcome = {fits ? Status::ok : Status::buffer_too_small, words * word_bytes};
  job.workers.control->next_turn = 0;
  SingleBoxFrame frame = job.frame;
  frame.header.bytes = words * word_bytes;
  frame.header.bound = job.request.bound();
  uint32_t framing[SingleBoxFrame::most_words];
  frame.write(job.box, framing);
  for (int i = 0; fits && i < frame.words(); ++i) {
    job.stream[frame.position(i)] = framing[i];
  }
  if (!fits && job.capacity > 0) {
    job.stream[Header::magic_at] = 0; // or an earlier stream's header would vouch for these blocks
  }
}

} // namespace blockwise::detail
