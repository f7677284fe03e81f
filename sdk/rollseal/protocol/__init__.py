"""The messages that clients and servers exchange, as JSON text frames."""
