"""Running a script for real, up to its trials, and taking the game that those trials play."""
