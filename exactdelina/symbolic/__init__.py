"""Closed forms as sympy expressions. Nothing else imports sympy.

The symbols are plain, with no assumptions, so `Symbol("N")` or `"N"` substitutes for them.
"""
