// Decodes the blocks of a box that a window touches.
#pragma once

#include "compress/block/block_decoder.hpp"
#include "compress/block_queue.hpp"

namespace blockwise::detail {

template <class Tile, class Team, class T>
BLOCKWISE_INLINE void decode_box(Team& team, const DecodeJob<T>& job, int worker) {
  Tile tile(job.workers.template memory_of<T>(worker));
  struct Ticket {
    IndexEntry entry;
    uint32_t payload_sum;
    BlockRef<T, typename Tile::Shape> block;
  };
  const auto ticket_for = [&](uint32_t drawn) {
    GridIndex index = job.order(drawn);
    BLOCKWISE_UNROLL
    for (int i = 0; i < 3; ++i) {
      index.along[i] += job.first[i];
    }
    const uint32_t number = job.box.number_of(index);
    uint32_t checksum = 0;
    const IndexEntry entry = IndexEntry::read(job.words, number, checksum);
    const auto block = block_ref<typename Tile::Shape>(job.box, job.memory, index);
    return Ticket{entry, checksum - entry.checksum(job.box.seed, number, 0), block};
  };
  BlockQueue<Team, Ticket> queue(job.workers, job.blocks());
  while (queue.take(ticket_for)) {
    const Ticket& ticket = queue.ticket();
    tile.look_ahead(queue);
    if (!decode_block(team, tile, job.words, job.size, ticket.entry, ticket.payload_sum,
                      ticket.block)) {
      Team::post(&job.workers.control->damaged, 1);
    }
  }
}

/// Collective. Whether the stream's frame is the one that this geometry would have written.
template <class Team>
BLOCKWISE_FUNCTION bool frame_matches(Team& team, const ReportJob& job, uint64_t& bytes) {
  SingleBoxFrame frame = job.frame;
  if (job.size < frame.words() + index_words(job.box) ||
      Header::rank_in(job.stream) != frame.header.rank) {
    return false;
  }
  const Header found = Header::read(job.stream);
  if (found.mode > Mode::lattice || found.bytes % word_bytes != 0 ||
      found.bytes / word_bytes > job.size ||
      found.bytes / word_bytes < frame.words() + index_words(job.box)) {
    return false;
  }
  bytes = frame.header.bytes = found.bytes;
  frame.header.mode = found.mode;
  frame.header.setting = found.setting;
  frame.header.bound = found.bound;
  uint32_t expected[SingleBoxFrame::most_words];
  frame.write(job.box, expected);
  int differences = 0;
  for (int i = team.rank(); i < frame.words(); i += Team::size) {
    differences += int(job.stream[frame.position(i)] != expected[i]);
  }
  return team.sum(differences) == 0;
}

/// Collective, after all workers have ended.
template <class Team> BLOCKWISE_FUNCTION void report_decoding(Team& team, const ReportJob& job) {
  uint64_t bytes = job.size * word_bytes;
  const bool expected = !job.checks_frame || frame_matches(team, job, bytes);
  if (team.rank() == 0) {
    Control& control = *job.control;
    control.outcome = {!expected              ? Status::unexpected_stream
                       : control.damaged != 0 ? Status::damaged_block
                                              : Status::ok,
                       bytes};
    control.next_turn = 0;
    control.damaged = 0;
  }
}

} // namespace blockwise::detail
