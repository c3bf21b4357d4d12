"""Who plays under which number."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.players import MISHAPS, right_players
from benchmarks.protocols import data
from gestured import read_recording
from gestured.config import PlayersConfig, default_config
from gestured.service.loading import load
from gestured.service.offline import messages_in
from gestured_drivers.skeleton import NITE, Body, Frame
from tests.models.figures import OUT, UP, figure

RAISED, T = {"right": (UP, UP)}, {"left": (OUT, OUT), "right": (OUT, OUT)}


@cache
def loaded():
    return load(default_config(model="starter"))


def without_gestures():
    """These figures jump from one pose to the next, which a model may take for a gesture that asks for a place."""
    recognizer = SimpleNamespace(fresh=lambda: recognizer, step=lambda _: [], progress=list, cancel_all=list)
    return replace(loaded(), recognizer=recognizer)


def someone(body, start, end, x=0.0, z=2.5, size=1.0, to=None, **pose):
    """Their body in each frame from `start` to `end` seconds. With `to`, they walk to that x."""
    frames, joints = range(round(30 * start), round(30 * end)), size * figure(at=(0, 0, 0), **pose)
    places = np.linspace(x, x if to is None else to, len(frames))
    return [
        (frame, Body(body, np.float32(joints + np.array([place, 0, z])), np.ones(15, np.float32)))
        for frame, place in zip(frames, places, strict=True)
    ]


def calls(body, start, end, x=0.0, z=2.5):
    """Stands for a second, raises a hand for a second, and stands again."""
    parts = ((start, start + 1, {}), (start + 1, start + 2, RAISED), (start + 2, end, {}))
    return [each for first, last, pose in parts for each in someone(body, first, last, x, z, **pose)]


def played(*people, topics=("player",), **config):
    seen = [each for person in people for each in person]
    bodies = [{} for _ in range(max(frame for frame, _ in seen) + 1)]
    for frame, body in seen:
        bodies[frame][body.id] = body
    frames = (Frame(frame / 30, NITE, tuple(map(each.get, sorted(each)))) for frame, each in enumerate(bodies))
    return list(messages_in(frames, without_gestures(), PlayersConfig(**config), set(topics)))


def story(*people, **config):
    """Each change of the players before the stream ends."""
    end = max(frame for person in people for frame, _ in person) / 30
    return [(each.state, each.player, each.body) for each in played(*people, **config) if each.time < end]


def test_numbers_go_by_arrival_and_a_free_one_goes_to_whoever_waits():
    people = someone(7, 0, 2, x=1), someone(5, 0.5, 9, x=-1), someone(3, 1, 9, z=3.5)
    assert story(*people, count=2) == [("joined", 1, 7), ("joined", 2, 5), ("left", 1, 7), ("joined", 1, 3)]


def test_numbers_can_go_from_left_to_right():
    people = someone(1, 0, 3, x=1), someone(2, 1, 3, x=-1)
    final = {
        player: body for state, player, body in story(*people, count=2, order="left_to_right") if state == "joined"
    }
    assert final == {1: 2, 2: 1}


def test_the_nearest_takes_the_lock_and_keeps_it_from_someone_who_only_steps_closer():
    people = someone(1, 0, 4, x=1, z=3), someone(2, 0, 4, z=2.4), someone(3, 1, 4, x=-1, z=1.5)
    assert story(*people, lock="nearest") == [("joined", 1, 2)]


def test_only_those_in_the_zone_play_and_its_edge_does_not_flicker():
    swaying = [each for second in range(6) for each in someone(2, second, second + 1, x=0.95 + 0.1 * (second % 2))]
    assert story(someone(1, 0, 6, x=-1.5), swaying, x=(-1, 1)) == [("joined", 1, 2)]


def test_a_raised_hand_takes_a_place_and_idling_gives_it_up():
    events = played(someone(1, 0, 9, x=-1), calls(2, 0, 9), topics=("player", "pose"), engage="raise_hand", idle=3)
    assert [(each.type, each.state, each.body, each.player) for each in events] == [
        ("player", "joined", 2, 1),
        ("pose", "began", 2, 1),
        ("pose", "ended", 2, 1),
        ("player", "left", 2, 1),
    ]
    assert 5 < events[-1].time < 5.6


@pytest.mark.parametrize("body", [1, 9])
def test_a_hidden_player_keeps_the_number_under_any_id(body):
    people = someone(1, 0, 2), someone(2, 0.5, 7, x=1, z=3), someone(body, 5, 7, x=0.3)
    assert story(*people, count=1) == [("joined", 1, 1), ("returned", 1, body)]


def test_someone_of_another_build_or_from_elsewhere_is_not_the_hidden_player():
    for stranger in (someone(2, 3, 8, size=0.7), someone(2, 3, 8, x=2)):
        assert story(someone(1, 0, 2), stranger, count=1) == [("joined", 1, 1), ("left", 1, 1), ("joined", 1, 2)]


def test_a_bystander_whose_own_track_breaks_is_not_the_hidden_player():
    people = someone(1, 0, 2), someone(2, 0.5, 3, x=0.7), someone(3, 3.5, 7, x=0.7), someone(4, 4.5, 7)
    assert story(*people, count=1) == [("joined", 1, 1), ("returned", 1, 4)]


def test_the_true_player_takes_the_number_back_from_someone_who_was_taken_for_them():
    people = someone(1, 0, 2), someone(2, 4, 7, x=1.2, size=1.05), someone(3, 5, 7)
    assert story(*people, count=1)[-1] == ("returned", 1, 3)


def test_players_who_cross_keep_their_numbers_though_the_tracker_exchanges_their_ids():
    front = someone(1, 0, 2.2, x=-1, to=0.1), someone(2, 2.2, 4, x=0.1, to=1)
    behind = someone(2, 0, 1.8, x=1, z=3, to=0.1), someone(1, 2.2, 4, x=-0.1, z=3, to=-1)
    last = played(*front, *behind, topics=["measures"], count=2)[-1]
    assert {each.player: round(each.values["x"]) for each in last.bodies} == {1: 1, 2: -1}


@pytest.mark.parametrize(
    "holder",
    [someone(1, 0, 6, x=1), someone(1, 0, 6, x=1, **T), someone(1, 0, 6, x=-1, z=4.2, to=1)],
    ids=["a dummy", "a dummy in a pose", "someone far behind"],
)
def test_the_lock_goes_to_someone_who_steps_up_and_calls(holder):
    assert story(holder, calls(2, 1, 6), lock="first") == [("joined", 1, 1), ("left", 1, 1), ("joined", 1, 2)]


def test_a_player_who_moves_is_not_displaced():
    assert story(someone(1, 0, 6, x=-1.5, to=-0.5), calls(2, 1, 6, x=0.5), lock="first") == [("joined", 1, 1)]


@pytest.mark.parametrize("seed", range(12))
def test_in_any_crowd_every_beginning_has_its_end_and_no_number_is_shared(seed):
    rng = np.random.default_rng(seed)
    people = [
        someone(int(rng.integers(1, 6)), start, start + rng.uniform(0.1, 4), x, to=x + rng.normal(0, 0.5), **pose)
        for start, x, pose in zip(
            rng.uniform(0, 15, 25), rng.normal(0, 1, 25), rng.choice([{}, RAISED, T], 25), strict=True
        )
    ]
    config = {
        "count": [None, 1, 2][seed % 3],
        "engage": [None, "raise_hand"][seed % 2],
        "order": ["arrival", "left_to_right"][seed // 6],
        "x": (-1.2, 1.2),
    }
    present, held, numbers = set(), set(), set()
    for each in played(*people, topics=("body", "player", "pose", "skeleton"), **config):
        if each.type == "skeleton":
            playing = [body.player for body in each.bodies if body.player]
            assert len(playing) == len(set(playing))
            assert set(playing) <= numbers
            continue
        among, key = {"body": (present, each.body), "player": (numbers, each.player)}.get(each.type) or (
            held,
            (each.pose, each.body, each.side, each.start, each.player),
        )
        assert (key in among) == (each.state in ("left", "ended", "returned"))
        if each.state != "returned":
            among ^= {key}
        assert len(numbers) <= (config["count"] or 64)
    assert not present | held | numbers


def test_real_people_keep_their_numbers_through_crossings_and_gaps(datasets):
    right, wrong = right_players(data("msrc12", "1,3,5"), [*MISHAPS.values()], scenes=20)
    assert right / (right + wrong) >= 0.95


@pytest.mark.parametrize("name", ["r_lock_lost_to_bystander.csv", "r_new_id_on_return.csv"])
def test_the_lock_stays_with_the_player_who_was_hidden(name, datasets):
    events = messages_in(read_recording(datasets / "cases" / name), loaded(), PlayersConfig(lock="first"), {"gesture"})
    assert [(each.gesture, each.player) for each in events] == [("clap", 1)]
