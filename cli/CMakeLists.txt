find_package(Threads REQUIRED)

# All but main, which the Python package has too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(pirkit-commands STATIC ${sources})
pirkit_internal_target(pirkit-commands)
pirkit_optimize_lightly(pirkit-commands)
target_include_directories(pirkit-commands INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(pirkit-commands PUBLIC pirkit Threads::Threads)

add_executable(pirkit-cli main.cpp)
pirkit_internal_target(pirkit-cli)
target_link_libraries(pirkit-cli PRIVATE pirkit-commands)
pirkit_link_for_quick_start(pirkit-cli)
set_target_properties(pirkit-cli PROPERTIES
  OUTPUT_NAME pirkit RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
