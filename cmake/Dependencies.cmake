# Each dependency is the system's package where there is one, and otherwise a pinned release.
include(FetchContent)

option(PIRKIT_PINNED_DEPENDENCIES "Build every dependency from its pinned release" ${CMAKE_CROSSCOMPILING})

# The releases are the upstream archives of Debian 13, which keeps them for good.
set(CLI11_RELEASE c/cli11/cli11_2.4.1+ds.orig.tar.xz
  0b8fbf2398875f15f30a675c7f412123a2aaa38df2863e991de72004fd5f1292)
set(fast_float_RELEASE f/fast-float/fast-float_8.0.0.orig.tar.gz
  f312f2dc34c61e665f4b132c0307d6f70ad9420185fa831911bc24408acf625d)
set(fmt_RELEASE f/fmtlib/fmtlib_10.1.1+ds1.orig.tar.gz
  7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17)
set(libarchive_RELEASE liba/libarchive/libarchive_3.7.4.orig.tar.xz
  f887755c434a736a609cbd28d87ddbfbe9d6a3bb5b703c22c02f6af80a802735)
set(libyaml_RELEASE liby/libyaml/libyaml_0.2.5.orig.tar.gz
  fa240dbf262be053f3898006d502d514936c818e422afdcf33921c63bed9bf2e)
set(protozero_RELEASE p/protozero/protozero_1.8.1.orig.tar.gz
  6c7a896f1dc08435e8cd4f3780ff688cd0bfce6890599b755f6f3cb36398dc25)
set(simdjson_RELEASE s/simdjson/simdjson_3.12.3.orig.tar.gz
  d0af071f2f4187d8b26b556e83ef832b634bd5feb4e2f537b9dabbd334d4e334)
set(zlib_RELEASE z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
  60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)

# Fetches a release's sources without configuring its project, and sets <name>_SOURCE_DIR. Its
# licence goes to BUILD/licenses, for those who pass the binaries on.
function(pirkit_fetch_sources name)
  list(GET ${name}_RELEASE 0 file)
  list(GET ${name}_RELEASE 1 hash)
  message(STATUS "Fetching ${name}. Without a network, install its development package first.")
  FetchContent_Declare(${name}
    URL "http://deb.debian.org/debian/pool/main/${file}"
        "http://archive.debian.org/debian/pool/main/${file}"
    URL_HASH SHA256=${hash}
    SOURCE_SUBDIR no-project-here)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name} SOURCE_DIR source_dir)
  set(${name}_SOURCE_DIR "${source_dir}" PARENT_SCOPE)
  file(GLOB licenses "${source_dir}/LICENSE*" "${source_dir}/License" "${source_dir}/COPYING")
  file(COPY ${licenses} DESTINATION "${PROJECT_BINARY_DIR}/licenses/${name}")
endfunction()

# Adds a library that is used through its headers alone to PIRKIT_INCLUDE_DIRS.
macro(pirkit_header_library name header)
  if(NOT PIRKIT_PINNED_DEPENDENCIES)
    find_path(${name}_SYSTEM_DIR ${header})
  endif()
  if(${name}_SYSTEM_DIR)
    list(APPEND PIRKIT_INCLUDE_DIRS "${${name}_SYSTEM_DIR}")
  else()
    pirkit_fetch_sources(${name})
    list(APPEND PIRKIT_INCLUDE_DIRS "${${name}_SOURCE_DIR}/include")
  endif()
endmacro()

pirkit_header_library(CLI11 CLI/CLI.hpp)
pirkit_header_library(fast_float fast_float/fast_float.h)
pirkit_header_library(fmt fmt/core.h)
pirkit_header_library(protozero protozero/pbf_reader.hpp)
if(fmt_SOURCE_DIR AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Clang 20 and later reject this release's checks of its own format strings.
  add_compile_definitions(FMT_CONSTEVAL=)
endif()

if(NOT PIRKIT_PINNED_DEPENDENCIES)
  find_package(simdjson 3 QUIET)
endif()
if(NOT simdjson_FOUND)
  pirkit_fetch_sources(simdjson)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/CLibraries.cmake")
