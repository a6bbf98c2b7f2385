"""One file a command, found by `moses_ext.cli.main`.

A file's docstring is its help, with a one-line summary first. It defines `NAME` (such as
"lm train"), `EXAMPLE` (a command line), `configure(parser)` and `run(args)`. All of them are
imported at every start, so each imports what does the work inside `run`. A command that
sets `TAKES_OTHER_FLAGS` finds the arguments that its parser does not know in `args.other_flags`.
"""
