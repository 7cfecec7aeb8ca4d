# One libFuzzer program, fuzz_<name>, for each file in targets/.
add_library(fuzz_support OBJECT
  chooser.cpp flags.cpp mutate_desc.cpp mutate_program.cpp sanitizer_options.cpp
  "${PROJECT_SOURCE_DIR}/cli/option_values.cpp")
pirkit_internal_target(fuzz_support)
target_include_directories(fuzz_support PRIVATE "${PROJECT_SOURCE_DIR}/cli")
target_link_libraries(fuzz_support PUBLIC pirkit)

file(GLOB sources CONFIGURE_DEPENDS targets/*.cpp)
add_custom_target(fuzzers)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} "${source}")
  pirkit_internal_target(fuzz_${name})
  target_include_directories(fuzz_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
