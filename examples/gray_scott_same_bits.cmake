# Fails unless SHARED prints on 1 to 4 ranks what SINGLE does, whose line ends in a checksum.
set(steps 300)
execute_process(COMMAND ${SINGLE} gray_scott.vtu ${steps}
                OUTPUT_VARIABLE expected COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9]+ cells;[^\n]*checksum [0-9a-f]+" expected "${expected}")
foreach(ranks 1 2 3 4)
  execute_process(COMMAND ${LAUNCHER} ${ranks} ${SHARED} gray_scott ${steps}
                  OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  if(NOT expected OR NOT printed MATCHES "${expected}")
    message(FATAL_ERROR "One process printed\n${expected}\nbut ${ranks} ranks printed\n${printed}")
  endif()
endforeach()
