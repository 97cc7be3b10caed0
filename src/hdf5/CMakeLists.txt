# The plugin holds its own copy of the host codec, also when the libraries are shared, and links to
# neither Kokkos nor HDF5.
add_library(blockwise_hdf5_host STATIC $<TARGET_OBJECTS:blockwise_host>)
add_dependencies(blockwise_hdf5_host blockwise_host)
set_target_properties(blockwise_hdf5_host PROPERTIES LINKER_LANGUAGE CXX)

add_library(blockwise_hdf5 SHARED
  calling_library.cpp chunk.cpp dataset.cpp plugin.cpp settings.cpp ../compress/host/plain_codec.cpp)
add_library(Blockwise::hdf5 ALIAS blockwise_hdf5)
target_include_directories(blockwise_hdf5
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/include)
target_include_directories(blockwise_hdf5 SYSTEM PRIVATE ${blockwise_hdf5_includes})
target_compile_features(blockwise_hdf5 PRIVATE cxx_std_20)
target_link_libraries(blockwise_hdf5 PRIVATE blockwise_hdf5_host hwy::hwy Threads::Threads ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(blockwise_hdf5 PRIVATE LINKER:--version-script=${exports})
blockwise_host_only(blockwise_hdf5)
blockwise_exact_arithmetic(blockwise_hdf5)
blockwise_warnings(blockwise_hdf5)

# HDF5 opens every library in a plugin folder, so the plugin has a folder of its own.
set_target_properties(blockwise_hdf5 PROPERTIES
  OUTPUT_NAME h5blockwise EXPORT_NAME hdf5 LINK_DEPENDS ${exports} INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/hdf5/plugin)
install(TARGETS blockwise_hdf5 EXPORT BlockwiseTargets
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hdf5/plugin)
