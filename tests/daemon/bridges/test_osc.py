import random
import signal
import socket

import pytest
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.osc_packet import OscPacket

from gestured.bridges.osc import messages
from gestured.bridges.osc_encoding import encoded
from gestured.events import GestureEvent, PlayerEvent
from gestured_models.body.measure_names import MEASURES
from tests.daemon.bridges.rig import PATIENCE, patient_bridge, suspended
from tests.support import on_linux, refused, running


class Receiver(socket.socket):
    def take(self, count=1):
        """The messages of that many datagrams."""
        packets = (OscPacket(self.recv(9999)) for _ in range(count))
        return [(each.message.address, *each.message.params) for packet in packets for each in packet.messages]


@pytest.fixture
def receiver():
    with Receiver(socket.AF_INET, socket.SOCK_DGRAM) as opened:
        opened.bind(("127.0.0.1", 0))
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)  # a whole replay may come before it is read
        opened.settimeout(PATIENCE)
        yield opened


def test_a_replay_reaches_a_real_receiver(receiver, gestured_replay, take):
    with running(*patient_bridge("osc", "--to", receiver.getsockname()[1], "--connect", gestured_replay(take))):
        got = []
        while ("/body", 1, "left", 1) not in got:
            got += receiver.take()
    gestures = [each for each in got if each[0].startswith("/gesture/")]
    assert [each[0] for each in gestures] == ["/gesture/wave", "/gesture/kick", "/gesture/clap"]
    assert gestures[0][3:] == ("right", "wave", 1)
    assert {"/progress/wave", "/player"} <= {each[0] for each in got}


@on_linux
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_poses_players_and_measures_arrive_and_every_pose_ends(receiver, daemon, bridge, ending):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the bridge would inherit that it is ignored
    topics = "--topic", "pose", "--topic", "player", "--topic", "measures"
    process = bridge("osc", "--to", receiver.getsockname()[1], *topics, topics=("pose/", "player/", "measures/"))
    daemon.send(PlayerEvent, player=2, body=7, state="joined")
    daemon.pose("crouch", "began", player=2)
    assert receiver.take(2) == [("/player", 2, 7, "joined"), ("/pose/crouch", 2, "began", "", "crouch", 2)]
    daemon.measures(x=0.5, z=2.25)
    assert receiver.take() == [(f"/measure/{name}", 1, {"x": 0.5, "z": 2.25}.get(name, 0), 1) for name in MEASURES]
    process.send_signal(signal.Signals[ending])
    assert receiver.take() == [("/pose/crouch", 2, "ended", "", "crouch", 2)]


@on_linux
def test_a_suspended_bridge_sends_no_stale_gesture(receiver, daemon, bridge):
    process = bridge("osc", "--to", receiver.getsockname()[1])
    daemon.gesture("kick")
    assert receiver.take()[0][0] == "/gesture/kick"
    with suspended(process), daemon.at_once(ago=3600):
        daemon.gesture("clap")
    daemon.gesture("wave")
    assert receiver.take()[0][0] == "/gesture/wave"


def test_messages_are_encoded_as_python_osc_encodes_them():
    rng = random.Random(0)
    makers = (
        lambda: rng.randint(-999, 999),
        lambda: rng.gauss(0, 9),
        lambda: "aé手"[rng.randrange(3)] * rng.randrange(6),
    )
    for length in range(1, 200):
        builder, arguments = OscMessageBuilder("/" + "a" * length), [rng.choice(makers)() for _ in range(length % 9)]
        for argument in arguments:
            builder.add_arg(argument)
        assert encoded((builder.address, arguments)) == builder.build().dgram


def test_a_name_cannot_act_as_an_osc_pattern():
    event = GestureEvent(run="", seq=1, time=0, received=0, gesture="hé ho", body=1, confidence=1, side=None, start=0)
    assert list(messages(event)) == [("/gesture/h__ho", [1, 1, "", "hé ho", 0])]


def test_a_wrong_address_is_refused():
    assert "no address" in refused("bridge", "osc", "--to", "nine")
