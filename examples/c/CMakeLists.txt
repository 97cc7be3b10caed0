# Also a project of its own, which finds an installed Blockwise.
cmake_minimum_required(VERSION 4.4)
project(BlockwiseFromC LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Blockwise REQUIRED)
endif()

add_executable(from_c from_c.c)
target_compile_features(from_c PRIVATE c_std_23)
target_link_libraries(from_c PRIVATE Blockwise::blockwise m)
