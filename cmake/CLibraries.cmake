# libarchive, libyaml and zlib. Sets PIRKIT_C_INCLUDE_DIRS, and PIRKIT_C_LIBRARIES to link or
# PIRKIT_C_OBJECTS to take into the library.

find_package(PkgConfig QUIET)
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

pirkit_fetch_sources(zlib madler/zlib v1.3.1 zlib1g-dev)
file(GLOB zlib_sources "${zlib_SOURCE_DIR}/*.c")
list(FILTER zlib_sources EXCLUDE REGEX "/gz[a-z]+\\.c$")
add_library(pirkit-zlib OBJECT ${zlib_sources})

pirkit_fetch_sources(libyaml yaml/libyaml 0.2.5 libyaml-dev)
file(GLOB yaml_sources "${libyaml_SOURCE_DIR}/src/*.c")
add_library(pirkit-yaml OBJECT ${yaml_sources})
target_include_directories(pirkit-yaml PRIVATE "${libyaml_SOURCE_DIR}/include")
target_compile_definitions(pirkit-yaml PRIVATE YAML_DECLARE_STATIC
  YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0.2.5")

pirkit_fetch_sources(libarchive libarchive/libarchive v3.8.7 libarchive-dev)
block()
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(BUILD_SHARED_LIBS OFF)
  foreach(feature ACL BZip2 CAT CNG CPIO EXPAT ICONV INSTALL LIBB2 LIBXML2 LZ4 LZMA OPENSSL PCREPOSIX
                  PCRE2POSIX TAR TEST UNZIP WERROR XATTR ZSTD ZLIB)
    set(ENABLE_${feature} OFF)
  endforeach()
  add_subdirectory("${libarchive_SOURCE_DIR}" libarchive EXCLUDE_FROM_ALL)
endblock()
# Its own search would not find a zlib that is yet to be built.
target_compile_definitions(archive_static PRIVATE HAVE_ZLIB_H HAVE_LIBZ)
target_include_directories(archive_static PRIVATE "${zlib_SOURCE_DIR}")

set(PIRKIT_C_INCLUDE_DIRS
  "${zlib_SOURCE_DIR}" "${libyaml_SOURCE_DIR}/include" "${libarchive_SOURCE_DIR}/libarchive")
set(PIRKIT_C_OBJECTS
  $<TARGET_OBJECTS:pirkit-zlib> $<TARGET_OBJECTS:pirkit-yaml> $<TARGET_OBJECTS:archive_static>)
