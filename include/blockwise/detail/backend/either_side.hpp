#pragma once

// Lets the next template call a host functor on the host and a device functor in a kernel. Other
// compilers allow that anyway.
#if defined(__NVCC__)
#define BLOCKWISE_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define BLOCKWISE_EITHER_SIDE
#endif
