"""What the web page asks of the library: a command in, and its report out as JSON."""
