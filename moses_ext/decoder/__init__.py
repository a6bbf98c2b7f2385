"""moses.ini files, and the decoders that run them: our own and the lab's Moses."""
