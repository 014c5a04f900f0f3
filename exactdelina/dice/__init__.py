"""Dice: text → syntax tree → an exact `Distribution`."""
