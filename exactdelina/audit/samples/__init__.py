"""Testing rolls that were really made against their exact chances."""
