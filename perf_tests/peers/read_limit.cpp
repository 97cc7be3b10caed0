#include "peers/read_limit.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peers/read_limit.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

std::uint32_t sum_words(const std::uint32_t* a, const std::uint32_t* b, std::size_t count) {
  const hn::ScalableTag<std::uint32_t> tag;
  auto sum = hn::Zero(tag);
  for (std::size_t i = 0; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    sum = hn::Add(sum, hn::Xor(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i)));
  }
  return hn::GetLane(hn::SumOfLanes(tag, sum));
}

} // namespace bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench {

HWY_EXPORT(sum_words);

std::uint32_t read_on_one_core(const char* a, const char* b, std::int64_t bytes) {
  return HWY_DYNAMIC_DISPATCH(sum_words)(reinterpret_cast<const std::uint32_t*>(a),
                                         reinterpret_cast<const std::uint32_t*>(b), bytes / 4);
}

} // namespace bench
#endif
