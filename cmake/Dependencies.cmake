# Each dependency is the system's package where there is one, and otherwise a pinned release.
include(FetchContent)

# Fetches a release's sources without configuring its project, and sets <name>_SOURCE_DIR.
function(pirkit_fetch_sources name repository tag debian_package)
  message(STATUS "${name} is not installed, so it is fetched. Without a network, install it first "
                 "(on Debian: apt-get install ${debian_package}).")
  FetchContent_Declare(${name}
    URL "https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz"
    SOURCE_SUBDIR no-project-here)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source_dir)
  set(${name}_SOURCE_DIR "${source_dir}" PARENT_SCOPE)
endfunction()

# Sets <name>_INCLUDE_DIR for a library that is used through its headers alone.
function(pirkit_header_library name header repository tag debian_package)
  find_path(${name}_SYSTEM_DIR ${header})
  if(${name}_SYSTEM_DIR)
    set(${name}_INCLUDE_DIR "${${name}_SYSTEM_DIR}" PARENT_SCOPE)
  else()
    pirkit_fetch_sources(${name} ${repository} ${tag} ${debian_package})
    set(${name}_INCLUDE_DIR "${${name}_SOURCE_DIR}/include" PARENT_SCOPE)
  endif()
endfunction()

pirkit_header_library(fmt fmt/core.h fmtlib/fmt 10.2.1 libfmt-dev)
pirkit_header_library(protozero protozero/pbf_reader.hpp mapbox/protozero v1.7.1 libprotozero-dev)
pirkit_header_library(CLI11 CLI/CLI.hpp CLIUtils/CLI11 v2.4.2 libcli11-dev)

find_package(simdjson 3 QUIET)
if(NOT simdjson_FOUND)
  pirkit_fetch_sources(simdjson simdjson/simdjson v3.10.1 libsimdjson-dev)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/CLibraries.cmake")
