"""One file a command, each with `configure(parser)`, `run(args)` and `EXAMPLES`."""
