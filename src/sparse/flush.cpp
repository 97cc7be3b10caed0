// A flush, but for the merge of the values.
#include "sparse/contest.hpp"
#include "sparse/enumerate.hpp"
#include "sparse/run_sort.hpp"

namespace blockwise::detail::sparse {
namespace {

constexpr int new_block = -2;

/// Counts a block's edits, and looks for two inserts of one property into one cell.
template <int MostWords> struct FindRivals {
  static constexpr int most_words = MostWords;

  Touched* touched;
  const std::uint16_t* offsets;
  int words;
  int sweeps; ///< one for each property, or just one if all inserts give all

  [[nodiscard]] BLOCKWISE_INLINE static bool skips(const Touched& block) {
    return block.slot == absent || (block.run_count == 1 && block.runs->counts_up());
  }
  [[nodiscard]] BLOCKWISE_INLINE static int steps_for(const Run& run) {
    return run.counts_up() ? 1 : run.length();
  }
  BLOCKWISE_INLINE void fetch(const Touched& /*block*/, const Run& run) const {
    fetch_offsets(offsets, run);
  }

  template <class Crew>
  BLOCKWISE_INLINE void operator()(Crew& crew, int64_t i, const Touched& edits) const {
    bool contested = false;
    uint32_t count = 0;
    for (int property = 0; property < sweeps; ++property) {
      const auto mark = [&](const Edit& edit, uint32_t /*number*/) {
        contested = contested || (edit.gives(property) && crew.mark(edit.offset(offsets)));
      };
      crew.clear_marks(words);
      if constexpr (Crew::is_lone) {
        count = 0;
        for (const Run* run = edits.runs; run < edits.runs + edits.run_count; ++run) {
          count += run->length();
          if (run->counts_up() && !run->holds_value()) {
            contested |= Edit{*run, 0, true}.gives(property) && crew.mark_run(*run);
          } else if (!contested) {
            crew.walk({run, 1, edits.slot, 0, 0}, mark);
          }
        }
      } else {
        count = crew.walk(edits, mark);
      }
    }
    if (crew.any(contested) && crew.leads()) {
      touched[i].contested = 1;
      touched[i].edit_count = count;
    }
  }
};

template <class Exec> class Flush {
public:
  Flush(const Exec& exec, StoreOf<Exec>& store, const Tally& tally)
      : m_exec(exec), m_store(store), m_tally(tally) {}

  void group_by_block(bool needs_order) {
    Run* spare = nullptr;
    uint32_t* counters = nullptr;
    uint32_t* starts = nullptr;
    const RunList list = RunList::of(m_store.log, m_tally);
    const int64_t run_count = list.count;
    lend_from(m_exec, m_store.cache.per_run, "blockwise::sparse::per_run", [&](auto take) {
      take(spare, run_count);
      take(starts, run_count);
      take(counters, RunSort<Exec>::counters_needed(m_exec, list));
    });
    const Run* runs = RunSort<Exec>::sort(m_exec, list, m_tally.varying_bits, spare, counters);
    const int64_t count = m_count = int64_t(enumerate(
        "blockwise::sparse::find_blocks", m_exec, m_store, run_count, StartsBlock{runs},
        KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t is_first) {
          if (is_first != 0) {
            starts[before] = uint32_t(i);
          }
        }));

    lend_from(m_exec, m_store.cache.per_block, "blockwise::sparse::per_block", [&](auto take) {
      take(m_touched, count);
      take(m_contest_starts, count + 1);
    });
    if ((m_tally.findings & has_erasures) != 0) {
      m_scratch = Removal<Exec>::scratch(m_exec, m_store, count);
    }
    Touched* touched = m_touched;
    const Table table = m_store.table();
    const int64_t first_of_halo = m_store.block_count;
    for_each(
        "blockwise::sparse::look_up", m_exec, count, KOKKOS_LAMBDA(int64_t i) {
          const Run* own = runs + starts[i];
          const uint32_t length = (i + 1 < count ? starts[i + 1] : uint32_t(run_count)) - starts[i];
          if (runs_on_host<Exec>) {
            table.fetch_entry(runs[starts[min(i + 16, count - 1)]].key);
          }
          int slot = table.find(own->key);
          slot = slot < first_of_halo ? slot : absent;
          for (uint32_t run = 0; run < length && slot == absent; ++run) {
            slot = own[run].action() == erase_cell ? absent : new_block;
          }
          touched[i] = {own, length, slot, 0, !needs_order};
        });
  }

