"""What a game does far out, proved from its code: recursion, a counter, or a growing pool."""
