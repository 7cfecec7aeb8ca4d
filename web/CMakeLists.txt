# The page runs the command itself, compiled to WebAssembly, on files that are in memory.
add_executable(pirkit-module ../cli/main.cpp)
pirkit_internal_target(pirkit-module)
target_link_libraries(pirkit-module PRIVATE pirkit-commands)
target_link_options(pirkit-module PRIVATE
  # A higher level would run wasm-opt, and conda-forge's is too old for its own Emscripten.
  -O1 -Wl,--strip-all,--compress-relocations -Wno-version-check
  -sMODULARIZE -sEXPORT_NAME=createPirkit -sSINGLE_FILE -sENVIRONMENT=worker,node
  -sINVOKE_RUN=0 -sEXPORTED_RUNTIME_METHODS=callMain,FS -sFORCE_FILESYSTEM -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sINITIAL_MEMORY=32MB)
# Parsing arguments takes no time, and its code is a large part of the download.
target_compile_options(pirkit-commands PRIVATE -Os)
set_target_properties(pirkit-module PROPERTIES
  OUTPUT_NAME module RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

set(site "${PROJECT_BINARY_DIR}/site")
file(GLOB parts CONFIGURE_DEPENDS *.html *.css *.js)
add_custom_command(OUTPUT "${site}/index.html"
  COMMAND "${CMAKE_COMMAND}" "-DMODULE=$<TARGET_FILE:pirkit-module>" "-DSITE=${site}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/Assemble.cmake"
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${PROJECT_BINARY_DIR}/licenses" "${site}/licenses"
  DEPENDS pirkit-module Assemble.cmake ${parts}
  VERBATIM)
add_custom_target(site DEPENDS "${site}/index.html")
