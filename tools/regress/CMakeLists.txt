file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(regress ${sources})
target_link_libraries(regress PRIVATE regress_app CLI11::CLI11)
set_source_files_properties(cli.cpp PROPERTIES COMPILE_DEFINITIONS REGRESS_VERSION="${PROJECT_VERSION}")
regress_precompile(regress)
set_target_properties(regress PROPERTIES UNITY_BUILD OFF) # each command has its own `Options` and `run`
regress_check_includes(regress "${CMAKE_CURRENT_SOURCE_DIR}" support model app report)
