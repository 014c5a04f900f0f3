"""Markov chains, decision processes and recursive chains. Nothing here knows of Python or dice."""
