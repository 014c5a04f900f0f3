"""Getting answers out of a function or a program."""