  void find_rivals() {
    // Marks for the largest blocks would lie in a GPU's local memory, even for small ones.
    if (m_store.schema.lattice.mask_words() <= 16) {
      find_rivals<16>();
    } else {
      find_rivals<(1 << most_block_bits) / 32>();
    }
  }

  /// New blocks take the next slots in the order of their keys.
  void add_blocks() {
    Touched* touched = m_touched;
    uint32_t* starts = m_contest_starts;
    const int64_t count = m_count;
    const int64_t old_count = m_store.block_count;
    const uint64_t sums = enumerate(
        "blockwise::sparse::assign_slots", m_exec, m_store, count,
        KOKKOS_LAMBDA(int64_t i) {
          return uint64_t(touched[i].edit_count) << 32 | uint64_t(touched[i].slot == new_block);
        },
        KOKKOS_LAMBDA(int64_t i, uint64_t before, uint64_t own) {
          if (uint32_t(own) != 0) {
            touched[i].slot = int(old_count + uint32_t(before));
          }
          starts[i] = uint32_t(before >> 32);
          if (i + 1 == count) {
            starts[count] = uint32_t((before + own) >> 32);
          }
        });
    const int64_t added = uint32_t(sums);
    Slots<Exec>::make_room(m_exec, m_store, added);
    uint64_t* keys = m_store.table().keys;
    for_each(
        "blockwise::sparse::store_keys", m_exec, added > 0 ? count : 0, KOKKOS_LAMBDA(int64_t i) {
          if (touched[i].slot >= old_count) {
            keys[touched[i].slot] = touched[i].runs->key;
          }
        });
    if (const auto contested = int64_t(sums >> 32); contested > 0) {
      Contest<Exec>::settle(m_exec, m_store, touched, count, starts, contested);
    }
    Slots<Exec>::append(m_exec, m_store, added);
  }

  void finish(const typename Flushing<Exec>::Merge& merge) {
    m_store.cache.cell_count.reset();
    merge(m_touched, m_count);
    if ((m_tally.findings & has_erasures) != 0) {
      Removal<Exec>::free_empty(m_exec, m_store, m_touched, m_count, m_scratch);
    }
  }

private:
  template <int MostWords> void find_rivals() {
    const Schema& schema = m_store.schema;
    const int sweeps =
        (m_tally.findings & has_single_properties) != 0 ? schema.property_count() : 1;
    launch_crews(
        "blockwise::sparse::find_rivals", m_exec, m_touched, m_count, m_tally.runs,
        FindRivals<MostWords>{m_touched, m_store.log.offsets, schema.lattice.mask_words(), sweeps});
  }

  const Exec& m_exec;
  StoreOf<Exec>& m_store;
  const Tally& m_tally;
  int64_t m_count = 0;
  Touched* m_touched = nullptr;
  uint32_t* m_contest_starts = nullptr;
  int* m_scratch = nullptr;
};

} // namespace

template <class Exec>
void Flushing<Exec>::flush(const Exec& exec, StoreOf<Exec>& store, const Tally& tally,
                           bool needs_order, const Merge& merge) {
  if (tally.edits == 0) {
    return;
  }
  const ProfilingRegion region("blockwise::sparse::flush");
  try {
    if ((tally.findings & has_strays) != 0) {
      const int64_t limit = store.schema.lattice.limit();
      fail("flush", "an edit lies outside the grid, whose coordinates run from ", -limit, " to ",
           limit - 1);
    }
    Flush<Exec> steps(exec, store, tally);
    steps.group_by_block(needs_order);
    if (needs_order) {
      steps.find_rivals();
    }
    steps.add_blocks();
    steps.finish(merge);
  } catch (...) {
    Staging<Exec>::discard(exec, store);
    throw;
  }
  Staging<Exec>::discard(exec, store);
}

#define BLOCKWISE_INSTANTIATE(Space) template struct Flushing<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
