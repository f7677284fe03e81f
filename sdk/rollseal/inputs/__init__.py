"""Untrusted input: pasted text, JSON, and the values in them."""
