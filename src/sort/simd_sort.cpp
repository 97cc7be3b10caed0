#include <blockwise/detail/sort/simd_sort.hpp>

#include "backend/simd_targets.hpp"

#include <blockwise/detail/backend/memory_hints.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sort/simd_sort.cpp"
#include <hwy/foreach_target.h>

#include "backend/simd_partial-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {

using sorting::Buffer;
using sorting::Encoding;
using sorting::Network;
using sorting::PairsOf;

template <class V> HWY_INLINE V wrapping_sum(V a, V b) {
  const hn::RebindToUnsigned<hn::DFromV<V>> tag;
  return hn::BitCast(hn::DFromV<V>(), hn::BitCast(tag, a) + hn::BitCast(tag, b));
}

#include <blockwise/detail/sort/network.inc>
#include <blockwise/detail/sort/ordinal.inc>

/// Sorts one list in each lane. Vector `i` holds key `i` of every list, so a network never moves a
/// key to another lane.
template <class Word> class AcrossLanes {
  using Tag = hn::ScalableTag<Word>;
  using Vector = hn::Vec<Tag>;

public:
  static constexpr int lanes = lanes_of<Tag>;

  AcrossLanes(const Encoding<Word>& encoding, sorting::WidestVector* vectors)
      : m_encoding(encoding), m_store{reinterpret_cast<Word*>(vectors)} {}

  /// `next` are the lists that will follow.
  void sort(const Buffer<Word>* lists, const Buffer<Word>* next, int longest) const {
    if (longest <= tile / 2) {
      return sort_short<tile / 2>(lists, next);
    }
    if (longest <= tile) {
      return sort_short<tile>(lists, next);
    }
    const int size = ceil_div(longest, tile) * tile;
    Vector items[tile];
    for (int first = 0; first < size; first += tile) {
      read(lists, first, items);
      run_network<Network::sort>(Order(), items, tile);
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < tile; ++i) {
        m_store.set(first + i, items[i]);
      }
    }
    int fetched = 0;
    merge_tiles<tile>(sorting::Alone(), Order(), m_store, size, tile,
                      [&] { clean_tiles(size, next, fetched); });
    for (int first = 0; first < size; first += tile) {
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < tile; ++i) {
        items[i] = m_store.get(first + i);
      }
      write(items, lists, first);
    }
  }

private:
  static constexpr int tile = 16;

  HWY_INLINE static Vector last() { return splat<Vector>(sorting::largest<Word>); }

  struct Order {
    using Item = Vector;

    template <class Store>
    HWY_INLINE static Vector filler_item(const Store& /*store*/, int /*present*/) {
      return last();
    }
    HWY_INLINE static void exchange(Vector& low, Vector& high, bool /*present*/) {
      const Vector first = low;
      low = smaller(first, high);
      high = larger(first, high);
    }
  };

  struct Store {
    Word* words;
    [[nodiscard]] HWY_INLINE Vector get(int index) const {
      return hn::Load(Tag(), words + index * lanes);
    }
    HWY_INLINE void set(int index, Vector vector) const {
      hn::Store(vector, Tag(), words + index * lanes);
    }
  };

  HWY_INLINE static void prefetch(const Buffer<Word>* lists, int position) {
    for (int lane = 0; lane < lanes; ++lane) {
      fetch_early(lists[lane].data + position);
    }
  }

  template <int Size> void sort_short(const Buffer<Word>* lists, const Buffer<Word>* next) const {
    Vector items[max(Size, lanes)];
    read(lists, 0, items);
    prefetch(next, 0);
    run_network<Network::sort>(Order(), reinterpret_cast<Vector(&)[Size]>(items), Size);
    write(items, lists, 0);
  }

  void clean_tiles(int size, const Buffer<Word>* next, int& fetched) const {
    const Store store = m_store;
    for (int first = 0; first < size; first += tile) {
      if (fetched < size) {
        prefetch(next, std::exchange(fetched, fetched + 64 / int(sizeof(Word))));
      }
      Vector items[tile];
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < tile; ++i) {
        items[i] = store.get(first + i);
      }
      run_network<Network::clean>(Order(), items, tile);
      BLOCKWISE_ALWAYS_UNROLL
      for (int i = 0; i < tile; ++i) {
        store.set(first + i, items[i]);
      }
    }
  }

  HWY_INLINE static int present(const Buffer<Word>& list, int first) {
    return clamp(int(list.size) - first, 0, lanes);
  }

  template <int Size>
  HWY_INLINE void read(const Buffer<Word>* lists, int first, Vector (&items)[Size]) const {
    const Encoding<Word> encoding = m_encoding;
    const Vector filler = decoded(last(), encoding);
    BLOCKWISE_ALWAYS_UNROLL
    for (int square = 0; square < Size; square += lanes) {
      BLOCKWISE_ALWAYS_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        const int start = first + square;
        items[square + lane] = encoded(
            load_first(Tag(), lists[lane].data + start, present(lists[lane], start), filler),
            encoding);
      }
      unshuffle<lanes, lanes>(Tag(), items + square);
    }
  }

  template <int Size>
  HWY_INLINE void write(Vector (&items)[Size], const Buffer<Word>* lists, int first) const {
    const Encoding<Word> encoding = m_encoding;
    BLOCKWISE_ALWAYS_UNROLL
    for (int square = 0; square < Size; square += lanes) {
      unshuffle<lanes, lanes>(Tag(), items + square);
      BLOCKWISE_ALWAYS_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        const int start = first + square;
        store_first(decoded(items[square + lane], encoding), Tag(), lists[lane].data + start,
                    present(lists[lane], start));
      }
    }
  }

  Encoding<Word> m_encoding;
  Store m_store;
};

