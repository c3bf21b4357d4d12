"""The starter gestures on people whom it has never seen: python -m benchmarks.strangers [tuning] [test]

`tuning` is what the design was chosen on: Kinder-Gator and odd-numbered subjects. `test` is everything else.
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.protocols import cmu, data, everyday, folder, heading, scored, show, trials
from gestured import Recognizer, load_model, read_recording
from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import NITE
from gestured_models.body.channels import HAND, NECK
from gestured_models.body.resampling import segments

KINDER_GATOR = {
    "Wave": "wave",
    "right-to-left": "swipe_left",
    "left-to-right": "swipe_right",
    "Push": "push",
    "Punch": "punch",
    "Throw": "throw",
    "Kick": "kick",
    "-Jump-": "jump",
    "Bow|Touch": "bend",
    "Draw-a-circle": "circle",
    "Draw-the-letter-X": "draw_x",
}
_NOT_SCORED = "jumping-jacks|like-a-bird|Lift-your-leg|Point|to-stop"
# Its horizontal arm wave goes to and fro, and so is neither swipe.
ACTION3D = {
    "high_arm_wave": "wave",
    "two_hand_wave": "wave_both",
    "hand_clap": "clap",
    "high_throw": "throw",
    "forward_punch": "punch",
    "forward_kick": "kick",
    "draw_circle": "circle",
    **{name: name for name in ("side_kick", "draw_x", "draw_tick", "bend")},
}
MSRC12 = {"kick": "kick", "throw": "throw", "bow": "bend", "push_right": "swipe_right"}
# CMU trials of everyday activity, by their description.
_EVERYDAY = "walk|run|jog|sit|stand|step|drink|eat|phone|conversation|wait|carry|stair|sweep|wander|wash|stretch"
_GESTURE = (
    "jump|hop|leap|skip|kick|punch|box|throw|catch|wave|bend|bow|pick|lift|push|clap|danc|ball|climb|duck|swing|flip"
    "|window|signal|paint|high.five"  # wiping a window is a wave or a circle
)


def held(recording, frames=20):
    """With its first and last pose held, as the clips of a stream would be."""
    (track,) = recording.tracks
    rows = np.arange(-frames, len(track.frames) + frames).clip(0, len(track.frames) - 1)
    times, pad = recording.times[track.frames], np.arange(1, frames + 1) / 30
    times = np.concatenate([times[0] - pad[::-1], times, times[-1] + pad]) + frames / 30
    return Recording.of_one_body(recording.layout, times, track.positions[rows], track.confidence[rows])


def of_poses(poses):
    return replace(Recording.of_one_body(NITE, np.arange(len(poses)) / 30, poses), labels=())


@cache
def kinder_gator(group):
    """The right gesture, or None, and the recording of each clip that is scored."""
    return [
        (
            next((name for words, name in KINDER_GATOR.items() if re.search(words, path.name)), None),
            replace(held(read_recording(path)), name=path.name),
        )
        for path in sorted((folder("kinder_gator") / group).glob("*.csv"))
        if not re.search(_NOT_SCORED, path.name)
    ]


def fired_in(recognizer, recording):
    return {event.gesture for event in recognizer.fresh().run(recording)}


def clip_scores(recognizer, clips):
    """Each gesture's clip F and recall, and the stray rate."""
    answers = [(right, fired_in(recognizer, clip)) for right, clip in clips]
    clips_of, fired = Counter(right for right, _ in answers), Counter(name for _, names in answers for name in names)
    hits = Counter(right for right, names in answers if right in names)
    f = {name: 2 * hits[name] / (clips_of[name] + fired[name]) for name in KINDER_GATOR.values()}
    return (
        f,
        {name: hits[name] / clips_of[name] for name in f},
        np.mean([bool(names) for right, names in answers if not right]),
    )


def renamed(recordings, names):
    """Those that show one of the gestures."""
    return [
        replace(each, labels=tuple(replace(label, gesture=names[label.gesture]) for label in each.labels))
        for each in recordings
        if each.labels and each.labels[0].gesture in names
    ]


@cache
def cmu_background():
    described = ((row["description"].lower(), poses) for row, poses in cmu(held_out=True))
    return [
        of_poses(poses) for words, poses in described if re.search(_EVERYDAY, words) and not re.search(_GESTURE, words)
    ]


def _reaches_right(recording):
    """Some subjects mirrored the demonstration. In the others the hands go furthest out on their own right."""
    poses = np.concatenate([each.poses for each in segments(recording, NITE)])
    left, right = np.quantile(poses[:, HAND : HAND + 2, 0] - poses[:, NECK, None, 0], (0.02, 0.98))
    return right > -left


def _by_subjects(model, people):
    action3d = scored(model, renamed(data("msr_action3d", people), ACTION3D))
    msrc12 = scored(model, renamed(data("msrc12", people), MSRC12))
    show(f"MSR-Action3D, {people} subjects: span F", 100 * action3d.span_f)
    show(
        "Its recall of each gesture",
        _listed({name: each.recall for name, each in action3d.span.items() if each.labels}),
    )
    show(f"MSRC-12, {people} subjects: recall", _listed({name: msrc12.span[name].recall for name in MSRC12.values()}))
    show("Its precision", _listed({name: msrc12.span[name].precision for name in MSRC12.values()}))
    pushes = renamed(data("msrc12", people), {"push_right": "swipe_right"})
    rightwards = [each for each in pushes if _reaches_right(each)]
    recall = scored(model, rightwards).span["swipe_right"].recall
    show(f"The {len(rightwards)} of its {len(pushes)} recordings of a push that go to the right: recall", 100 * recall)
    show(
        f"MSR DailyActivity3D, {people} subjects: false events an hour",
        scored(model, everyday(people)).false_events_per_hour,
    )


def _listed(shares):
    return ", ".join(f"{name} {100 * share:.0f}" for name, share in sorted(shares.items()))


def tuning(model):
    for group in ("Adults", "Children"):
        f, recall, stray = clip_scores(Recognizer(model), kinder_gator(group))
        show(
            f"Kinder-Gator {group.lower()}: clip F; stray rate",
            f"{100 * np.mean(list(f.values())):.1f}; {100 * stray:.1f}",
        )
        show("Their recall of each gesture", _listed(recall))
    _by_subjects(model, "odd")


def test(model):
    _by_subjects(model, "even")
    recognizer = Recognizer(model)
    waves = [held(of_poses(poses)) for row, poses in trials("gtu") if row["description"].startswith("wave")]
    show(f"GTU's {len(waves)} waves: recall", 100 * np.mean(["wave" in fired_in(recognizer, each) for each in waves]))
    scores = scored(model, cmu_background())
    show(
        f"CMU subjects kept out, {scores.background_seconds / 60:.0f} minutes: false events an hour",
        scores.false_events_per_hour,
    )


if __name__ == "__main__":
    heading("Test", "Measured")
    for part in sys.argv[1:] or ("tuning", "test"):
        {"tuning": tuning, "test": test}[part](load_model())
