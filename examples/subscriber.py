"""Prints each gesture. Start `gestured demo` first."""

import sys

from gestured import subscribe

for event in subscribe(*sys.argv[1:]):
    print(f"body {event.body} did {event.gesture} ({event.confidence:.0%})", flush=True)
