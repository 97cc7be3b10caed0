find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(PNG 1.6 REQUIRED)

# The parts without Kokkos, which a GPU compiler need not see.
add_library(blockwise_command_host OBJECT
  file_options.cpp input.cpp main.cpp output.cpp picture.cpp plot.cpp print.cpp region.cpp slabs.cpp)
target_link_libraries(blockwise_command_host PRIVATE blockwise_host CLI11::CLI11
                                                     nlohmann_json::nlohmann_json PNG::PNG)
blockwise_host_only(blockwise_command_host)

add_executable(blockwise_command
  compare.cpp compress.cpp decompress.cpp stream_boxes.cpp survey.cpp wavelet.cpp)
set_target_properties(blockwise_command PROPERTIES OUTPUT_NAME blockwise)
target_link_libraries(blockwise_command PRIVATE blockwise blockwise_command_host)

foreach(target blockwise_command_host blockwise_command)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  blockwise_warnings(${target})
endforeach()
