"""Lessons and corrections on real recordings: python -m benchmarks.teaching [SECTION...] [--odd]

The sections are takes, lessons, neighbours, corrections and times. The figures in the docs are of even-numbered
subjects; `--odd` runs on the others, for tuning.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from benchmarks.protocols import data, heading, on_each_core, scored, show
from benchmarks.strangers import ACTION3D, held, kinder_gator, renamed
from gestured import Recognizer, load_model
from gestured.teaching.corrections import Marked, correct
from gestured.teaching.lesson import Lesson
from gestured.teaching.library import Library
from gestured.teaching.session import learn_gesture
from gestured_drivers.errors import InputError
from gestured_drivers.files.datasets import MSRC12_GESTURES
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.motion.performer import perform
from gestured_models.body.segmentation import are_alike, performances_in
from gestured_models.evaluation.scoring import Counts
from tests.daemon.teaching.scenes import in_turn, lesson_of, takes_of
from tests.support import names

PARITY = "odd" if "--odd" in sys.argv else "even"
PEOPLE = [str(person) for person in range(1 if PARITY == "odd" else 2, 11, 2)]
NEAR_THE_STARTER = ("hammer", "hand_catch", "side_boxing", "tennis_swing", "tennis_serve")  # of MSR-Action3D
STANDING = 90  # frames around a jump: its clip ends at the landing, whereas someone in a lesson goes on standing


@contextmanager
def new_library():
    with tempfile.TemporaryDirectory() as home:
        os.environ["GESTURED_HOME"] = home
        yield Library()


def as_mine(recordings):
    return [replace(each, labels=tuple(replace(label, gesture="mine") for label in each.labels)) for each in recordings]


def first_of(person, gesture):
    return next((each for each in data("msrc12", person) if each.labels and each.labels[0].gesture == gesture), None)


def takes():
    """Whether a lesson would take three clips of MSR-Action3D for one gesture, and whether it sees real jumps."""
    accepted = {1: [], 3: []}
    for person in PEOPLE:
        clips = (each for each in data("msr_action3d", person) if each.tracks)
        found = [(each.labels[0].gesture, seen) for each in clips for seen in list(performances_in(held(each)))[:1]]
        alike = {pair: are_alike(found[pair[0]][1], found[pair[1]][1]) for pair in combinations(range(len(found)), 2)}
        for three in combinations(range(len(found)), 3):
            if (kinds := len({found[index][0] for index in three})) in accepted:
                accepted[kinds].append(all(alike[pair] for pair in combinations(three, 2)))
    jumps = [clip for group in ("Adults", "Children") for right, clip in kinder_gator(group) if right == "jump"]
    heading("Three takes of one action accepted at once, %", "Of three actions, %", "Kinder-Gator's jumps seen")
    seen = sum(any(each.complete for each in performances_in(held(clip, STANDING))) for clip in jumps)
    show(100 * np.mean(accepted[1]), f"{100 * np.mean(accepted[3]):.2f}", f"{seen} of {len(jumps)}")


def taught_by(job):
    """The counts of the performances that remain after the lesson, or None if the lesson does not finish."""
    recording = first_of(*job)
    if recording is None:
        return Counts()
    lesson = Lesson("mine")
    ended = next((frame.time for frame in recording if lesson.step(frame).stage in ("done", "failed")), None)
    if lesson.prompt.stage != "done":
        return None
    remaining = tuple(label for label in as_mine([recording])[0].labels if label.start >= ended)
    if not remaining:
        return Counts()
    with new_library() as library:
        model = learn_gesture(library, "mine", lesson.takes, lesson.ordinary).model
    rest = replace(recording.between(remaining[0].start - 1, np.inf), labels=remaining)
    return scored(model, [rest]).span["mine"]


def lessons():
    """The people of MSRC-12 follow no countdown, and go on with the gesture when asked for ordinary movement."""
    jobs = list(product(PEOPLE[:4], MSRC12_GESTURES))
    results = dict(zip(jobs, on_each_core(taught_by, jobs), strict=True))
    finished = [counts for counts in results.values() if counts]
    total = Counts(*(sum(getattr(counts, field) for counts in finished) for field in ("labels", "events", "hits")))
    heading("Lessons", "Finished", "Recall of the remaining performances, %", "Precision, %")
    show(len(jobs), len(finished), 100 * total.recall, 100 * total.precision)
    print("\nUnfinished or with misses:", {job: c for job, c in results.items() if not c or c.hits < c.labels})


def beside_the_starter(job):
    """Teaches one action from two clips, and replays the third and that person's clips of starter gestures."""
    person, action = job
    clips = data("msr_action3d", person)
    own = as_mine(each for each in clips if each.labels[0].gesture == action and each.tracks)
    if len(own) < 3:
        return Counter()
    with new_library() as library:
        model, warnings, _ = learn_gesture(library, "mine", own[:2])

    def right(recognizer, tested):
        return [each for each in tested if names(recognizer.fresh().run(each)) == [each.labels[0].gesture]]

    before = right(Recognizer(load_model()), renamed(clips, ACTION3D))
    lost = [each.labels[0].gesture for each in before if not right(Recognizer(model), [each])]
    warned = sum(any(f"looks like {gesture} " in warning for warning in warnings) for gesture in lost)
    print(f"{action} of {person} takes {lost}: {warnings}" * bool(lost or warnings), file=sys.stderr)
    found = len(right(Recognizer(model), own[2:3]))
    return Counter(taught=1, found=found, before=len(before), lost=len(lost), warned=warned)


