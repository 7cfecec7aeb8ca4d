cmake_minimum_required(VERSION 3.25)
project(pirkit VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Open, inspect, edit and convert PaddlePaddle models without Paddle")

option(PIRKIT_TESTS "Build the tests" OFF)
option(PIRKIT_PYTHON "Build the Python extension" OFF)
option(PIRKIT_BENCH "Build the benchmarks" OFF)
option(PIRKIT_FUZZ "Build the fuzzers, with Clang" OFF)
option(PIRKIT_WERROR "Treat warnings as errors" OFF)
option(PIRKIT_UNITY "Compile each layer as one file, which is several times faster" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

# GCC takes up to 2 GB for a layer, so a small machine compiles fewer at once.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR compilers "${megabytes} / 2500 + 1")
set_property(GLOBAL APPEND PROPERTY JOB_POOLS pirkit_layers=${compilers})

# Warnings, private include paths and unity groups, for the library and for everything that tests its insides.
function(pirkit_internal_target target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${target} SYSTEM PRIVATE ${PIRKIT_INCLUDE_DIRS})
  if(MSVC)
    target_compile_options(${target} PRIVATE /utf-8 /bigobj /permissive- /Zc:__cplusplus)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
      # A fused multiply-add rounds otherwise, and folded weights would differ on ARM.
      -ffp-contract=off
      # GCC gives these for std::variant, and for anonymous namespaces in a unity build.
      "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-subobject-linkage>"
      # GCC collects no garbage until it holds this many kB, which saves it a twentieth of its time.
      "$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>"
      # Clang gives this inside the std::stable_sort of libstdc++ 12.
      "$<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>"
      $<$<BOOL:${PIRKIT_WERROR}>:-Werror>)
  endif()

  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PIRKIT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(REPLACE "${PROJECT_SOURCE_DIR}/" "" folder "${folder}")
    # The folders of one layer use the same templates, which are then compiled once.
    string(REGEX REPLACE "^(src/[^/]+)/.*" "\\1" layer "${folder}")
    string(MAKE_C_IDENTIFIER "${layer}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# For code whose own speed does not matter, since it spends its time in calls to other code.
function(pirkit_optimize_lightly target)
  target_compile_options(${target} PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-O1>)
endfunction()

# The library.

file(GLOB_RECURSE record_files CONFIGURE_DEPENDS ops/*.ops src/targets/*.ops)
add_custom_command(OUTPUT embedded_records.cpp
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=embedded_records.cpp "-DROOT=${PROJECT_SOURCE_DIR}"
          "-DFILES=${record_files}" -P "${PROJECT_SOURCE_DIR}/cmake/EmbedRecords.cmake"
  DEPENDS ${record_files} cmake/EmbedRecords.cmake cmake/StringLiteral.cmake
  COMMENT "Embedding the op records"
  VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
if(WIN32)
  list(FILTER library_sources EXCLUDE REGEX "_posix\\.cpp$")
else()
  list(FILTER library_sources EXCLUDE REGEX "_windows\\.cpp$")
endif()
file(GLOB_RECURSE cold_sources src/decompose/*.cpp src/diff/*.cpp src/model/*.cpp)
list(REMOVE_ITEM library_sources ${cold_sources})
add_library(pirkit-cold OBJECT ${cold_sources})
pirkit_internal_target(pirkit-cold)
pirkit_optimize_lightly(pirkit-cold)
target_compile_features(pirkit-cold PRIVATE cxx_std_20)
target_include_directories(pirkit-cold PRIVATE include)
set_source_files_properties(${cold_sources} PROPERTIES UNITY_GROUP cold)

add_library(pirkit STATIC ${library_sources} embedded_records.cpp $<TARGET_OBJECTS:pirkit-cold>)
add_library(pirkit::pirkit ALIAS pirkit)
include(cmake/EmbedText.cmake)
pirkit_embed_text(view::page_template model/view/page.h model/view/page.html)
pirkit_embed_text(torch::helpers_source targets/torch/files.h targets/torch/helpers.py)
pirkit_internal_target(pirkit)
set_target_properties(pirkit pirkit-cold PROPERTIES JOB_POOL_COMPILE pirkit_layers)
target_compile_features(pirkit PUBLIC cxx_std_20)
target_include_directories(pirkit PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_source_files_properties(src/support/version.cpp PROPERTIES
  COMPILE_DEFINITIONS "PIRKIT_VERSION=\"${PROJECT_VERSION}\"")

# One must define FMT_HEADER_ONLY before anything includes fmt, and the other is generated.
set_source_files_properties(src/support/format.cpp embedded_records.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
# Only for GCC, where it was measured. Tools that wrap Clang do not all read precompiled headers.
if(PIRKIT_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_precompile_headers(pirkit PRIVATE <algorithm> <chrono> <cmath> <filesystem> <map>
    <numeric> <ranges> <set> <unordered_set> <pirkit/ir/builder.h> <pirkit/ir/walk.h>
    <support/format.h>)
endif()

function(pirkit_use_simdjson target)
  if(simdjson_FOUND)
    target_link_libraries(${target} PRIVATE simdjson::simdjson)
  else()
    target_sources(${target} PRIVATE "${simdjson_SOURCE_DIR}/singleheader/simdjson.cpp")
    target_include_directories(${target} SYSTEM PRIVATE "${simdjson_SOURCE_DIR}/singleheader")
  endif()
endfunction()
pirkit_use_simdjson(pirkit)

target_sources(pirkit PRIVATE ${PIRKIT_C_OBJECTS})
target_include_directories(pirkit SYSTEM PRIVATE ${PIRKIT_C_INCLUDE_DIRS})
target_link_libraries(pirkit PRIVATE ${PIRKIT_C_LIBRARIES})
target_link_options(pirkit INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:--as-needed>")

# Loading shared libraries takes a third of a small conversion. The system's simdjson is one, so only a
# build from the pinned releases can do without them.
function(pirkit_link_for_quick_start target)
  if(MINGW)
    target_link_options(${target} PRIVATE -static)
  elseif(LINUX AND PIRKIT_PINNED_DEPENDENCIES)
    # With plain -static, the first exception sorts the unwind table, which takes 3 ms.
    target_link_options(${target} PRIVATE -static-pie)
  endif()
endfunction()

add_subdirectory(cli)

if(EMSCRIPTEN)
  add_subdirectory(web)
endif()

if(PIRKIT_PYTHON)
  add_subdirectory(python)
endif()

if(PIRKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PIRKIT_BENCH)
  add_subdirectory(bench)
endif()

if(PIRKIT_FUZZ)
  add_subdirectory(fuzz)
endif()

include(cmake/Install.cmake)
