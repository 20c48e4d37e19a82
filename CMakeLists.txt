cmake_minimum_required(VERSION 3.25)
project(regress VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Tells a team when its benchmarks really changed, and which commit did it")

option(REGRESS_TESTS "Build the tests and benchmarks" ON)
option(REGRESS_WERROR "Treat warnings as errors" OFF)
option(REGRESS_FUZZ "Build the libFuzzer target (needs Clang)" OFF)
set(REGRESS_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
add_subdirectory(tools/regress)
include(cmake/Install.cmake)

if(REGRESS_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
