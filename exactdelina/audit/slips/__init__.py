"""Known mistakes. One is named only if its model reproduces every number that was given."""
