"""Who gets in, who is put out, and what binding may replace. The publisher runs in the test's own process."""

import re
import shutil
import socket
import threading
from contextlib import ExitStack

import pytest
import zmq

from gestured.client import Subscription
from gestured.config import PublishConfig
from gestured.events import BodyEvent
from gestured.service.keys import generate, secure_client
from gestured.service.publisher import Publisher
from gestured.testing import Daemon
from gestured_drivers.errors import InputError
from tests.support import on_linux, refused, until


class Keyed:
    """A publisher with keys, and clients of it."""

    def __init__(self, folder, endpoint, stack):
        self.folder, self.allowed, self._stack = folder, folder / "allowed", stack
        self.allowed.mkdir()
        self.public, secret = generate(folder, "daemon")
        self.publish(PublishConfig(endpoint, str(secret), str(self.allowed)))

    def publish(self, config):
        self.publisher = Publisher(config, threading.Event())
        self._stack.callback(self.publisher.close, 0)

    def client(self, name):
        key = generate(self.folder, name)[1]
        return self._stack.enter_context(
            Subscription(self.publisher.endpoint, topics="body", key=key, server_key=self.public)
        )

    def allow(self, name):
        shutil.copy(self.folder / f"{name}.key", self.allowed)

    def beat(self):
        self.publisher.take_subscriptions()
        self.publisher.send(BodyEvent, body=1, state="entered")
        return True


@pytest.fixture(params=["tcp"])
def keyed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    with ExitStack() as stack:
        yield Keyed(folder, {"tcp": "tcp://127.0.0.1:*", "ipc": f"ipc://{folder}/socket"}[request.param], stack)


@pytest.mark.parametrize(
    ("keyed", "can_drop_one"),
    [pytest.param("tcp", True, marks=on_linux), pytest.param("ipc", True, marks=on_linux), ("tcp", False)],
    indirect=["keyed"],
)
def test_deleting_a_key_cuts_off_only_that_client(keyed, can_drop_one, caplog, monkeypatch):
    monkeypatch.setattr("gestured.service.admission._CAN_DROP_ONE", can_drop_one)
    caplog.set_level("INFO")
    friend, former = keyed.client("friend"), keyed.client("former")
    for name, client in (("friend", friend), ("former", former)):
        keyed.allow(name)
        until(lambda client=client: keyed.beat() and client.poll(), 20)
    (keyed.allowed / "former.key").unlink()
    until(lambda: keyed.beat() and "Disconnected a client" in caplog.text)
    caplog.clear()
    until(lambda: keyed.beat() and "Refused a client" in caplog.text)  # as it comes back
    former.poll(), friend.poll()  # what was on its way
    for _ in range(20):
        until(lambda: keyed.beat() and friend.poll())
    assert former.poll() == []
    assert friend.missed == 0 or not can_drop_one


def test_any_refused_zeromq_client_gets_in_once_its_key_is_added(keyed, caplog):
    with zmq.Context.instance().socket(zmq.SUB) as plain:
        secure_client(plain, generate(keyed.folder, "late")[1], keyed.public)
        plain.subscribe("body/")
        plain.connect(keyed.publisher.endpoint)
        until(lambda: keyed.beat() and "Refused a client" in caplog.text)
        assert not plain.poll(100)
        keyed.allow("late")
        until(lambda: keyed.beat() and plain.poll(0), 20)


def test_a_client_that_failed_the_handshake_reaches_the_next_daemon(keyed):
    """Keys on one side only: ZeroMQ itself never tries again after that."""
    endpoint, notices = keyed.publisher.endpoint, []
    with Subscription(endpoint, topics="body", on_notice=notices.append) as keyless:
        until(lambda: keyed.beat() and not keyless.poll() and notices)
        keyed.publisher.close(0)
        keyed.publish(PublishConfig(endpoint))
        until(lambda: keyed.beat() and keyless.poll(), 20)


def test_a_refused_relay_gets_in_once_its_key_is_added(keyed, caplog):
    keys = "--relay-key", generate(keyed.folder, "relay")[1], "--relay-server-key", keyed.public
    with Daemon("run", "--driver", "relay", "--source", keyed.publisher.endpoint, *keys):
        until(lambda: "Refused a client" in caplog.text, 20)
        keyed.allow("relay")
        until(lambda: keyed.beat() and keyed.publisher.wants("skeleton/"), 20)


def test_publishing_never_replaces_a_file(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    assert "not a socket" in refused("run", "--driver", "synthetic", "--publish", f"ipc://{notes}")
    assert notes.read_text() == "mine"


@on_linux
def test_publishing_takes_over_only_an_abandoned_socket(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ipc")
    (folder / "link").symlink_to(folder / "nowhere")
    with socket.socket(socket.AF_UNIX) as another_program:
        another_program.bind(str(folder / "socket"))
        another_program.listen()
        for name, cause in (("link", "not a socket"), ("socket", "in use by another program")):
            with pytest.raises(InputError, match=cause):
                Publisher(PublishConfig(f"ipc://{folder / name}"), threading.Event())
    Publisher(PublishConfig(f"ipc://{folder}/socket"), threading.Event()).close(0)
    assert (folder / "link").is_symlink()


def test_a_key_with_a_character_that_no_key_has_is_refused(tmp_path):
    _, secret = generate(tmp_path, "daemon")
    secret.write_text(re.sub('secret-key = ".', 'secret-key = "~', secret.read_text()))
    with pytest.raises(InputError, match="is no secret key"):
        Publisher(PublishConfig("tcp://127.0.0.1:*", str(secret), str(tmp_path)), threading.Event())
