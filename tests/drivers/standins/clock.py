"""Stands in for the modules `time` and `select`, so that a busy machine cannot change what a driver does."""

import select


class SteadyClock:
    """Its time passes only in waits that the driver has asked for."""

    now = 1000.0

    def monotonic(self):
        self.now += 1e-6  # so that any deadline passes in the end
        return self.now

    perf_counter = monotonic

    def sleep(self, seconds):
        self.now += seconds

    def select(self, readers, writers, others, timeout):
        ready = select.select(readers, writers, others, timeout)
        self.now += 0 if any(ready) else timeout
        return ready
