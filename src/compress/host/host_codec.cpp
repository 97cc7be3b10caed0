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
  auto wide = RangeLanes<V>::empty();
  auto single = scalar::RangeLanes<Real>::empty();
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
      wide.include(hn::LoadU(Tag(), values + x), fill);
    }
    for (; x < last; ++x) {
      single.include(values[x * stride[0]], job.fill);
    }
  }
  Real ends[4][lanes];
  hn::StoreU(wide.lowest, Tag(), ends[0]);
  hn::StoreU(wide.second_lowest, Tag(), ends[1]);
  hn::StoreU(wide.second_highest, Tag(), ends[2]);
  hn::StoreU(wide.highest, Tag(), ends[3]);
  ValueRange range = range_of_lane(single);
  for (int lane = 0; lane < lanes; ++lane) {
    range = merge(range, {ends[0][lane], ends[1][lane], ends[2][lane], ends[3][lane]});
  }
  job.partial[worker] = range;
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
