"""Distributions with finitely many outcomes, as integer weights over one denominator."""
