#include "sparse/run_sort.hpp"

namespace blockwise::detail::sparse {
namespace {

constexpr int most_host_digit_bits = 11;

/// The fewest digits of at most `most_bits` that cover the bits, lowest first; and those no wider
/// than they must be. There is always one, whose pass gathers the stripes.
std::vector<Digit> digits_for(uint64_t varying_bits, int most_bits) {
  std::vector<Digit> best;
  for (int bits = most_bits; bits > 0 && varying_bits != 0; --bits) {
    std::vector<Digit> digits;
    for (uint64_t left = varying_bits; left != 0;) {
      digits.push_back({trailing_zeros(left), bits});
      left &= ~(low_bits<uint64_t>(bits) << digits.back().shift);
    }
    if (!best.empty() && digits.size() > best.size()) {
      break;
    }
    best = digits;
  }
  return best.empty() ? std::vector<Digit>{{0, 0}} : best;
}

template <class Exec>
  requires runs_on_host<Exec>
void sort_by_digit(const Exec& exec, const RunList& list, Digit digit, Run* target,
                   uint32_t* counters) {
  const auto workers = int(min<int64_t>(exec.concurrency(), 1 + list.count / 4096));
  const int bins = 1 << digit.bits;
  const auto for_each_run = [&](int worker, const auto& visit) {
    uint32_t* own = counters + int64_t(worker) * bins;
    const Digit digit_of = digit;
    const int64_t tiles = list.tile_count;
    for (int64_t index = tiles * worker / workers; index < tiles * (worker + 1) / workers;
         ++index) {
      const RunList::Tile tile = list.tile(uint32_t(index));
      for (int i = 0; i < tile.count; ++i) {
        visit(tile.runs[i], own[digit_of(tile.runs[i].key)]);
      }
    }
  };
  std::fill_n(counters, workers * bins, 0);
  launch_workers("blockwise::sparse::count_digits", exec, workers, [&](int worker) {
    for_each_run(worker, [](const Run& /*run*/, uint32_t& count) { ++count; });
  });
  uint32_t sum = 0;
  for (int bin = 0; bin < bins; ++bin) {
    for (int worker = 0; worker < workers; ++worker) {
      sum += std::exchange(counters[worker * bins + bin], sum);
    }
  }
  launch_workers("blockwise::sparse::scatter_runs", exec, workers, [&](int worker) {
    for_each_run(worker, [target](const Run& run, uint32_t& next) {
      fetch_early(target + next + 4);
      target[next++] = run;
    });
  });
}

} // namespace

template <class Exec>
int64_t RunSort<Exec>::counters_needed(const Exec& exec, const RunList& list) {
  return runs_on_host<Exec> ? int64_t(exec.concurrency()) << most_host_digit_bits
                            : (int64_t(list.tile_count) + 1) << most_device_digit_bits;
}

template <class Exec>
Run* RunSort<Exec>::sort(const Exec& exec, const RunList& list, uint64_t varying_bits, Run* spare,
                         uint32_t* counters) {
  const int most_bits = runs_on_host<Exec>
                            ? clamp(bit_width(uint64_t(list.count)) - 2, 4, most_host_digit_bits)
                            : most_device_digit_bits;
  RunList source = list;
  for (const Digit digit : digits_for(varying_bits, most_bits)) {
    sort_by_digit(exec, source, digit, spare, counters);
    source = {std::exchange(spare, source.runs), list.count};
  }
  return source.runs;
}

#define BLOCKWISE_INSTANTIATE(Space) template struct RunSort<Space>;
BLOCKWISE_FOR_EACH_SPACE(BLOCKWISE_INSTANTIATE)

} // namespace blockwise::detail::sparse
