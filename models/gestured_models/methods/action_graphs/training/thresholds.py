"""What the graphs need on a stream, which the paper leaves open: what is usual for a gesture, and its threshold."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats
from gestured_models.evaluation.cross_validation import Event
from gestured_models.evaluation.scoring import Counts, Scores
from gestured_models.methods.action_graphs import runtime
from gestured_models.methods.action_graphs.graphs import NEVER
from gestured_models.methods.action_graphs.training.samples import Sample
from gestured_models.model import Model

_THRESHOLDS = (0.5, 0.35, 0.65, 0.2, 0.8)  # confidences; of equally good values, the first is taken
_MOST_VALIDATED = 3600  # seconds of recordings on which the thresholds are tried
# A few examples understate how much the logs of length and of movement vary, so these are added to their deviations.
_LENGTH_DEVIATION, _MOVEMENT_DEVIATION = 0.15, 0.2


def usual_values(samples: Sequence[Sample], costs: Floats, movements: Floats) -> Floats:
    """(gestures, 5), as `runtime.State.usual`, from (samples, gestures) costs and (samples,) amounts of movement."""
    gestures = np.array([sample.gesture for sample in samples])
    own_costs = costs[np.arange(len(samples)), gestures]
    lengths, movements = np.log([sample.length for sample in samples]), np.log(movements + 1e-6)
    rows = []
    for gesture in range(costs.shape[1]):
        own = gestures == gesture if gesture in gestures else gestures >= 0
        scored = own_costs[own & (own_costs < NEVER / 1e3)]  # the other half may have had no example of it
        rows.append(
            [
                np.log(np.median(scored) + 1e-3) if len(scored) else 0,
                np.median(lengths[own]),
                np.hypot(lengths[own].std(), _LENGTH_DEVIATION),
                np.median(movements[own]),
                np.hypot(movements[own].std(), _MOVEMENT_DEVIATION),
            ]
        )
    return np.array(rows, np.float32)


def stream_scores(models: Sequence[Model], recordings: Sequence[Recording], folds: list[int]) -> dict[float, Scores]:
    """The scores at each threshold. A recording is run through the model with the index of its fold."""
    every = 1 + int(sum(recording.seconds for recording in recordings) // _MOST_VALIDATED)
    tallies = {threshold: Scores() for threshold in _THRESHOLDS}
    for (threshold, tally), (fold, model) in product(tallies.items(), enumerate(models)):
        new_stream = runtime.prepare(model, np.full(len(model.gestures), threshold, np.float32))
        for recording in [each for each, own in zip(recordings, folds, strict=True) if own == fold][::every]:
            track = recording.tracks[0]
            times = recording.times[track.frames]
            fired = new_stream(recording.layout).advance(times, track.positions, track.confidence)
            events = [Event(model.gestures[each.gesture], times[each.row]) for each in fired]
            tally.add(recording.labels or (), events, 0)
    return tallies


def best_threshold(tallies: Mapping[float, Scores], gesture: str) -> float:
    """The F of all gestures counts as much as its own, which rests on few examples."""
    return max(tallies, key=lambda each: tallies[each].span.get(gesture, Counts()).f + (tallies[each].span_f or 0))
