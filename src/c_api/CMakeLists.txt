# The C interface is part of the main library, so that a program has one Kokkos to link.
target_sources(blockwise PRIVATE arguments.cpp compress.cpp runtime.cpp status.cpp wavelet.cpp)

# A C program calls nothing in blockwise_host, so its linker may drop that, and the program's own
# search path then does not apply to it.
set_property(TARGET blockwise APPEND PROPERTY INSTALL_RPATH $ORIGIN)