def neighbours():
    total = sum(on_each_core(beside_the_starter, list(product(PEOPLE, NEAR_THE_STARTER))), Counter())
    heading("Gestures taught", "Third clip found", "Starter clips right before", "Still right, %", "Lost and warned of")
    share = 100 * (1 - total["lost"] / total["before"])
    show(total["taught"], total["found"], total["before"], share, f"{total['warned']} of {total['lost']}")


def corrected(job):
    """Marks the first starter event in a recording of some other gesture: as no gesture, or as a new one."""
    person, gesture, name = job
    recording, starter = first_of(person, gesture), Recognizer(load_model())
    events = starter.fresh().run(recording) if recording else []
    if not events:
        return Counter()
    first = events[0]
    counts = Counter(marked=1)
    marked = Marked(recording.between(first.start - 30, first.time + 2), first.gesture, first.time)
    try:
        with new_library() as library:
            after = Recognizer(correct(marked, name, library, None).model)
    except InputError as refusal:
        print(f"{first.gesture} in {recording.name}: {refusal}", file=sys.stderr)
        return counts
    counts.update(saved=1, repeats=names(events).count(first.gesture) - 1)
    counts.update(left=names(after.fresh().run(recording)).count(first.gesture))
    for true in renamed(data("msr_action3d", PARITY), ACTION3D):
        if true.labels[0].gesture == first.gesture and first.gesture in names(starter.fresh().run(true)):
            counts.update(true=1, kept=first.gesture in names(after.fresh().run(true)))
    return counts


def corrections():
    others = [name for name in MSRC12_GESTURES if name not in ("kick", "throw", "bow", "push_right")]
    heading("Correction", "Saved", "Repeats that no longer fire", "Other people's true performances kept")
    for title, name in (("Ignore it", BACKGROUND), ("Save as a new gesture", "mine")):
        total = sum(on_each_core(corrected, list(product(PEOPLE, others, [name]))), Counter())
        total["silenced"] = total["repeats"] - total["left"]
        pairs = (("saved", "marked"), ("silenced", "repeats"), ("kept", "true"))
        show(title, *(f"{total[part]} of {total[whole]}" for part, whole in pairs))


def timed(work):
    began = time.process_time()
    work()
    return f"{time.process_time() - began:.2f}"


def times():
    """Seconds of CPU, with compiled code loaded. The performing is at the synthetic performer's pace."""
    performed, made = in_turn(perform(["salute"] * 3, pause=3), perform([], pause=8)), []
    moves = perform(["punch", "clap"])
    heading("Step", "Seconds")
    with new_library() as library:
        learn_gesture(library, "salute", takes_of("salute", seeds=[0]))
    with new_library() as library:
        following = timed(lambda: made.extend(lesson_of(performed)))
        lesson, prompts = made
        show("Performing, by the clock", [prompt.stage for prompt in prompts].index("done") / 30)
        show("Following the performer meanwhile", following)
        show("Learning and checking", timed(lambda: learn_gesture(library, "salute", lesson.takes, lesson.ordinary)))
        event = Recognizer(library.model()).run(moves)[0]
        marked = Marked(moves, event.gesture, event.time)
        show("Then ignoring an event", timed(lambda: correct(marked, BACKGROUND, library, None)))
        show("Switching a gesture off", timed(lambda: library.change("", lambda draft: draft.remove("kick"))))
        show("Undoing both", timed(lambda: (library.undo(), library.undo())))


if __name__ == "__main__":
    for section in (takes, lessons, neighbours, corrections, times):
        if section.__name__ in sys.argv or not set(sys.argv[1:]) - {"--odd"}:
            section()
