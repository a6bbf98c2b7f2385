add_native_module(kenlm)
