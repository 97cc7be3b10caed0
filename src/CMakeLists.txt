# Adds a source once for float and once for double, so that the two compile side by side.
function(blockwise_sources_per_type target)
  foreach(source IN LISTS ARGN)
    foreach(real float double)
      get_filename_component(name ${source} NAME_WE)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}_${real}.cpp)
      file(CONFIGURE OUTPUT ${wrapper} CONTENT
           "#define BLOCKWISE_REAL ${real}\n#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n")
      target_sources(${target} PRIVATE ${wrapper})
    endforeach()
  endforeach()
endfunction()

# The CPU kernels, the format and files: everything that works without the Kokkos runtime.
add_library(blockwise_host
  compare/comparer.cpp
  compare/host_compare.cpp
  compare/host_tally.cpp
  compare/print.cpp
  compare/runs.cpp
  compress/format/box.cpp
  compress/format/container.cpp
  compress/format/excerpt.cpp
  compress/job_setup.cpp
  dtype/dtype.cpp
  erf/host_erf.cpp
  io/array_file.cpp
  io/boxes.cpp
  io/convert.cpp
  io/file.cpp
  io/mappings.cpp
  io/npy.cpp
  io/volume.cpp
  random/host_random.cpp
  rows/host_transpose.cpp
  rows/rows.cpp
  snapshot/file_format.cpp
  snapshot/spill_file.cpp
  snapshot/tiers.cpp
  sort/simd_sort.cpp
  sparse/packed_format.cpp
  sparse/thread_number.cpp
  sparse/vtk.cpp
  wavelet/host_wavelet.cpp
  wavelet/pass.cpp)
blockwise_sources_per_type(blockwise_host compress/host/host_codec.cpp)
target_include_directories(blockwise_host PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(blockwise_host PUBLIC cxx_std_20)
target_link_libraries(blockwise_host PRIVATE hwy::hwy hwy::hwy_contrib Threads::Threads)
blockwise_host_only(blockwise_host)
blockwise_add_build_info(blockwise_host)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # A line of 32 vectors stays in registers only if its loops are unrolled completely.
  target_compile_options(blockwise_host PRIVATE
    --param=max-completely-peel-times=32 --param=max-completely-peeled-insns=2000)
endif()

add_library(blockwise
  compare/compare.cpp
  compress/codec.cpp
  erf/over_views.cpp
  io/of_views.cpp
  random/fill.cpp
  snapshot/reader.cpp
  snapshot/store.cpp
  sparse/contest.cpp
  sparse/flush.cpp
  sparse/packing.cpp
  sparse/removal.cpp
  sparse/run_sort.cpp
  sparse/slots.cpp
  sparse/staging.cpp
  sparse/topology.cpp
  wavelet/transform.cpp)
add_library(Blockwise::blockwise ALIAS blockwise)
if(blockwise_device_backend)
  target_sources(blockwise PRIVATE
    compare/device_compare.cpp
    compress/device/device_reductions.cpp
    erf/device_erf.cpp
    io/device_io.cpp
    random/device_random.cpp
    sparse/device_run_sort.cpp)
  blockwise_sources_per_type(blockwise
    compress/device/device_decoder.cpp
    compress/device/device_encoder.cpp
    wavelet/device_wavelet.cpp)
endif()
target_link_libraries(blockwise PUBLIC blockwise_host Kokkos::kokkos)
blockwise_device_options(blockwise)

foreach(target blockwise_host blockwise)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  blockwise_exact_arithmetic(${target})
  blockwise_warnings(${target})
endforeach()

add_subdirectory(c_api)
if(BLOCKWISE_ENABLE_FORTRAN)
  add_subdirectory(fortran)
endif()
if(BLOCKWISE_ENABLE_HDF5)
  add_subdirectory(hdf5)
endif()
if(BLOCKWISE_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
if(BLOCKWISE_BUILD_COMMAND)
  add_subdirectory(cli)
endif()
