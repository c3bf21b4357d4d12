"""Labels are about the person who performs, whoever else is in view."""

from dataclasses import replace

import numpy as np
import pytest

from gestured import Label, ModelError, evaluate
from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Track
from gestured_models.body.attribution import attributed, performer_only, performers
from tests.support import changed, together

WAVING, CLAPPING = perform(["wave", "wave"]), perform(["clap", "clap", "clap"], seed=1)
NEARER_AND_STILL = changed(perform([], pause=20), lambda positions: positions - (0, 0, 1))
SCENE = replace(together(NEARER_AND_STILL, WAVING), labels=WAVING.labels)


def bodies(recordings):
    return [(each.tracks[0].body, len(each.labels)) for each in recordings]


def test_whoever_moves_is_the_performer():
    assert [label.body for label in attributed(SCENE)] == [2, 2]
    assert bodies(performers(SCENE)) == [(2, 2)]
    assert [track.body for track in performer_only(replace(SCENE, labels=None)).tracks] == [2]


@pytest.mark.parametrize("other", [CLAPPING, None], ids=["both move", "neither moves"])
def test_an_unclear_performer_is_refused(other):
    pair = together(WAVING, other) if other else together(NEARER_AND_STILL, perform([], pause=20, seed=1))
    with pytest.raises(ModelError, match="body column"):
        attributed(replace(pair, labels=WAVING.labels))


def test_labels_that_name_bodies_are_taken_at_their_word():
    labels = (Label("wave", 1, 3, body=1), Label("clap", 1, 3, body=2), Label("wave", 5, 7, body=1))
    assert bodies(performers(replace(together(WAVING, CLAPPING), labels=labels))) == [(1, 2), (2, 1)]
    with pytest.raises(ModelError, match="body 7, but its bodies are 1, 2"):
        performers(replace(SCENE, labels=(Label("wave", 1, 3, body=7),)))


def test_a_performer_who_gets_a_new_id_stays_one_person():
    still, own = SCENE.tracks
    middle = np.searchsorted(SCENE.times, SCENE.labels[1].start)
    before, after = (
        Track(body, own.frames[rows], own.positions[rows], own.confidence[rows])
        for body, rows in ((2, slice(middle)), (3, slice(middle, None)))
    )
    (found,) = performers(replace(SCENE, tracks=(still, before, after)))
    assert len(found.labels) == 2
    np.testing.assert_array_equal(found.tracks[0].positions, own.positions)


def test_everyone_in_a_background_recording_is_background():
    assert bodies(performers(replace(SCENE, labels=()))) == [(1, 0), (2, 0)]


def test_one_persons_events_are_not_credited_to_anothers_labels(starter):
    own, others = (
        evaluate(starter, replace(SCENE, labels=tuple(replace(label, body=body) for label in SCENE.labels)))
        for body in (2, 1)
    )
    assert [(scores.misses, scores.false_events) for scores in (own, others)] == [(0, 0), (2, 2)]
