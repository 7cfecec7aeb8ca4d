if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
  set(stable_abi OPTIONAL_COMPONENTS Development.SABIModule)
endif()
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module ${stable_abi})
if(NOT nanobind_ROOT)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN pirkit ${sources})
pirkit_internal_target(_core)
target_link_libraries(_core PRIVATE pirkit-commands)
# The static libraries in it must not meet the copies that another extension has.
target_link_options(_core PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")
if(WIN32)
  # In a cross build, nanobind would take the suffix from the Python of the machine that builds.
  set_target_properties(_core PROPERTIES SUFFIX .pyd)
endif()

# With links to the sources beside the extension, BUILD/python is an importable package.
set(package_dir "${CMAKE_CURRENT_BINARY_DIR}/pirkit")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package_dir}")
file(MAKE_DIRECTORY "${package_dir}")
file(GLOB modules CONFIGURE_DEPENDS pirkit/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK "${module}" "${package_dir}/${name}" SYMBOLIC COPY_ON_ERROR)
endforeach()

file(GLOB license "${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE")
file(COPY ${license} DESTINATION "${PROJECT_BINARY_DIR}/licenses/nanobind")

# The wheel, with the licences of the libraries in it. A shared simdjson goes into it too.
install(TARGETS _core DESTINATION pirkit COMPONENT wheel EXCLUDE_FROM_ALL)
install(DIRECTORY "${PROJECT_BINARY_DIR}/licenses" DESTINATION pirkit OPTIONAL COMPONENT wheel EXCLUDE_FROM_ALL)
if(simdjson_FOUND)
  get_target_property(simdjson_kind simdjson::simdjson TYPE)
  if(simdjson_kind STREQUAL "SHARED_LIBRARY")
    set_target_properties(_core PROPERTIES BUILD_RPATH "$ORIGIN" INSTALL_RPATH "$ORIGIN")
    # A RUNPATH would hide the search path of conda's Python. The system's older C++ runtime would then
    # load, and PyTorch could not be imported afterwards.
    target_link_options(_core PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--disable-new-dtags>")
    install(FILES "$<TARGET_FILE:simdjson::simdjson>" DESTINATION pirkit
      RENAME "$<TARGET_SONAME_FILE_NAME:simdjson::simdjson>" COMPONENT wheel EXCLUDE_FROM_ALL)
  endif()
endif()
