"""The product P = (a; r)∞ = ∏ (1 − a·rᵏ): one method a file, and `choose` to pick among them.

Each method has `plan(product, bits)`, a float estimate that no proof depends on, and
`enclose(product, work, terms, progress)`, which holds the truth for any `work` and `terms`.
docs/methods.md argues every bound.
"""
