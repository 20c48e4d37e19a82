# One library for each folder. A layer may include only the layers before it: each sees a folder of links to just
# those, so that an include against the flow of data does not compile.
set(layers_so_far "")
function(regress_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  set(view "${CMAKE_CURRENT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${name}" "${view}/${name}" SYMBOLIC)
  add_library(regress_${name} STATIC ${sources})
  target_include_directories(regress_${name} PUBLIC "${view}")
  target_link_libraries(regress_${name} PUBLIC ${layers_so_far} PRIVATE ${ARGN})
  regress_precompile(regress_${name})
  set(layers_so_far regress_${name} PARENT_SCOPE)
endfunction()

regress_layer(support date::date TBB::tbb PkgConfig::utf8proc)
set_source_files_properties(support/dates.cpp PROPERTIES COMPILE_DEFINITIONS ONLY_C_LOCALE=1)
if(REGRESS_SANITIZE STREQUAL "thread")
  # TBB's library is not instrumented, so its templates must not be either. Unless they are inlined, the linker may
  # take another file's instrumented copy.
  set_source_files_properties(support/parallel.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=thread;-DREGRESS_THREAD_SANITIZER"
                              SKIP_PRECOMPILE_HEADERS ON)
endif()
target_link_libraries(regress_support PUBLIC fmt::fmt Threads::Threads)
regress_layer(model)
regress_layer(stats Eigen3::Eigen Boost::headers)
target_compile_options(regress_stats PRIVATE $<$<CONFIG:Release>:-O3>)
regress_layer(signals)
regress_layer(ingest simdjson::simdjson nlohmann_json::nlohmann_json ZLIB::ZLIB LibArchive::LibArchive pugixml::pugixml ICU::uc ICU::i18n)
target_compile_definitions(regress_ingest PRIVATE ZLIB_CONST)
target_include_directories(regress_ingest SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
regress_layer(config yaml-cpp)
regress_layer(git PkgConfig::libgit2)
regress_layer(store SQLite::SQLite3 ZLIB::ZLIB nlohmann_json::nlohmann_json)
regress_layer(runner)
regress_layer(analysis)
regress_layer(bisect nlohmann_json::nlohmann_json)
regress_layer(report nlohmann_json::nlohmann_json Boost::headers)
regress_layer(github CURL::libcurl nlohmann_json::nlohmann_json)
regress_layer(app)

# A saved detector state is only good for the code that made it, so it is stamped with a digest of that code.
file(GLOB_RECURSE method_sources CONFIGURE_DEPENDS stats/detect/* stats/noise/* stats/robust.* analysis/monitor.* analysis/machine.*
     analysis/scale.* model/key.* support/packing.h)
add_custom_command(OUTPUT method.h DEPENDS ${method_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${method_sources}" "-DTARGET=${CMAKE_SYSTEM_PROCESSOR}" -P "${PROJECT_SOURCE_DIR}/cmake/Method.cmake")
target_sources(regress_app PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/method.h")
target_include_directories(regress_app SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

regress_embed("${CMAKE_CURRENT_BINARY_DIR}/workflow.h" "workflow_template=${PROJECT_SOURCE_DIR}/examples/github/benchmarks.yml")

set(page "${CMAKE_CURRENT_SOURCE_DIR}/report/page")
set(page_scripts elements address runs charts plots flame results overview signal benchmark grid heat main)
list(TRANSFORM page_scripts REPLACE ".+" "${page}/\\0.js")
list(JOIN page_scripts "," page_scripts)
regress_embed("${CMAKE_CURRENT_BINARY_DIR}/generated/page_assets.h"
  "page_style=${page}/page.css"
  "page_script=${DYGRAPHS_SCRIPT},${page_scripts}")
target_include_directories(regress_report SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
