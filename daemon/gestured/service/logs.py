"""The log: plain lines on stderr, with priorities for the journal, and a limit so that it is never flooded."""

import logging
import os
import time

_BURST = 20  # lines that may come at once
_REFILL = 60.0  # seconds in which one more is earned
_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}


class _Ration(logging.Filter):
    """For each place in the code that logs, so that one noisy cause does not hide another."""

    def __init__(self) -> None:
        super().__init__()
        self._places: dict[tuple[str, int], tuple[float, float, int]] = {}  # allowance, when, lines left out

    def filter(self, record: logging.LogRecord) -> bool:
        place, now = (record.pathname, record.lineno), time.monotonic()
        allowance, then, skipped = self._places.get(place, (_BURST, now, 0))
        allowance = min(_BURST, allowance + (now - then) / _REFILL)
        allowed = allowance >= 1
        self._places[place] = (allowance - 1, now, 0) if allowed else (allowance, now, skipped + 1)
        if allowed and skipped:
            record.msg = f"{record.msg} ({skipped} more like this left out)"
        return allowed


class _ForTheJournal(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"<{_PRIORITIES.get(record.levelno, 3)}>{super().format(record)}"


def _stderr_is_the_journal() -> bool:
    return "JOURNAL_STREAM" in os.environ and os.environ["JOURNAL_STREAM"] == "{0.st_dev}:{0.st_ino}".format(
        os.fstat(2)
    )


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_Ration())
    if _stderr_is_the_journal():
        handler.setFormatter(_ForTheJournal())
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[handler])
    set_level(logging.INFO)


def set_level(level: int) -> None:
    for package in ("gestured", "gestured_drivers", "gestured_models"):
        logging.getLogger(package).setLevel(level)
