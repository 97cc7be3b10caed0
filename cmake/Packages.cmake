# The targets `package` and `package_source`.
set(CPACK_PACKAGE_NAME blockwise)
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME blockwise-${PROJECT_VERSION})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)

# The patterns meet whole paths, so they must not match the folders above the source.
set(special "([][+.*()^$?|\\\\])")
string(REGEX REPLACE "${special}" "\\\\\\1" source "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES
    "^${source}/(build|CMakeUserPresets\\.json|\\.(git|deps|[a-z]+_cache))(/|$)" "/__pycache__/")
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  string(REGEX REPLACE "${special}" "\\\\\\1" binary "${PROJECT_BINARY_DIR}")
  list(APPEND CPACK_SOURCE_IGNORE_FILES "^${binary}(/|$)")
endif()
include(CPack)
