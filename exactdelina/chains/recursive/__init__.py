"""Chains that call each other, as recursion does. Their chances solve polynomial equations."""
