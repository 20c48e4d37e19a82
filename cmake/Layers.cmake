# Makes the build of `target` fail if a file under `folder` includes a folder of src/ that is not among the arguments.
function(regress_check_includes target folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.h" "${folder}/*.cpp")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}.includes")
  list(JOIN ARGN "|" allowed)
  add_custom_command(OUTPUT "${stamp}" DEPENDS ${files} VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DALLOWED=${allowed}" -P "${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}")
  target_sources(${target} PRIVATE "${stamp}")
endfunction()
