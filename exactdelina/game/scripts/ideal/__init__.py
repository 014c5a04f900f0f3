"""A script's ideal run: one in which each outcome of its trials comes up exactly in proportion."""
