# libarchive, libyaml and zlib. Sets PIRKIT_C_INCLUDE_DIRS, and PIRKIT_C_LIBRARIES to link or
# PIRKIT_C_OBJECTS to take into the library.

if(NOT PIRKIT_PINNED_DEPENDENCIES)
  find_package(PkgConfig QUIET)
endif()
if(PKG_CONFIG_FOUND)
  pkg_check_modules(system QUIET libarchive>=3.3 yaml-0.1 zlib)
endif()

if(system_FOUND)
  set(PIRKIT_C_INCLUDE_DIRS ${system_INCLUDE_DIRS})
  # The shared libarchive loads an XML library and ICU, which takes longer than a small conversion.
  # The static one needs neither, but it needs the development files of all that it can use.
  foreach(name IN LISTS system_STATIC_LIBRARIES)
    if(name MATCHES "^(archive|yaml|lzma|zstd)$")
      set(preferred "lib${name}.a")
    endif()
    find_library(${name}_FOR_PIRKIT NAMES ${preferred} ${name} HINTS ${system_LIBRARY_DIRS})
    list(APPEND PIRKIT_C_LIBRARIES "${${name}_FOR_PIRKIT}")
    unset(preferred)
  endforeach()
  if(PIRKIT_C_LIBRARIES MATCHES "-NOTFOUND")
    set(PIRKIT_C_LIBRARIES ${system_LINK_LIBRARIES})
  endif()
  return()
endif()

enable_language(C)

pirkit_fetch_sources(zlib)
file(GLOB zlib_sources "${zlib_SOURCE_DIR}/*.c")
list(FILTER zlib_sources EXCLUDE REGEX "/gz[a-z]+\\.c$")
add_library(pirkit-zlib OBJECT ${zlib_sources})

pirkit_fetch_sources(libyaml)
file(GLOB yaml_sources "${libyaml_SOURCE_DIR}/src/*.c")
add_library(pirkit-yaml OBJECT ${yaml_sources})
target_include_directories(pirkit-yaml PRIVATE "${libyaml_SOURCE_DIR}/include")
target_compile_definitions(pirkit-yaml PRIVATE
  YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0.2.5")

# Only the readers of tar and zip. libarchive's own build takes minutes to probe for what the rest needs.
pirkit_fetch_sources(libarchive)
set(archive_sources acl check_magic cryptor entry entry_sparse entry_stat entry_xattr hmac ppmd8 random rb
  read read_add_passphrase read_open_memory read_support_format_tar read_support_format_zip string
  string_sprintf util virtual windows)
list(TRANSFORM archive_sources REPLACE "(.+)" "${libarchive_SOURCE_DIR}/libarchive/archive_\\1.c")
add_library(pirkit-archive OBJECT ${archive_sources})
target_include_directories(pirkit-archive PRIVATE "${CMAKE_CURRENT_LIST_DIR}" "${zlib_SOURCE_DIR}")
target_compile_definitions(pirkit-archive PRIVATE PLATFORM_CONFIG_H="libarchive_config.h")

add_compile_definitions(LIBARCHIVE_STATIC YAML_DECLARE_STATIC)
set(PIRKIT_C_INCLUDE_DIRS
  "${zlib_SOURCE_DIR}" "${libyaml_SOURCE_DIR}/include" "${libarchive_SOURCE_DIR}/libarchive")
set(PIRKIT_C_OBJECTS
  $<TARGET_OBJECTS:pirkit-zlib> $<TARGET_OBJECTS:pirkit-yaml> $<TARGET_OBJECTS:pirkit-archive>)
if(WIN32)
  set(PIRKIT_C_LIBRARIES advapi32 shell32)
endif()
