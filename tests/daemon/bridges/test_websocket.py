import asyncio

import aiohttp
import pytest

from tests.daemon.bridges.rig import PATIENCE
from tests.support import GESTURED, running


def test_a_replay_comes_as_json_to_allowed_origins_only(gestured_replay, take):
    async def talk(url):
        async with aiohttp.ClientSession() as session:
            for headers in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Host": "other.example"}):
                with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                    await session.ws_connect(url, headers=headers)
            with pytest.raises(aiohttp.WSServerHandshakeError, match="400"):
                await session.ws_connect(url + "?topics=gestrue")
            async with session.ws_connect(url + "?gestures=kick,clap", origin="https://game.example") as client:
                return [await client.receive_json(timeout=PATIENCE) for _ in range(2)]

    options = "--port", 0, "--origin", "https://game.example", "--connect", gestured_replay(take)
    with running(*GESTURED, "bridge", "websocket", *options) as bridge:
        events = asyncio.run(talk(bridge.stdout.readline().split()[-1]))
    assert [(event["type"], event["gesture"]) for event in events] == [("gesture", "kick"), ("gesture", "clap")]


def test_each_client_gets_the_topics_that_it_chose(daemon):
    async def talk(url):
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(url + "?poses=crouch") as poses,
            session.ws_connect(url + "?topics=measures") as measures,
        ):
            daemon.await_subscriber("pose/crouch/", "measures/")
            daemon.gesture("clap")
            daemon.pose("lean_left", "began")
            daemon.pose("crouch", "began", player=2)
            daemon.measures(lean=12.5)
            return [await client.receive_json(timeout=PATIENCE) for client in (poses, measures)]

    with running(*GESTURED, "bridge", "websocket", "--port", 0, "--connect", daemon.endpoint) as bridge:
        pose, measures = asyncio.run(talk(bridge.stdout.readline().split()[-1]))
    assert (pose["pose"], pose["state"], pose["player"]) == ("crouch", "began", 2)
    assert measures["bodies"][0]["values"]["lean"] == 12.5
