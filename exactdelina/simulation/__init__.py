"""Rolling the actual dice, as a check that shares no arithmetic with the exact engines."""
