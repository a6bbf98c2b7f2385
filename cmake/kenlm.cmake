# KenLM's query code as the static library `kenlm`, from the source archive of its PyPI package.
# Without network, set the environment variable KENLM_ARCHIVE to a copy of that archive.
set(kenlm_version 0.3.0)
set(kenlm_sha256 c4628bb9fb63c8a6f9240035b8b037385cfc404cb72e933cf48878291edac1e8)
set(kenlm_root "${CMAKE_BINARY_DIR}/kenlm-${kenlm_version}")

if(NOT EXISTS "${kenlm_root}/extracted")
  set(archive "$ENV{KENLM_ARCHIVE}")
  if(NOT archive)
    set(archive "${kenlm_root}.tar.gz")
    file(WRITE "${CMAKE_BINARY_DIR}/kenlm.txt"
         "kenlm==${kenlm_version} --hash=sha256:${kenlm_sha256}\n")
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --no-deps --no-binary kenlm
              --require-hashes -r "${CMAKE_BINARY_DIR}/kenlm.txt" --dest "${CMAKE_BINARY_DIR}"
      RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "pip could not download kenlm ${kenlm_version}. "
                          "Set KENLM_ARCHIVE to a copy of kenlm-${kenlm_version}.tar.gz.")
    endif()
  endif()
  file(SHA256 "${archive}" found)
  if(NOT found STREQUAL kenlm_sha256)
    message(FATAL_ERROR "${archive} is not the source archive of kenlm ${kenlm_version}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${CMAKE_BINARY_DIR}")
  file(TOUCH "${kenlm_root}/extracted")
endif()

file(GLOB kenlm_sources
     "${kenlm_root}/lm/*.cc" "${kenlm_root}/util/*.cc" "${kenlm_root}/util/double-conversion/*.cc")
list(FILTER kenlm_sources EXCLUDE REGEX "(main|test)\\.cc$")
add_library(kenlm STATIC EXCLUDE_FROM_ALL ${kenlm_sources})
target_include_directories(kenlm SYSTEM PUBLIC "${kenlm_root}")
# No compression libraries: our own reader unpacks ARPA files before KenLM sees them.
target_compile_definitions(kenlm PUBLIC KENLM_MAX_ORDER=6)
target_compile_options(kenlm PRIVATE -w)
set_target_properties(kenlm PROPERTIES CXX_VISIBILITY_PRESET hidden)

# A wheel declares the KenLM that is compiled into it.
if(SKBUILD_METADATA_DIR AND SKBUILD_STATE STREQUAL "wheel")
  install(FILES "${kenlm_root}/LICENSE" "${kenlm_root}/COPYING"
          DESTINATION "${SKBUILD_METADATA_DIR}/licenses/kenlm")
  install(FILES "${kenlm_root}/util/double-conversion/LICENSE"
          DESTINATION "${SKBUILD_METADATA_DIR}/licenses/kenlm/double-conversion")
  install(FILES "${CMAKE_CURRENT_LIST_DIR}/compiled-in.cdx.json"
          DESTINATION "${SKBUILD_METADATA_DIR}/sboms")
endif()
