// Include before any Highway header.
#pragma once

// Lines are arrays of vectors, which scalable vectors cannot form. Targets without a fused
// multiply-add gain nothing over the baseline, since both must call the C library for it.
#define HWY_DISABLED_TARGETS                                                                       \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_SSE4)

// For the same reason the baseline has one lane. Emulated vectors take far longer to compile.
#define HWY_BROKEN_EMU128 1
