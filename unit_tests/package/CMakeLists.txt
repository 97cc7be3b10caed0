# A user's project, built against an installed Blockwise.
cmake_minimum_required(VERSION 3.25)
project(BlockwiseUser LANGUAGES CXX)
find_package(Blockwise REQUIRED)
add_executable(quick_start ../../examples/quick_start.cpp)
target_link_libraries(quick_start PRIVATE Blockwise::blockwise)
