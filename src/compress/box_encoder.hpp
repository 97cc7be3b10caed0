// Encodes a box in one pass. Payloads lie in block order, so a payload's place is known once all
// earlier blocks have posted their sizes. A worker holds a payload back until it has encoded the
// next, and so seldom waits. It waits only for blocks that running workers have already drawn.
#pragma once

#include "compress/block/block_encoder.hpp"
#include "compress/block_queue.hpp"

namespace blockwise::detail {

template <class Tile> class BoxEncoder {
public:
  using T = typename Tile::Value;
  using Shape = typename Tile::Shape;
  using Team = typename Tile::Team;

  BLOCKWISE_INLINE BoxEncoder(Team& team, const EncodeJob<T>& job, int worker)
      : m_team(team), m_job(job), m_memory(job.workers.template memory_of<T>(worker)), m_offset(index_words(job.box)) {}

  BLOCKWISE_INLINE void run() {
    typename Team::template Common<Tolerance<T>> tolerance;
    tolerance.set([&] { return m_job.request.tolerance(); });
    Tile tile(m_memory + encoder_tiles * Shape::cells);
    BlockQueue<Team, Ticket> queue(m_job.workers, m_job.box.blocks());
    while (queue.take([&](uint32_t number) { return ticket_for(number); })) {
      const Ticket& ticket = queue.ticket();
      const uint32_t& number = ticket.number;
      const IndexEntry entry = BlockEncoder<Tile>(m_team, tile, ticket.block, *tolerance, m_memory + payload_slots * Shape::cells, slot(m_slot)).encode();
      queue.draw();
      if (m_team.rank() == 0) {
        Team::post(m_job.progress + number, entry.size + 1);
      }
      if (entry.kind == BlockKind::constant) {
        write_entry(entry, number, 0);
        continue;
      }
      m_slot ^= 1;
      place_held_payload(m_slot);
      m_held = {number, entry.size, entry.kind};
    }
    place_held_payload(m_slot ^ 1);
  }

private:
  struct Held {
    uint32_t number;
    uint32_t size; ///< 0 if there is none
    BlockKind kind;
  };

  struct Ticket {
    uint32_t number;
    BlockRef<const T, Shape> block;
  };

  [[nodiscard]] BLOCKWISE_INLINE Ticket ticket_for(uint32_t number) const {
    return {number, block_ref<Shape>(m_job.box, m_job.memory, m_job.box.numbering(number))};
  }

  [[nodiscard]] BLOCKWISE_INLINE uint32_t* slot(int which) const {
    return reinterpret_cast<uint32_t*>(m_memory + which * Shape::cells);
  }
  [[nodiscard]] BLOCKWISE_INLINE uint32_t* box_start() const { return m_job.stream + m_job.frame.header_words(); }
  [[nodiscard]] BLOCKWISE_INLINE bool fits(uint64_t box_words) const { return m_job.frame.words() + box_words <= m_job.capacity; }

  BLOCKWISE_INLINE void write_entry(const IndexEntry& entry, uint32_t number, uint32_t payload_sum) const {
    if (m_team.rank() == 0 && fits(index_words(m_job.box))) {
      entry.write(box_start(), m_job.box.seed, number, payload_sum);
    }
  }

  BLOCKWISE_INLINE void place_held_payload(int held_slot) {
    if (m_held.size == 0) {
      return;
    }
    uint64_t between = 0;
    for (uint32_t other = m_summed + m_team.rank(); other < m_held.number; other += Team::size) {
      between += Team::await_nonzero(m_job.progress + other) - 1;
    }
    m_offset += m_team.sum(between);
    m_summed = m_held.number;
    if (!fits(m_offset + m_held.size)) {
      return;
    }
    uint32_t* target = box_start() + m_offset;
    const uint32_t sum = team_checksum(m_team, slot(held_slot), m_held.size, [&](uint32_t i, uint32_t word) { target[i] = word; });
    write_entry({m_offset, m_held.size, m_held.kind}, m_held.number, sum);
  }

  Team& m_team;
  const EncodeJob<T>& m_job;
  T* m_memory;
  int m_slot = 0;
  Held m_held{};
  uint32_t m_summed = 0; ///< m_offset is the place of this block's payload
  uint64_t m_offset;
};

/// Collective, after all workers have ended: writes the frame and the outcome.
template <class Team, class T> BLOCKWISE_FUNCTION void finish_stream(Team& team, const EncodeJob<T>& job) {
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
  job.workers.control->next_block = 0;
  SingleBoxFrame frame = job.frame;
  frame.header.bytes = words * word_bytes;
  frame.header.bound = job.request.bound();
  uint32_t framing[SingleBoxFrame::most_words];
  frame.write(job.box, framing);
  for (int i = 0; fits && i < frame.words(); ++i) {
    job.stream[frame.position(i)] = framing[i];
  }
}

} // namespace blockwise::detail
