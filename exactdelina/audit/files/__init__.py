"""The one reader for tables and logs: a file → its text → a header and rows of cells."""
