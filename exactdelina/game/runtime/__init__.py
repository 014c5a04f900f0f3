"""What a game runs against: intercepted draws, lazy values, heap snapshots and replay."""
