"""CURVE keys, in ZeroMQ's own certificate files: making them, and putting them on sockets."""

import os
import re
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import zmq

from gestured_drivers.errors import InputError

if TYPE_CHECKING:
    from zmq.auth.thread import ThreadAuthenticator


def generate(folder: Path, name: str) -> tuple[Path, Path]:
    """The public and the secret file. Only its owner can read the secret one."""
    from zmq.auth import create_certificates

    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError(f"{name!r} cannot name a key: use letters, digits, - and _")
    public, secret = folder / f"{name}.key", folder / f"{name}.key_secret"
    if public.exists() or secret.exists():
        raise InputError(f"{public} exists: choose another name, or delete both of its files")
    folder.mkdir(parents=True, exist_ok=True)
    os.close(os.open(secret, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    create_certificates(folder, name)
    return public, secret


def _load(path: str | PathLike[str], *, secret: bool) -> tuple[bytes, bytes]:
    from zmq.auth import load_certificate

    Path(path).stat()
    try:
        public, private = load_certificate(path)
    except ValueError:
        public, private = b"", None
    if len(public) != 40 or (secret and len(private or b"") != 40):
        raise InputError(
            f"{path} is no {'secret ' * secret}key: name the .key{'_secret' * secret} file from gestured keygen"
        )
    return public, private or b""


def secure_client(
    socket: zmq.Socket[bytes], key: str | PathLike[str] | None, server_key: str | PathLike[str] | None
) -> None:
    if key is None or server_key is None:
        raise InputError("a secure connection needs both this client's secret key and the daemon's public key")
    socket.curve_publickey, socket.curve_secretkey = _load(key, secret=True)
    socket.curve_serverkey = _load(server_key, secret=False)[0]


class _Allowed:
    """Reads the folder at each connection, so that a key can be added or removed without a restart."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def callback(self, domain: str, key: bytes) -> bool:
        for path in self._folder.glob("*.key"):
            try:
                if _load(path, secret=False)[0] == key:
                    return True
            except (InputError, OSError):
                continue
        return False


def secure_server(socket: zmq.Socket[bytes], key: str | None, allow: str | None) -> "ThreadAuthenticator":
    """The caller stops the authenticator when it is done with the socket."""
    from zmq.auth.thread import ThreadAuthenticator

    if key is None or allow is None:
        raise InputError(
            "secure publishing needs both --key, a secret key, and --allow, a folder of clients' .key files"
        )
    if not Path(allow).is_dir():
        raise InputError(f"there is no folder {allow}: make it, and copy each client's .key file into it")
    socket.curve_publickey, socket.curve_secretkey = _load(key, secret=True)
    socket.curve_server = True
    authenticator: Any = ThreadAuthenticator(socket.context)
    authenticator.start()
    authenticator.configure_curve_callback(socket.getsockopt_string(zmq.ZAP_DOMAIN), _Allowed(Path(allow)))
    return authenticator  # type: ignore[no-any-return]
