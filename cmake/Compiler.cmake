set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Only the statistics gain from -O3; see src/CMakeLists.txt.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  # With relative paths, every clone shares one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE_PROGRAM}")
endif()

# Fields left out of a braced list take their defaults, on purpose. Without contraction, arithmetic gives the same
# bits on every x86-64.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    -fno-math-errno -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports both falsely, inside std::string and std::optional (GCC bugs 105651 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(REGRESS_WERROR)
  add_compile_options(-Werror)
endif()
if(REGRESS_SANITIZE)
  add_compile_options(-fsanitize=${REGRESS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${REGRESS_SANITIZE})
  # Most of an instrumented build is the same templates, again for each file, so a target is compiled as one file.
  # The release build takes the files singly, and so still finds a missing #include.
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  # The tests start the program thousands of times, and each start relocates and scans the sanitizers' tables.
  add_compile_options(-fdata-sections -ffunction-sections
                      $<$<CXX_COMPILER_ID:Clang>:-fsanitize-address-globals-dead-stripping>)
  add_link_options(-no-pie LINKER:--gc-sections)
endif()
if(REGRESS_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Parsing the standard library is half of an unoptimised build. The release build does without this, since clang-tidy
# reads its commands and cannot use GCC's precompiled headers.
function(regress_precompile target)
  if(NOT REGRESS_SANITIZE OR REGRESS_FUZZ)
    return()
  elseif(target STREQUAL "regress_support")
    target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/standard_headers.h")
  else()
    target_precompile_headers(${target} REUSE_FROM regress_support)
  endif()
endfunction()
if(REGRESS_SANITIZE)
  # Without this, ccache would see a new header after every build.
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
