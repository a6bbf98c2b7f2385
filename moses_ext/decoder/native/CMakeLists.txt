add_native_module(kenlm ${CMAKE_DL_LIBS})
