cmake_minimum_required(VERSION 3.18...3.31)
project(lab_plugin LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "from moses_ext.plugin import include_dir; print(include_dir())"
  OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE moses_ext_include
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "Install moses-ext first, and build with pip's --no-build-isolation.")
endif()

add_library(repetition MODULE native/repetition.cc)
target_compile_features(repetition PRIVATE cxx_std_17)
target_include_directories(repetition PRIVATE "${moses_ext_include}")
install(TARGETS repetition LIBRARY DESTINATION lab_plugin)
