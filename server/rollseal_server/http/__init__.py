"""The plain HTTP side: the pages, the Foundry module, health and metrics."""

from pathlib import Path

WEB = Path(__file__).parents[1] / "web"
