"""What every bridge is built on: the subscription's view of the present, and one declaration for each message."""

import math

import pytest
from msgspec import inspect

from gestured import subscribe
from gestured.bridges.osc import messages
from gestured.commands._formatting import event_line
from gestured.events import KINDS, MESSAGES, Message
from tests.daemon.bridges.rig import PATIENCE
from tests.support import GESTURED, running, until


def test_poses_and_measures_are_current_whatever_the_topics(daemon):
    daemon.pose("crouch", "began", player=2)
    with subscribe(daemon.endpoint) as events:
        until(lambda: events.poll() or events.holds("crouch"))
        assert not daemon.wants("measures/")
        assert events.measures == {}
        daemon.await_subscriber("pose/", "measures/")
        daemon.fall_silent()  # so that only the messages below can tell
        daemon.pose("crouch", "ended", player=2)
        daemon.pose("lean_left", "began")
        daemon.measures(lean=-20)
        daemon.gesture("clap")
        assert events.get(PATIENCE).gesture == "clap"
        assert events.measures[1]["lean"] == -20
        assert [(each.pose, each.player) for each in events.poses] == [("lean_left", 1)]
        assert events.holds("lean_left", 1)
        assert not events.holds("lean_left", 2)


@pytest.mark.parametrize("ending", ["stops", "dies", "sees nobody"])
def test_nothing_stays_held_when_the_daemon(daemon, ending, monkeypatch):
    with subscribe(daemon.endpoint, topics=["pose", "measures"], on_notice=lambda _: None) as events:
        daemon.await_subscriber("pose/", "measures/")
        daemon.pose("crouch", "began")
        daemon.measures()
        until(lambda: events.poll() and events.measures and events.poses)
        daemon.fall_silent()
        monkeypatch.setattr("gestured.client.SILENCE", 0.3 if ending == "dies" else math.inf)
        if ending != "dies":
            daemon.held, daemon.bodies = [], int(ending == "stops")
            daemon.status("stopped" if ending == "stops" else "running")
        until(lambda: not (events.poll() or events.measures or events.poses))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ({"poses": "crouch"}, ["crouch"]),
        ({"poses": "crouch", "gestures": "kick"}, ["kick", "crouch"]),
        ({"poses": "crouch", "topics": "gesture"}, ["clap", "kick", "crouch"]),
        ({"poses": "crouch", "gestures": "kick", "topics": "player"}, ["kick", "crouch"]),
        ({"poses": "crouch", "gestures": "kick", "topics": "progress"}, ["crouch"]),
    ],
)
def test_naming_a_pose_is_enough_to_get_its_events(daemon, names, expected):
    with subscribe(daemon.endpoint, until_stopped=True, **names) as events:
        daemon.await_subscriber("pose/crouch/", *["gesture/kick/"] * ("kick" in expected))
        for gesture in ("clap", "kick"):
            daemon.gesture(gesture)
        for pose in ("lean_left", "crouch"):
            daemon.pose(pose, "began")
        daemon.status("stopped")
        assert [event.name for event in events] == expected


def test_a_name_that_matches_nothing_is_reported_once(daemon):
    notices = []
    with subscribe(daemon.endpoint, gestures="Clap", topics=["gesture", "status"], on_notice=notices.append) as events:
        assert [events.get(PATIENCE).type for _ in range(2)] == ["status", "status"]
    assert [each.text for each in notices] == ["The daemon has no gesture 'Clap': did you mean clap?"]


def sample(kind):
    """A value of a type that msgspec has described."""
    match kind:
        case inspect.StructType():
            return kind.cls(**{field.name: sample(field.type) for field in kind.fields if field.name != "v"})
        case inspect.ListType():
            return [sample(kind.item_type)]
        case inspect.TupleType():
            return tuple(map(sample, kind.item_types))
        case inspect.DictType():
            return {"name": sample(kind.value_type)}
        case inspect.UnionType():
            return sample(kind.types[0])
        case inspect.LiteralType():
            return kind.values[0]
    return {inspect.StrType: "name", inspect.IntType: 1, inspect.FloatType: 0.5, inspect.BoolType: True}[type(kind)]


def test_every_declared_message_reaches_the_client_listen_and_osc(daemon):
    sent = [sample(inspect.type_info(MESSAGES[kind])) for kind in KINDS]
    with subscribe(daemon.endpoint, topics=KINDS) as events:
        daemon.await_subscriber(*(each.topic for each in sent))
        for each in sent:
            daemon.send(type(each), **{field: getattr(each, field) for field in each.own_fields})
        got = []
        while len(got) < len(sent):
            event = events.get(PATIENCE)
            got += [event] * (getattr(event, "driver", "") != "script")
    assert [(each.topic, each.own_fields) for each in got] == [(each.topic, each.own_fields) for each in sent]
    assert len({event_line(each) for each in got}) == len(KINDS)
    assert len({next(messages(each))[0] for each in got}) == len(KINDS)


def test_a_new_type_of_message_needs_no_code_in_listen_or_osc():
    class FaceEvent(Message, frozen=True, tag="face"):
        named_by = "expression"

        expression: str
        smiling: bool
        eyes: list[float]
        player: int | None

    event = FaceEvent(run="", seq=1, time=2, received=0, expression="glad", smiling=True, eyes=[0.5], player=None)
    assert event_line(event) == "    2.00 s  face  expression=glad smiling=True eyes=[0.5] player=None"
    assert list(messages(event)) == [("/face/glad", ["glad", 1, "[0.5]", 0])]


def test_listen_prints_the_poses_that_it_is_asked_for(daemon):
    with running(*GESTURED, "listen", "--pose", "crouch", "--until-stopped", "--connect", daemon.endpoint) as listen:
        daemon.await_subscriber("pose/crouch/")
        daemon.gesture("clap")
        daemon.pose("lean_left", "began")
        daemon.pose("crouch", "began", player=2)
        daemon.status("stopped")
        assert listen.stdout.read().split()[2:] == ["crouch", "body", "2", "began", "player", "2"]
