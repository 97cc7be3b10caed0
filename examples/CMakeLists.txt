foreach(example neighbour_lists quantile_table quick_start round_trip)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Blockwise::blockwise)
  blockwise_warnings(${example})
endforeach()

if(BLOCKWISE_BUILD_TESTS)
  add_test(NAME example.quick_start COMMAND quick_start)
  add_test(NAME example.round_trip COMMAND round_trip --size 64)
  set_tests_properties(example.quick_start example.round_trip PROPERTIES LABELS examples)
  add_test(NAME example.neighbour_lists COMMAND neighbour_lists)
  set_tests_properties(example.neighbour_lists PROPERTIES LABELS "examples;sort")
  if(BLOCKWISE_PYTHON)
    add_test(NAME example.quantile_table
             COMMAND ${BLOCKWISE_PYTHON} -B ${PROJECT_SOURCE_DIR}/unit_tests/erf/test_quantile_table.py)
    set_tests_properties(example.quantile_table PROPERTIES LABELS "examples;erf"
                         ENVIRONMENT QUANTILE_TABLE=$<TARGET_FILE:quantile_table>)
  endif()
endif()

include(languages.cmake)
