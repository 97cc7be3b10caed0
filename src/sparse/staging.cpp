// Sizes, reads and empties the log of edits.
#include "sparse/raw_values.hpp"

#include <thread>

namespace blockwise::detail::sparse {
namespace {

constexpr int most_device_stripes = 128;

/// Cuts the log so that any `edits` fit, however they fall among the threads.
template <class Exec> EditLog cut_for(const Exec& exec, int64_t edits) {
  EditLog log{};
  if constexpr (runs_on_host<Exec>) {
    log.writers = 2 + max(exec.concurrency(), int(std::thread::hardware_concurrency()));
    log.stripe_length = uint32_t(clamp<int64_t>(edits / (8 * log.writers), 1, Run::longest));
    log.stripe_count = uint32_t(log.writers + edits / log.stripe_length);
  } else {
    constexpr int widest_wave = 64; // what a stripe can be left short by
    log.stripe_count = 1U << (bit_width(clamp<uint64_t>(edits / 4096, 1, most_device_stripes)) - 1);
    // With some room to spare, the last waves need not search for a stripe that has any.
    const int64_t room = edits + edits / 32;
    log.stripe_length = uint32_t(ceil_div(room, log.stripe_count * widest_wave) + 1) * widest_wave;
  }
  return log;
}

uint32_t host_stripes_in_use(const EditLog& log) {
  return min(log.writers + log.moves[log.writers], log.stripe_count);
}

} // namespace

template <class Exec>
void Staging<Exec>::resize(const Exec& exec, StoreOf<Exec>& store, int64_t edits) {
  if (edits > most_edits) {
    fail("reserve_edits", edits, " edits are more than the ", most_edits,
         " that one flush can take");
  }
  EditLog log = cut_for(exec, edits);
  std::vector<char*> staged(store.schema.property_count());
  using Memory = typename Exec::memory_space;
  const std::size_t staged_bytes = staged.size() * sizeof(char*);
  if (store.log_directory.size() == 0) {
    store.log_directory =
        allocate_bytes<Memory>(exec, "blockwise::sparse::edits", sizeof(log) + staged_bytes);
  }
  RawBytes<Memory> memory;
  lend_from(exec, memory, "blockwise::sparse::edits", [&](auto take) {
    const int64_t room = int64_t(log.stripe_count) * log.stripe_length;
    take(log.stripes, log.stripe_count);
    take(log.moves, log.writers + 1);
    take(log.runs, room);
    take(log.offsets, room);
    for (int property = 0; property < store.schema.property_count(); ++property) {
      take(staged[property], room * store.schema.properties[property].bytes());
    }
  });
  set_to_zero(exec, log.stripes, reinterpret_cast<char*>(log.runs) - memory.data());
  copy_bytes<Memory, Kokkos::HostSpace>(exec, store.log_directory.data(), &log, sizeof(log));
  copy_bytes<Memory, Kokkos::HostSpace>(exec, store.log_directory.data() + sizeof(log),
                                        static_cast<const void*>(staged.data()), staged_bytes);
  exec.fence();
  store.log_memory = memory;
  store.log = log;
  store.staged = std::move(staged);
  store.reserved_edits = edits;
}

template <class Exec> Tally Staging<Exec>::tally(const Exec& exec, const StoreOf<Exec>& store) {
  const EditLog& log = store.log;
  const Stripe* stripes = log.stripes;
  Stripe copies[most_device_stripes];
  Tally tally;
  if constexpr (runs_on_host<Exec>) {
    exec.fence();
    tally.stripes = host_stripes_in_use(log);
  } else {
    tally.stripes = log.stripe_count;
    copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, copies, stripes,
                                                               tally.stripes * sizeof(Stripe));
    exec.fence();
    stripes = copies;
  }
  uint64_t ones = 0;
  uint64_t zeros = 0;
  for (uint32_t i = 0; i < tally.stripes; ++i) {
    const uint64_t filled = stripes[i].filled(log.stripe_length);
    tally.edits += int64_t(uint32_t(filled) + stripes[i].lost);
    tally.runs += int64_t(filled >> 32);
    tally.most_runs = max(tally.most_runs, uint32_t(filled >> 32));
    tally.findings |= stripes[i].notes.findings;
    ones |= stripes[i].notes.ones;
    zeros |= stripes[i].notes.zeros;
  }
  tally.varying_bits = ones & zeros;
  return tally;
}

template <class Exec> void Staging<Exec>::discard(const Exec& exec, StoreOf<Exec>& store) {
  const EditLog& log = store.log;
  if constexpr (runs_on_host<Exec>) {
    exec.fence();
    std::fill_n(log.stripes, host_stripes_in_use(log), Stripe{});
    std::fill_n(log.moves, log.writers + 1, 0);
  } else {
    set_to_zero(exec, log.stripes, log.stripe_count * sizeof(Stripe));
    exec.fence();
  }
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Staging<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
