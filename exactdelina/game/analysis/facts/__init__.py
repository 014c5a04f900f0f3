"""What the flow analysis has proved, by position in the source."""
