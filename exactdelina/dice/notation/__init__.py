"""Dice notation: its syntax tree, the parser and the canonical spelling."""
