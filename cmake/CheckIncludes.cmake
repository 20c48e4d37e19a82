# Fails if a file under FOLDER includes a folder of the project that the pattern ALLOWED does not name.
file(GLOB_RECURSE files "${FOLDER}/*.h" "${FOLDER}/*.cpp")
foreach(file IN LISTS files)
  file(STRINGS "${file}" includes REGEX "^#include \".*/")
  list(FILTER includes EXCLUDE REGEX "\"(${ALLOWED})/")
  foreach(include IN LISTS includes)
    message(SEND_ERROR "${file}: ${include}: this folder may use only ${ALLOWED}")
  endforeach()
endforeach()
