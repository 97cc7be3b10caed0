foreach(backend IN LISTS blockwise_backends)
  target_sources(blockwise_tests_${backend} PRIVATE calls.cpp)
  blockwise_add_test(c_api.${backend} ${backend} c_api)
endforeach()

add_executable(c_statuses statuses.c)
target_link_libraries(c_statuses PRIVATE blockwise)
# The header must serve old simulation codes too.
set_target_properties(c_statuses PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
blockwise_warnings(c_statuses)
add_test(NAME c_api.statuses COMMAND c_statuses)
set_tests_properties(c_api.statuses PROPERTIES LABELS c_api)
