"""The examples that print what they receive, against a real daemon."""

import re
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from gestured.events import Player, PlayerEvent
from gestured_drivers.files import write_recording
from gestured_drivers.motion.performer import perform
from gestured_models.body.measure_names import MEASURES
from tests.daemon.bridges.rig import ScriptedDaemon, reserved_port
from tests.support import GESTURED, require, running

EXAMPLES = Path(__file__).parents[2] / "examples"


def lines(process, count):
    return [process.stdout.readline().strip() for _ in range(count)]


def said_before(words, process):
    return "".join(takewhile(lambda line: not line.startswith(words), process.stdout))


def test_the_python_subscriber(gestured_replay, take):
    with running(sys.executable, EXAMPLES / "subscriber.py", gestured_replay(take)) as process:
        assert [line.split()[3] for line in lines(process, 3)] == ["wave", "kick", "clap"]


def test_the_plain_client_needs_nothing_of_gestured(gestured_replay, tmp_path):
    write_recording(take := tmp_path / "take.skel", perform(["clap", "lean_left"]))
    barred = "import runpy, sys; sys.modules['gestured'] = None; runpy.run_path(sys.argv.pop(1))"
    with running(sys.executable, "-c", barred, EXAMPLES / "plain_client.py", gestured_replay(take)) as process:
        said = said_before("the daemon has stopped", process)
    assert re.findall(r"player 1 (\w+ \w+)", said) == ["did clap", "began lean_left", "ended lean_left"]


def test_the_node_client(gestured_replay, take):
    require(
        shutil.which("node") and (EXAMPLES / "node/node_modules").exists(), "Node, and npm install in examples/node"
    )
    with running("node", EXAMPLES / "node/client.js", gestured_replay(take)) as process:
        assert [line.split()[3] for line in lines(process, 3)] == ["wave", "kick", "clap"]


@pytest.fixture(scope="module")
def unity_scene(tmp_path_factory):
    """The Unity script, compiled with stand-ins for Unity's types and its main loop."""
    require(shutil.which("mcs") and shutil.which("mono"), "Mono and its C# compiler, mcs")
    scene = tmp_path_factory.mktemp("unity") / "scene.exe"
    sources = EXAMPLES / "unity/GestureListener.cs", *Path(__file__).with_name("unity").glob("*.cs")
    subprocess.run(["mcs", "-warnaserror", f"-out:{scene}", *sources], check=True)
    return scene


def test_the_unity_script_follows_a_replay(unity_scene, gestured_replay, take):
    with (
        reserved_port() as port,
        running("mono", unity_scene, f"ws://127.0.0.1:{port}/", "timeless") as scene,  # first, so it has to retry
        running(*GESTURED, "bridge", "websocket", "--port", port, "--connect", gestured_replay(take)),
    ):
        said = said_before("player 1 left", scene)
    assert "player 1 joined" in said
    assert re.findall(r"body 1 did (\w+)\nplayer 1 did \1", said) == ["wave", "kick", "clap"]


def test_the_unity_script_keeps_poses_and_measures_and_ends_them_with_the_bridge(unity_scene):
    with (
        ScriptedDaemon() as daemon,
        running(*GESTURED, "bridge", "websocket", "--port", 0, "--connect", daemon.endpoint) as bridge,
        running("mono", unity_scene, bridge.stdout.readline().split()[-1]) as scene,
    ):
        assert lines(scene, 1) == ["alive"]
        daemon.await_subscriber("measures/")
        daemon.measures(lean=-21.0)
        daemon.pose("lean_left", "began")
        assert lines(scene, 1) == ["player 1 began lean_left: held True, lean -21"]
        bridge.kill()
        assert lines(scene, 2) == ["player 1 ended lean_left", "not alive"]


def test_the_unity_script_reports_a_number_that_changes_hands_within_a_frame(unity_scene):
    with (
        ScriptedDaemon() as daemon,
        running(*GESTURED, "bridge", "websocket", "--port", 0, "--connect", daemon.endpoint) as bridge,
        running("mono", unity_scene, bridge.stdout.readline().split()[-1], "timeless") as scene,
    ):
        assert lines(scene, 1) == ["alive"]
        daemon.await_subscriber("player/")
        daemon.players = [Player(1, 4)]
        daemon.status()
        assert lines(scene, 1) == ["player 1 joined"]
        with daemon.at_once():
            daemon.send(PlayerEvent, player=1, body=4, state="left")
            daemon.send(PlayerEvent, player=1, body=5, state="joined")
            daemon.players = [Player(1, 5)]
            daemon.status()
        assert lines(scene, 2) == ["player 1 left", "player 1 joined"]


def test_the_unity_script_declares_every_measure():
    fields = (EXAMPLES / "unity/GestureListener.cs").read_text().partition("class Measures\n")[2]
    assert set(re.findall(r"(\w+)[,;]", fields)) == set(MEASURES)
