"""Checking someone's numbers: a candidate's answers → verdicts → a report."""
