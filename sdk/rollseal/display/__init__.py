"""Rolls and formulas laid out for people. All of it is derived on demand, and none is signed."""
