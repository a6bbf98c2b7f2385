cmake_minimum_required(VERSION 3.18...3.31)
project(moses_ext LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(MOSES_EXT_WERROR "Treat the compiler's warnings about our own C++ as errors" OFF)
option(MOSES_EXT_SANITIZE "Build our own C++ with ASan and UBSan; see tools/sanitize.sh" OFF)

find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE nanobind_ROOT)
find_package(nanobind CONFIG REQUIRED)
include(cmake/kenlm.cmake)

# Builds the calling native/ folder into the module `_native` of the package beside it.
# moses_ext/lm/native gives the target and install component `moses_ext_lm`.
# The arguments are libraries to link.
function(add_native_module)
  get_filename_component(owner "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
  file(RELATIVE_PATH package "${PROJECT_SOURCE_DIR}" "${owner}")
  string(REPLACE "/" "_" target "${package}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  nanobind_add_module(${target} NOMINSIZE NOSTRIP NB_DOMAIN moses_ext ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _native)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  # Fused multiply-adds would make results differ between processors.
  target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off)
  if(MOSES_EXT_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(MOSES_EXT_SANITIZE)
    # KenLM packs its entries, so they are not aligned.
    set(checks -fsanitize=address,undefined -fno-sanitize=alignment,vptr -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${checks})
    target_link_options(${target} PRIVATE ${checks})
  endif()
  target_link_libraries(${target} PRIVATE Threads::Threads ${ARGN})
  install(TARGETS ${target} LIBRARY DESTINATION "${package}" COMPONENT ${target})
endfunction()

foreach(package moses_base phrase_tables tuning moses_ext)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS "${package}/CMakeLists.txt")
  foreach(list ${lists})
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endforeach()
