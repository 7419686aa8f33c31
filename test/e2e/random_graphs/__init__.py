"""Seeded random TOSA graphs, and a harness that compares two ways of running them."""
