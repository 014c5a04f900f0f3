"""Numbers that can enclose themselves as tightly as asked. Nothing here knows of dice."""
