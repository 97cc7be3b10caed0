// Code for plain x86-64 calls the C library for every fused multiply-add, which is several times
// slower than the instruction that nearly every such CPU has.
#pragma once

#include <blockwise/detail/backend/annotations.hpp>

namespace blockwise::detail {

#if defined(__x86_64__) && !defined(__FMA__) && !defined(BLOCKWISE_DEVICE_PASS)
#define BLOCKWISE_FMA_AT_RUN_TIME

template <class Function, class... Arguments>
__attribute__((target("fma"))) auto call_with_fma(Arguments... arguments) {
  return Function::of(arguments...);
}

template <class Function, class... Arguments>
__attribute__((noinline)) auto call_without_fma(Arguments... arguments) {
  return Function::of(arguments...);
}
#endif

/// `Function::of(arguments...)`, compiled with that instruction if this CPU has it.
template <class Function, class... Arguments>
BLOCKWISE_INLINE auto fused_call(Arguments... arguments) {
#if defined(BLOCKWISE_FMA_AT_RUN_TIME)
  return __builtin_cpu_supports("fma") ? call_with_fma<Function>(arguments...)
                                       : call_without_fma<Function>(arguments...);
#else
  return Function::of(arguments...);
#endif
}

} // namespace blockwise::detail
