"""Prometheus metrics, all counted in the front process."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from betahat.api.lanes import Pool
from betahat.api.spool import Spool

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics(Collector):
    """Counts requests as they end, and reads the lanes when it is scraped."""

    def __init__(self, pool: Pool, spool: Spool) -> None:
        self._pool, self._spool = pool, spool
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        requests = Counter(
            "betahat_requests",
            "Requests, by route, status and problem code.",
            ["route", "status", "code"],
            registry=self.registry,
        )
        durations = Histogram(
            "betahat_request_duration_seconds",
            "The time from a request's headers to the end of its reply.",
            ["route"],
            buckets=_BUCKETS,
            registry=self.registry,
        )
        # Labels come from closed sets, never from the request, so these caches stay small.
        self._requests, self._durations = cache(requests.labels), cache(durations.labels)

    def count(self, route: str, status: int, code: str, seconds: float) -> None:
        """Record one finished request."""
        self._requests(route, status, code).inc()
        self._durations(route).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        """The state of the queue and the workers."""
        waiting = GaugeMetricFamily(
            "betahat_queue_requests", "Requests that wait for a worker.", labels=["lane"]
        )
        workers = GaugeMetricFamily("betahat_workers", "Live workers.", labels=["lane", "state"])
        exits = CounterMetricFamily(
            "betahat_worker_exits", "Workers that have ended.", labels=["lane", "reason"]
        )
        for lane in self._pool.lanes:
            waiting.add_metric([lane.name], len(lane.waiting))
            workers.add_metric([lane.name, "idle"], len(lane.idle))
            workers.add_metric([lane.name, "busy"], len(lane.workers) - len(lane.idle))
            for reason, count in lane.exits.items():
                exits.add_metric([lane.name, reason], count)
        yield from (waiting, workers, exits)
        yield GaugeMetricFamily(
            "betahat_queue_bytes", "Bytes of large requests and replies held.", self._spool.held
        )
