find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NB_DOMAIN pirkit ${sources})
pirkit_internal_target(_core)
target_link_libraries(_core PRIVATE pirkit-commands)

# With links to the sources beside the extension, BUILD/python is an importable package.
set(package_dir "${CMAKE_CURRENT_BINARY_DIR}/pirkit")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package_dir}")
file(MAKE_DIRECTORY "${package_dir}")
file(GLOB modules CONFIGURE_DEPENDS pirkit/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK "${module}" "${package_dir}/${name}" SYMBOLIC)
endforeach()

# The wheel. A shared simdjson goes into it, so that it needs only the C and C++ runtimes.
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS _core DESTINATION pirkit COMPONENT wheel EXCLUDE_FROM_ALL)
if(simdjson_FOUND)
  get_target_property(simdjson_kind simdjson::simdjson TYPE)
  if(simdjson_kind STREQUAL "SHARED_LIBRARY")
    install(FILES "$<TARGET_FILE:simdjson::simdjson>" DESTINATION pirkit
      RENAME "$<TARGET_SONAME_FILE_NAME:simdjson::simdjson>" COMPONENT wheel EXCLUDE_FROM_ALL)
  endif()
endif()
