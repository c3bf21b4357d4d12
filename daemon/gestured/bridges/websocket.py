"""Events as JSON on a WebSocket, for programs on this machine, pages that it serves, and chosen sites."""

from collections.abc import Sequence

from aiohttp import web

from gestured.bridges.web import event_socket, guard, is_local
from gestured.client import Source


def bridge(source: Source, origins: Sequence[str]) -> web.Application:
    allowed = {origin.rstrip("/").lower() for origin in origins}
    app = web.Application(middlewares=[guard(lambda origin, _: is_local(origin) or origin.lower() in allowed)])
    app.router.add_get("/", event_socket(source))
    return app
