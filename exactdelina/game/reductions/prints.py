"""Prints: a variable that is only printed is in no state, as nothing that is printed is shown.

Its names are marked as `printed` where any value would do, and as `shown` where any integer would.
"""

from exactdelina.game.frontend.syntax import Changes, expression
from exactdelina.game.frontend.usage import Usage


def marked(usage: Usage) -> Changes:
    """Mark the names, and give the changes that let a stand-in for a value be formatted."""
    for node in usage.printed:
        vars(node)["printed"] = True
    for node in usage.shown:
        vars(node)["shown"] = True
    return {node: expression("_ed_shown(X)", node, X=node) for node in usage.shown}
