"""Exact odds: what callers see of them, and the arithmetic behind them."""
