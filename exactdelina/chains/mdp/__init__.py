"""Chains in which one player picks the edge at some nodes: Markov decision processes."""
