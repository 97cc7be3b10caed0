# A user's project. It takes Blockwise from an install, or if USE says so, from its source.
cmake_minimum_required(VERSION 4.4)
project(BlockwiseUser LANGUAGES CXX)
set(checkout ${CMAKE_CURRENT_SOURCE_DIR}/../..)

if(USE STREQUAL "subdirectory")
  add_subdirectory(${checkout} blockwise EXCLUDE_FROM_ALL)
elseif(USE STREQUAL "git")
  include(FetchContent)
  FetchContent_Declare(Blockwise GIT_REPOSITORY file://${checkout} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(Blockwise)
else()
  find_package(Blockwise REQUIRED)

  # Each public header must compile alone. That for Catch2 needs it.
  get_target_property(folders Blockwise::blockwise_host INTERFACE_INCLUDE_DIRECTORIES)
  list(GET folders 0 folder)
  file(GLOB headers RELATIVE ${folder} ${folder}/blockwise/*.h*)
  if(TARGET Blockwise::mpi)
    file(GLOB mpi_headers RELATIVE ${folder} ${folder}/blockwise/mpi/*.hpp)
  endif()
  foreach(header IN LISTS headers mpi_headers)
    file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <${header}>\n")
    list(APPEND alone ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
  endforeach()
  find_package(Catch2 3 REQUIRED)
  add_library(headers_alone OBJECT ${alone})
  target_link_libraries(headers_alone PRIVATE Blockwise::blockwise Catch2::Catch2
                                              $<TARGET_NAME_IF_EXISTS:Blockwise::mpi>)
endif()

add_executable(quick_start ${checkout}/examples/quick_start.cpp)
target_link_libraries(quick_start PRIVATE Blockwise::blockwise)
