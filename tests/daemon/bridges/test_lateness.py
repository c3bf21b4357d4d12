"""Which messages a bridge takes to be late, by a clock that the test sets."""

from unittest.mock import Mock

import pytest

from gestured.bridges.lateness import Timely


@pytest.mark.parametrize("skew", [0, -3600, 3600])
@pytest.mark.parametrize(
    "looks",
    [
        [(0.1, 0.1, False), (1.0, 0.2, False), (1.5, 0.3, True), (1.6, 1.6, False)],
        [(0.1, 0.1, False), (5.0, None, True), (5.1, 0.2, True), (5.2, 5.2, False)],
        [(0.1, 0.1, False), (1.0, -99, True), (2.0, -98, True), (2.9, -97.1, True), (3.1, -96.9, False)],
    ],
    ids=["more than a second", "all that came during a suspension", "for two seconds after the clock is set back"],
)
def test_late_is(looks, skew, monkeypatch):
    """Each look has its time, the time at which its message was sent, and whether the bridge is then behind."""
    clock, events = Mock(**{"monotonic.return_value": 0}), Mock()
    monkeypatch.setattr("gestured.bridges.lateness.time", clock)
    timely = Timely(events)
    for now, sent, behind in looks:
        clock.monotonic.return_value = clock.time.return_value = now
        events.get.return_value = None if sent is None else Mock(received=sent + skew)
        timely.get(0.25)
        assert timely.behind == behind, now
