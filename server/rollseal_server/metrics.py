"""What `/metrics` reports. It needs no login, so no label names a table, a seat or a check."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.connections = Gauge(
            "rollseal_connections", "Connections that have said hello.", registry=registry
        )
        self.refusals = Counter(
            "rollseal_refusals", "Requests refused, by code.", ["code"], registry=registry
        )
        self.dropped = Counter(
            "rollseal_dropped", "Connections dropped, by reason.", ["reason"], registry=registry
        )
        self.entries = Counter(
            "rollseal_entries", "Entries that this node has recorded.", registry=registry
        )
        self.commits = Histogram(
            "rollseal_commit_seconds", "Time to make and commit one batch.", registry=registry
        )
