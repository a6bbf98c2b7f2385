add_native_module()
# This changes no result, and lets the compiler choose between two floats without a branch.
target_compile_options(phrase_tables_alignment PRIVATE -fno-trapping-math)
