import asyncio
import shutil
import socket

import aiohttp
import pytest
from pythonosc.osc_message import OscMessage

from gestured.bridges.osc import messages
from gestured.events import GestureEvent
from tests.support import GESTURED, refused, require, running


def test_osc_reaches_a_real_receiver(gestured_replay, take):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(20)
        with running(*GESTURED, "bridge", "osc", "--to", receiver.getsockname()[1], "--connect", gestured_replay(take)):
            got = [OscMessage(receiver.recv(9999))]
            while got[-1].params[:2] != [1, "left"]:
                got.append(OscMessage(receiver.recv(9999)))
    gestures = [each for each in got if each.address.startswith("/gesture/")]
    assert [each.address for each in gestures] == ["/gesture/wave", "/gesture/kick", "/gesture/clap"]
    assert gestures[0].params[:3:2] == [1, "right"]
    assert any(each.address == "/progress/wave" for each in got)


def test_a_name_cannot_act_as_an_osc_pattern():
    event = GestureEvent(run="", seq=1, time=0, received=0, gesture="hé ho", body=1, confidence=1, side=None, start=0)
    assert list(messages(event)) == [("/gesture/h__ho", [1, 1, "", "hé ho", 0])]


def test_the_websocket_gives_json_to_allowed_origins_only(gestured_replay, take):
    async def talk(url):
        async with aiohttp.ClientSession() as session:
            for headers in ({"Origin": "https://evil.example"}, {"Origin": "null"}, {"Host": "evil.example"}):
                with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                    await session.ws_connect(url, headers=headers)
            async with session.ws_connect(url + "?gestures=kick,clap", origin="https://game.example") as client:
                return [await client.receive_json(timeout=20) for _ in range(2)]

    with running(
        *GESTURED,
        "bridge",
        "websocket",
        "--port",
        0,
        "--origin",
        "https://game.example",
        "--connect",
        gestured_replay(take),
    ) as bridge:
        events = asyncio.run(talk(bridge.stdout.readline().split()[-1]))
    assert [(event["type"], event["gesture"]) for event in events] == [("gesture", "kick"), ("gesture", "clap")]


@pytest.fixture
def keys_seen(monkeypatch):
    """What an X server gives to a real window, as ("press" or "release", key)."""
    require(shutil.which("Xvfb") and shutil.which("xev"), "Xvfb and xev")
    with running("Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-screen", 0, "200x200x24") as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        with running("stdbuf", "-oL", "xev", "-geometry", "200x200+0+0", "-event", "keyboard") as window:

            def events():
                for line in window.stdout:
                    if line.startswith("Key"):
                        kind = line.split()[0][3:].lower()
                    elif "(keysym" in line:
                        yield kind, line.split("(keysym")[1].split(")")[0].split()[-1]

            yield events()


def test_gestures_press_the_configured_keys(keys_seen, gestured_replay, take, own_home):
    (own_home / "gestured.toml").write_text(
        '[keys]\n"wave:left" = "q"\n"wave:right" = "Right"\nkick = "ctrl + z"\nclap = "x"'
    )
    with running(*GESTURED, "bridge", "keys", "--map", "clap=space", "--connect", gestured_replay(take)):
        seen = [next(keys_seen) for _ in range(8)]
    assert [f"{kind[0]} {key}" for kind, key in seen] == [
        "p Right",
        "r Right",
        "p Control_L",
        "p z",
        "r z",
        "r Control_L",
        "p space",
        "r space",
    ]


def test_a_killed_bridge_leaves_no_key_held(keys_seen, gestured_replay, take):
    with running(*GESTURED, "bridge", "keys", "--map", "wave=a", "--connect", gestured_replay(take)) as bridge:
        assert next(keys_seen) == ("press", "a")
        bridge.kill()
        assert next(keys_seen) == ("release", "a")
    assert "did you mean space?" in refused("bridge", "keys", "--map", "wave=spaec")
