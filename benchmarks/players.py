"""Whether players keep their numbers: python -m benchmarks.players [odd] [even]

Each scene has two real people of MSRC-12 for 25 seconds. Three times they are hidden for up to three seconds, or change
places, and whoever was hidden comes back under a new id. The rules were chosen on the odd-numbered subjects.
An event is a labelled performance, so that the figure does not depend on a model and a lost event counts as wrong.
"""

import sys
from collections import Counter

import numpy as np

from benchmarks.protocols import data, heading, show
from gestured.config import PlayersConfig
from gestured.service.players import Players
from gestured_drivers.skeleton import Body, Frame

SCENES, FRAMES, _MISHAPS_AT = 40, 750, (90, 300, 510)
# Whether the two change places, who is hidden meanwhile, and whether the tracker exchanges their ids.
MISHAPS = {
    "One is hidden": (False, 1, False),
    "Both are hidden": (False, 2, False),
    "They cross, and the one behind is hidden": (True, 1, False),
    "They cross, and the tracker exchanges their ids": (True, 1, True),
    "They cross, and both are hidden": (True, 2, False),
}
_CROSSING = 105  # frames


def scene(pair, mishaps, rng):
    """The frames, and for each of the two their id in each frame, or 0 while they are hidden."""
    ids, x = np.tile([1, 2], (FRAMES, 1)), np.tile([-1.0, 1.0], (FRAMES, 1)) * rng.uniform(0.5, 0.9)
    behind = rng.integers(2)
    for first, (cross, hidden, exchanged) in zip(_MISHAPS_AT, mishaps, strict=True):
        if cross:
            share = ((np.arange(FRAMES) - first) / _CROSSING).clip(0, 1)
            x *= np.cos(np.pi * share)[:, None]
        for who in (behind if cross else rng.integers(2),) if hidden == 1 else (0, 1):
            gap = rng.integers(10, 91)
            back = first + (_CROSSING + gap) // 2 + rng.integers(-8, 9)
            ids[back:, who] = ids[back:, 1 - who] if exchanged else ids.max() + 1
            if exchanged:
                ids[back:, 1 - who] = ids[back - 1, who]
            ids[back - gap : back, who] = 0
    bodies = [[] for _ in range(FRAMES)]
    for who, (track,) in enumerate(each.tracks for each in pair):
        middle = np.median(track.positions[:FRAMES, 0], axis=0) * (1, 0, 1)
        for row in np.flatnonzero(ids[:, who]):
            place = np.float32((x[row, who], 0, 3.0 if who == behind else 2.4) - middle)
            bodies[row].append(Body(int(ids[row, who]), track.positions[row] + place, track.confidence[row]))
    frames = [
        Frame(row / 30, pair[0].layout, tuple(sorted(seen, key=lambda body: body.id)))
        for row, seen in enumerate(bodies)
    ]
    return frames, ids


def right_players(people, mishaps, scenes=SCENES):
    """How many events after the first mishap have the right player, and how many do not."""
    rng, counts = np.random.default_rng(0), Counter()
    usable = [each for each in people if each.labels and len(each.tracks[0].frames) >= FRAMES]
    for _ in range(scenes):
        first = usable[rng.integers(len(usable))]
        others = [each for each in usable if each.person != first.person]
        pair = first, others[rng.integers(len(others))]
        frames, ids = scene(pair, [mishaps[rng.integers(len(mishaps))] for _ in _MISHAPS_AT], rng)
        players, numbers = Players(PlayersConfig(count=2)), []
        for frame in frames:
            players.update(frame)
            players.changes.clear()
            numbers.append(players.numbers)
        for who, each in enumerate(pair):
            rows = np.searchsorted(each.times[each.tracks[0].frames], [label.point for label in each.labels])
            for row in rows[(rows > _MISHAPS_AT[0]) & (rows < FRAMES)]:
                if body := ids[row, who]:
                    counts[numbers[row].get(body) == numbers[0][who + 1]] += 1
    return counts[True], counts[False]


if __name__ == "__main__":
    for subjects in sys.argv[1:] or ["even"]:
        heading(f"MSRC-12, {subjects} subjects", "Events", "With the right player, %")
        for name, mishaps in {**{name: [each] for name, each in MISHAPS.items()}, "Any": [*MISHAPS.values()]}.items():
            right, wrong = right_players(data("msrc12", subjects), mishaps)
            show(name, right + wrong, 100 * right / (right + wrong))
