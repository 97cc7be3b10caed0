# The C interface is part of the main library, so that a program has one Kokkos to link.
target_sources(blockwise PRIVATE arguments.cpp compress.cpp runtime.cpp status.cpp wavelet.cpp)
