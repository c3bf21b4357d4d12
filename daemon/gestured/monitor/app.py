"""The monitor's routes. A request never names a file: it picks one, by number, from those that were offered."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from aiohttp import web

from gestured.bridges.web import event_socket, guard
from gestured.client import Source
from gestured.monitor.editor import Editor
from gestured.monitor.tutor import Tutor
from gestured_drivers.recording import Label
from gestured_drivers.skeleton import LAYOUTS

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LARGEST_REQUEST = 16_000_000  # bytes; over 100,000 labels
Asked = TypeVar("Asked")


class _Lesson(msgspec.Struct):
    name: str
    either_side: bool = False


class _Correction(msgspec.Struct):
    body: int
    start: float
    time: float
    name: str  # what it really was


class _Labels(msgspec.Struct):
    labels: Annotated[list[Label], msgspec.Meta(max_length=100_000)]
    version: str  # of the file when it was read


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


async def _asked(request: web.Request, kind: type[Asked]) -> Asked:
    if request.content_type != "application/json":  # which a form on another site cannot send
        raise web.HTTPUnsupportedMediaType(text="Send application/json")
    return msgspec.json.decode(await request.read(), type=kind)


def monitor(source: Source, recordings: Sequence[Path] = (), model: Path | None = None) -> web.Application:
    app = web.Application(
        middlewares=[guard(lambda origin, request: origin == f"http://{request.host}")],
        client_max_size=_LARGEST_REQUEST,
    )
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/events", event_socket(source))
    app.add_routes(
        [*_page_routes(source), *_teaching_routes(app, Tutor(source)), *_editing_routes(Editor(recordings, model))]
    )
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _page_routes(source: Source) -> web.RouteTableDef:
    routes = web.RouteTableDef()
    files = {path.name: path for path in _STATIC.iterdir()}

    @routes.get("/api/setup")
    async def setup(_: web.Request) -> web.Response:
        return _json({"endpoint": source.endpoint, "layouts": LAYOUTS})

    @routes.get("/{name:[a-z.]*}")
    async def static(request: web.Request) -> web.Response:
        if not (path := files.get(request.match_info["name"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")

    return routes


def _teaching_routes(app: web.Application, tutor: Tutor) -> web.RouteTableDef:
    routes = web.RouteTableDef()

    async def while_serving(_: web.Application) -> AsyncIterator[None]:
        remembering = asyncio.create_task(tutor.remember())
        yield
        tutor.cancel()
        remembering.cancel()

    app.cleanup_ctx.append(while_serving)

    @routes.get("/api/lesson")
    async def lesson(_: web.Request) -> web.Response:
        return _json(tutor.state)

    @routes.post("/api/lesson")
    async def begin(request: web.Request) -> web.Response:
        asked = await _asked(request, _Lesson)
        tutor.teach(asked.name.strip(), asked.either_side)
        return _json(tutor.state)

    @routes.delete("/api/lesson")
    async def cancel(_: web.Request) -> web.Response:
        tutor.cancel()
        return _json(tutor.state)

    @routes.post("/api/correction")
    async def correct(request: web.Request) -> web.Response:
        asked = await _asked(request, _Correction)
        tutor.correct(asked.body, asked.start, asked.time, asked.name.strip())
        return _json(tutor.state)

    return routes


def _editing_routes(editor: Editor) -> web.RouteTableDef:
    routes = web.RouteTableDef()
    one = r"/api/recordings/{number:\d{1,9}}"

    @routes.get("/api/recordings")
    async def listing(_: web.Request) -> web.Response:
        return _json(editor.listing())

    @routes.get(one)
    async def summary(request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(editor.open, int(request.match_info["number"])))

    @routes.get(one + r"/frames/{page:\d{1,9}}")
    async def frames(request: web.Request) -> web.Response:
        return _json(
            await asyncio.to_thread(editor.page, int(request.match_info["number"]), int(request.match_info["page"]))
        )

    @routes.get(one + "/detections")
    async def detections(request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(editor.detections, int(request.match_info["number"])))

    @routes.put(one + "/labels")
    async def save(request: web.Request) -> web.Response:
        asked = await _asked(request, _Labels)
        return _json(
            await asyncio.to_thread(editor.save, int(request.match_info["number"]), asked.labels, asked.version)
        )

    return routes
