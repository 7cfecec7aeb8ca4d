file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pirkit-cli ${sources})
pirkit_internal_target(pirkit-cli)
target_include_directories(pirkit-cli SYSTEM PRIVATE "${CLI11_INCLUDE_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(pirkit-cli PRIVATE pirkit Threads::Threads)
set_target_properties(pirkit-cli PROPERTIES
  OUTPUT_NAME pirkit RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
