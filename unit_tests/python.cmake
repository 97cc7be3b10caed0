# Sets `result` to a python3 that can import the `modules`, such as "numpy, PIL". Otherwise it warns
# of what goes `untested`.
function(blockwise_find_python result modules untested)
  find_program(${result} python3 VALIDATOR blockwise_imports_modules)
  if(NOT ${result})
    message(WARNING "No python3 can import ${modules}, so ${untested} will not be tested.")
  endif()
endfunction()

function(blockwise_imports_modules valid python)
  execute_process(COMMAND ${python} -c "import ${modules}" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${valid} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The script finds the program, which is built from `source`, in the variable with its name in capitals.
function(blockwise_add_python_test name label python script source)
  get_filename_component(program ${source} NAME_WE)
  string(TOUPPER ${program} variable)
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE blockwise)
  blockwise_warnings(${program})
  add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS ${label}
                       ENVIRONMENT "${variable}=$<TARGET_FILE:${program}>;OMP_PROC_BIND=false")
endfunction()
