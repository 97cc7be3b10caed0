// Compiled once for each BLOCKWISE_REAL.
#include "compress/host/host_codec.hpp"

#include "backend/float_mode.hpp"
#include "backend/host_team.hpp"
#include "backend/simd_targets.hpp"
#include "compress/block/scalar_math.hpp"
#include "compress/box_decoder.hpp"
#include "compress/box_encoder.hpp"
#include "compress/range_merge.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compress/host/host_codec.cpp"
#include <hwy/foreach_target.h>

#include "compress/host/host_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blockwise::detail::HWY_NAMESPACE {
namespace {

using Real = BLOCKWISE_REAL;

template <class Shape> HWY_NOINLINE void encode_shape(const EncodeJob<Real>& job, int worker) {
  HostTeam<Shape::parts> team;
  BoxEncoder<HostTile<Real, Shape>>(team, job, worker).run();
}

template <class Shape> HWY_NOINLINE void decode_shape(const DecodeJob<Real>& job, int worker) {
  HostTeam<Shape::parts> team;
  decode_box<HostTile<Real, Shape>>(team, job, worker);
}

void encode_blocks(const EncodeJob<Real>& job, int worker) {
  with_shape<Real>(job.box, [&](auto shape) { encode_shape<decltype(shape)>(job, worker); });
}

void decode_blocks(const DecodeJob<Real>& job, int worker) {
  with_shape<Real>(job.box, [&](auto shape) { decode_shape<decltype(shape)>(job, worker); });
}

/// Each worker takes an equal stretch of the cells, in memory order.
void measure_range(const RangeJob<Real>& job, int worker) {
  using Tag = hn::CappedTag<Real, 16>;
  using V = hn::Vec<Tag>;
  constexpr int lanes = lanes_of<Tag>;
  const V fill = splat<V>(job.fill);
  auto wide = SmallestLanes<V>::none();
  auto wide_negated = wide;
  auto single = scalar::SmallestLanes<Real>::none();
  auto single_negated = single;
  const auto& [extent, stride] = job.cells;
  const int64_t cells = extent[0] * extent[1] * extent[2];
  const int64_t each = ceil_div(cells, job.workers);
  const int64_t end = min(cells, (worker + 1) * each);
  for (int64_t cell = worker * each; cell < end;) {
    const int64_t row = cell / extent[0];
    const Real* values = job.data + row % extent[1] * stride[1] + row / extent[1] * stride[2];
    int64_t x = cell % extent[0];
    const int64_t last = min(extent[0], x + end - cell);
    cell += last - x;
    for (; stride[0] == 1 && x + lanes <= last; x += lanes) {
      // Most values lie well inside what has been seen.
      const V value = hn::LoadU(Tag(), values + x);
      if (!hn::AllFalse(Tag(), value < wide.limit())) {
        wide.include(value, fill);
      }
      if (!hn::AllFalse(Tag(), hn::Neg(value) < wide_negated.limit())) {
        wide_negated.include(hn::Neg(value), hn::Neg(fill));
      }
    }
    for (; x < last; ++x) {
      const Real value = values[x * stride[0]];
      if (value < single.limit()) {
        single.include(value, job.fill);
      }
      if (-value < single_negated.limit()) {
        single_negated.include(-value, -job.fill);
      }
    }
  }
  for (int i = 0; i < ValueRange::kept; ++i) {
    Real seen[2][lanes];
    hn::StoreU(wide.values[i], Tag(), seen[0]);
    hn::StoreU(wide_negated.values[i], Tag(), seen[1]);
    for (int lane = 0; lane < lanes; ++lane) {
      single.include(seen[0][lane], job.fill);
      single_negated.include(seen[1][lane], -job.fill);
    }
  }
  job.partial[worker] = range_of_lane(single, single_negated);
}

} // namespace
} // namespace blockwise::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockwise::detail {
namespace {

HWY_EXPORT(measure_range);
HWY_EXPORT(encode_blocks);
HWY_EXPORT(decode_blocks);

} // namespace

template <class T> void host::Kernels<T>::measure(const RangeJob<T>& job, int worker) {
  const DefaultFloatMode mode;
  HWY_DYNAMIC_DISPATCH(measure_range)(job, worker);
}

template <class T> void host::Kernels<T>::finish(const RangeJob<T>& job) {
  const DefaultFloatMode mode;
  HostTeam<1> team;
  finish_range(team, job);
}

template <class T> void host::Kernels<T>::encode(const EncodeJob<T>& job, int worker) {
  const DefaultFloatMode mode;
  HWY_DYNAMIC_DISPATCH(encode_blocks)(job, worker);
}

template <class T> void host::Kernels<T>::finish(const EncodeJob<T>& job) {
  const DefaultFloatMode mode;
  HostTeam<1> team;
  finish_stream(team, job);
}

template <class T> void host::Kernels<T>::decode(const DecodeJob<T>& job, int worker) {
  const DefaultFloatMode mode;
  HWY_DYNAMIC_DISPATCH(decode_blocks)(job, worker);
}

template <class T> void host::Kernels<T>::finish(const ReportJob& job) {
  HostTeam<1> team;
  report_decoding(team, job);
}

template struct host::Kernels<BLOCKWISE_REAL>;

} // namespace blockwise::detail
#endif
