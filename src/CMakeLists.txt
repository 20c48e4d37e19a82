# One library for each folder. Beyond `support` and `model`, it may include only the folders that it USES.
function(regress_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_library(regress_${name} STATIC ${sources})
  target_include_directories(regress_${name} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  set(uses ${base_layers} ${layer_USES})
  regress_check_includes(regress_${name} "${CMAKE_CURRENT_SOURCE_DIR}/${name}" ${name} ${uses})
  list(TRANSFORM uses PREPEND regress_)
  target_link_libraries(regress_${name} PUBLIC ${uses} PRIVATE ${layer_LIBRARIES})
  regress_precompile(regress_${name})
endfunction()

regress_layer(support LIBRARIES date::date TBB::tbb PkgConfig::utf8proc simdjson::simdjson ICU::uc)
target_include_directories(regress_support SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
# Some builds of the library define this as 0.
set_source_files_properties(support/dates.cpp PROPERTIES COMPILE_OPTIONS "-UONLY_C_LOCALE;-DONLY_C_LOCALE=1")
if(REGRESS_SANITIZE STREQUAL "thread")
  # TBB's library is not instrumented, so its templates must not be either. Unless they are inlined, the linker may
  # take another file's instrumented copy.
  set_source_files_properties(support/parallel.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=thread;-DREGRESS_THREAD_SANITIZER"
                              SKIP_PRECOMPILE_HEADERS ON)
elseif(REGRESS_SANITIZE)
  # RapidJSON 1.1 adds to a null pointer to learn that an empty stack must grow, and never follows it.
  set_source_files_properties(support/lenient_json.cpp ingest/profiles/trace_events.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
target_link_libraries(regress_support PUBLIC fmt::fmt Threads::Threads)
regress_layer(model USES support)
set(base_layers support model)
regress_layer(stats LIBRARIES Eigen3::Eigen Boost::headers)
target_compile_options(regress_stats PRIVATE $<$<CONFIG:Release>:-O3>)
target_link_libraries(regress_stats PUBLIC cereal::cereal)
regress_layer(signals)
regress_layer(ingest USES stats LIBRARIES nlohmann_json::nlohmann_json ZLIB::ZLIB LibArchive::LibArchive pugixml::pugixml
              yaml-cpp tomlplusplus::tomlplusplus)
target_compile_definitions(regress_ingest PRIVATE ZLIB_CONST)
# The readers share their private names, such as `recognises` and `read`.
file(GLOB formats ingest/formats/*.cpp)
set_source_files_properties(${formats} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(regress_ingest SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}" "${RAPIDJSON_INCLUDE_DIR}")
regress_layer(config LIBRARIES yaml-cpp)
regress_layer(git LIBRARIES PkgConfig::libgit2)
regress_layer(store LIBRARIES SQLiteCpp PkgConfig::sqlite3 PkgConfig::xxhash nlohmann_json::nlohmann_json)
regress_layer(runner USES config)
regress_layer(analysis USES stats signals config)
regress_layer(bisect USES stats analysis config)
regress_layer(workspace USES bisect runner git ingest config LIBRARIES nlohmann_json::nlohmann_json)
regress_layer(report USES analysis config LIBRARIES nlohmann_json::nlohmann_json Boost::headers)
regress_layer(github USES config LIBRARIES CURL::libcurl nlohmann_json::nlohmann_json)
regress_layer(app USES stats signals ingest config git store runner analysis bisect workspace report github)

# A saved detector state is only good for the code that made it, so it is stamped with a digest of that code.
file(GLOB_RECURSE method_sources CONFIGURE_DEPENDS stats/detect/* stats/levels/* stats/noise/* stats/robust.* support/quantile.* analysis/nightly/monitor* analysis/history/machine.*
     analysis/history/means.* analysis/history/scale.* model/means.* model/key.* model/guess.*)
add_custom_command(OUTPUT method.h DEPENDS ${method_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DSOURCES=${method_sources}" "-DTARGET=${CMAKE_SYSTEM_PROCESSOR}" -P "${PROJECT_SOURCE_DIR}/cmake/Method.cmake")
target_sources(regress_app PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/method.h")
target_include_directories(regress_app SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

regress_embed("${CMAKE_CURRENT_BINARY_DIR}/workflow.h"
  "nightly_template=${PROJECT_SOURCE_DIR}/examples/github/benchmarks.yml"
  "gate_template=${PROJECT_SOURCE_DIR}/examples/github/benchmarks-pull-request.yml"
  "comment_template=${PROJECT_SOURCE_DIR}/examples/github/benchmarks-comment.yml")

set(page "${CMAKE_CURRENT_SOURCE_DIR}/report/page")
set(page_scripts elements address runs series charts plots flame results signals overview search signal benchmark overlay grid fleet heat main)
list(TRANSFORM page_scripts REPLACE ".+" "${page}/\\0.js")
list(JOIN page_scripts "," page_scripts)
regress_embed("${CMAKE_CURRENT_BINARY_DIR}/generated/page_assets.h"
  "page_style=${page}/page.css"
  "page_script=${DYGRAPHS_SCRIPT},${page_scripts}")
target_include_directories(regress_report SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
