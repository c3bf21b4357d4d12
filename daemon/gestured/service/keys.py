"""CURVE keys, in ZeroMQ's own certificate files: making them, and putting them on sockets."""

import os
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path

import zmq

from gestured_drivers.errors import InputError

_KEY = re.compile(rb"[0-9a-zA-Z.:+=^!/*?&<>()\[\]{}@%$#-]{40}")  # 32 bytes in Z85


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
    if not _KEY.fullmatch(public) or (secret and not _KEY.fullmatch(private or b"")):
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


def secure_server(socket: zmq.Socket[bytes], key: str) -> None:
    socket.curve_publickey, socket.curve_secretkey = _load(key, secret=True)
    socket.curve_server = True


def public_keys(folder: Path) -> set[bytes]:
    """Those of the folder's `.key` files, in Z85. A file that holds no key allows nobody."""
    keys = set()
    with suppress(OSError):
        for path in filter(Path.is_file, folder.glob("*.key")):
            with suppress(InputError, OSError):
                keys.add(_load(path, secret=False)[0])
    return keys