template <bool Decode, class Word> void recode(const Buffer<Word>& list, Encoding<Word> encoding) {
  const hn::ScalableTag<Word> tag;
  if ((encoding.flip | encoding.flip_if_negative) == 0) {
    return;
  }
  constexpr int lanes = lanes_of<decltype(tag)>;
  const auto change = [&](auto words) HWY_ATTR {
    return Decode ? decoded(words, encoding) : encoded(words, encoding);
  };
  Word* words = list.data;
  for (Word* const end = words + list.size / lanes * lanes; words < end; words += lanes) {
    hn::StoreU(change(hn::LoadU(tag, words)), tag, words);
  }
  const int rest = int(list.size % lanes);
  store_first(change(load_first(tag, words, rest, hn::Zero(tag))), tag, words, rest);
}

/// Lists with the same class take about the same network.
inline int length_class(int64_t size) {
  const auto eighths = uint32_t(min(size - 1, sorting::longest_across_lanes) / 8);
  const int shift = max(bit_width(eighths) - 3, 0);
  return int(eighths >> shift) + 4 * shift;
}

/// A network gains nothing from ties; in a long list, vqsort does.
template <class Word> bool has_few_values(const Buffer<Word>& list) {
  constexpr int samples = 16;
  if (list.size <= 512) {
    return false;
  }
  const int64_t step = (list.size / samples - 1) | 1;
  int ties = 0;
  for (int i = 1; i < samples; ++i) {
    for (int j = 0; j < i; ++j) {
      ties += int(std::memcmp(list.data + i * step, list.data + j * step, sizeof(Word)) == 0);
    }
  }
  return ties >= samples / 2;
}

template <class Word>
void sort_lists(const Buffer<Word>* lists, int count, const Encoding<Word>& encoding,
                sorting::WidestVector* vectors) {
  constexpr int lanes = AcrossLanes<Word>::lanes;
  // Longest first, so that the lanes left empty are those of the last, cheapest batch.
  std::array<int, 34> ends{};
  const auto place_of = [&](int64_t size) -> int& { return ends[32 - length_class(size)]; };
  for (int i = 0; i < count; ++i) {
    ++place_of(lists[i].size);
  }
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  Buffer<Word> ordered[sorting::most_lists_at_once + 2 * lanes];
  for (int i = 0; i < count; ++i) {
    ordered[place_of(lists[i].size)++] = lists[i];
  }
  std::fill_n(ordered + count, 2 * lanes, Buffer<Word>{reinterpret_cast<Word*>(vectors), 0});

  const AcrossLanes<Word> across(encoding, vectors);
  std::optional<hwy::Sorter> vqsort;
  for (const Buffer<Word>* batch = ordered; batch < ordered + count;) {
    int64_t longest = 0;
    int64_t keys = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      longest = max(longest, batch[lane].size);
      keys += batch[lane].size;
    }
    const bool fills_lanes = longest <= 64 || 3 * keys >= lanes * longest;
    if (longest <= (lanes >= 4 ? sorting::longest_across_lanes : 64) && fills_lanes &&
        !has_few_values(*batch)) {
      across.sort(batch, batch + lanes, int(longest));
      batch += lanes;
    } else {
      recode<false>(*batch, encoding);
      (vqsort ? *vqsort : vqsort.emplace())(batch->data, batch->size, hwy::SortAscending());
      recode<true>(*batch++, encoding);
    }
  }
}

void sort_narrow(const Buffer<int32_t>* lists, int count, const Encoding<int32_t>& encoding,
                 sorting::WidestVector* vectors) {
  sort_lists(lists, count, encoding, vectors);
}

void sort_wide(const Buffer<int64_t>* lists, int count, const Encoding<int64_t>& encoding,
               sorting::WidestVector* vectors) {
  sort_lists(lists, count, encoding, vectors);
}

} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {

HWY_EXPORT(sort_narrow);
HWY_EXPORT(sort_wide);

void sorting::sort_words(const Buffer<int32_t>* lists, int count, const Encoding<int32_t>& encoding,
                         WidestVector* vectors) {
  HWY_DYNAMIC_DISPATCH(sort_narrow)(lists, count, encoding, vectors);
}

void sorting::sort_words(const Buffer<int64_t>* lists, int count, const Encoding<int64_t>& encoding,
                         WidestVector* vectors) {
  HWY_DYNAMIC_DISPATCH(sort_wide)(lists, count, encoding, vectors);
}

} // namespace blockwise::detail
#endif
