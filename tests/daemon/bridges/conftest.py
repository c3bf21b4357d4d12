import subprocess
from contextlib import ExitStack

import pytest

from tests.daemon.bridges.rig import ScriptedDaemon, patient_bridge, x11_window
from tests.support import running


@pytest.fixture
def daemon():
    with ScriptedDaemon() as scripted:
        yield scripted


@pytest.fixture
def window(monkeypatch):
    with x11_window() as opened:
        monkeypatch.setenv("DISPLAY", opened.name)
        yield opened


@pytest.fixture
def bridge(daemon):
    """Starts a bridge, and returns its process once it has subscribed to the topics."""
    with ExitStack() as stack:

        def start(*arguments, topics=("gesture/", "pose/"), **limits):
            command = patient_bridge(*arguments, "--connect", daemon.endpoint, **limits)
            process = stack.enter_context(running(*command, stderr=subprocess.PIPE, start_new_session=True))
            daemon.await_subscriber(*topics)
            return process

        yield start
