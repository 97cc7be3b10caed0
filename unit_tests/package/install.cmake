# Installs BUILD somewhere else, and moves it to PREFIX.
file(REMOVE_RECURSE ${PREFIX} ${PREFIX}_before)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${PREFIX}_before
                COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${PREFIX}_before ${PREFIX})
