"""A web server for this machine alone, and a daemon's events as JSON on a WebSocket."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from gestured.client import Source, Subscription
from gestured.events import Event
from gestured.service.stopping import stop_on_signals
from gestured_drivers.addresses import is_loopback
from gestured_drivers.errors import InputError
from gestured_models.errors import ModelError

log = logging.getLogger(__name__)

MAX_CLIENTS = 100


def is_local(url: str) -> bool:
    with suppress(ValueError):
        return is_loopback(urlsplit(url).hostname or "")
    return False


def guard(origin_allowed: Callable[[str, web.Request], bool]) -> Middleware:
    """Any site that the user visits can send requests here: by its own name (Host), or by ours (Origin)."""

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        origin = request.headers.get("Origin")
        if not is_local("//" + request.headers.get("Host", "")):
            raise web.HTTPForbidden(text="Use the address 127.0.0.1 or localhost")
        if origin is not None and not origin_allowed(origin, request):
            log.warning("Refused a page from %r", origin[:100])
            raise web.HTTPForbidden(text="Pages from this origin are not allowed")
        try:
            return await handler(request)
        except (InputError, ModelError, msgspec.DecodeError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        except OSError as error:
            raise web.HTTPInternalServerError(text=f"{error.filename}: {error.strerror}") from error

    return guarded


def event_socket(source: Source) -> Handler:
    """Each client has a subscription of its own, so a slow one holds up nobody else."""
    source.check()  # now, not at the first client
    clients: set[web.WebSocketResponse] = set()

    async def handle(request: web.Request) -> web.StreamResponse:
        if len(clients) >= MAX_CLIENTS:
            raise web.HTTPServiceUnavailable(text=f"There are {MAX_CLIENTS} clients already")
        topics = request.query["topics"].split(",") if "topics" in request.query else []
        names = {of: request.query[of].split(",") for of in ("gestures", "poses") if of in request.query}
        client = web.WebSocketResponse(max_msg_size=1024, compress=False)
        with source.subscribe(*topics, **names) as subscription:
            await client.prepare(request)
            clients.add(client)
            forwarding = asyncio.create_task(_forward(subscription, client))
            try:
                async for _ in client:  # the daemon takes no commands
                    pass
            finally:
                clients.discard(client)
                forwarding.cancel()
                await asyncio.wait([forwarding])
        return client

    return handle


async def _forward(subscription: Subscription[Event], client: web.WebSocketResponse) -> None:
    with suppress(ConnectionError):
        async for event in subscription:
            await client.send_frame(msgspec.json.encode(event), web.WSMsgType.TEXT)


def listen_locally(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"port {port} is in use or not allowed: stop what holds it, or give another --port") from error


def serve_locally(app: web.Application, port: int, announcement: str) -> None:
    """Until a signal. The announcement's braces take the address."""
    stop, listener = stop_on_signals(), listen_locally(port)
    print(announcement.format(f"127.0.0.1:{listener.getsockname()[1]}"))
    serve_until(app, listener, stop)


def serve_until(app: web.Application, listener: socket.socket, stop: threading.Event) -> None:
    async def serve() -> None:
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        while not stop.is_set():
            await asyncio.sleep(0.2)
        await runner.cleanup()

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # on Windows too, it can watch ZeroMQ
        runner.run(serve())
