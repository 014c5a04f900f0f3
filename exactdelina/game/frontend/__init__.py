"""From the source of a function to steps that run from one draw to the next."""
