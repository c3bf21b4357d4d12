"""The monitor's routes. A request never names a file of its choice: it picks one of those that were offered."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import partial
from pathlib import Path

from aiohttp import web

from gestured.bridges.web import event_socket, guard
from gestured.client import Source
from gestured.monitor import catalogue, requests
from gestured.monitor.editor import Editor
from gestured.monitor.jobs import Jobs
from gestured.monitor.memory import Mark, Memory
from gestured.monitor.requests import answer, as_json, asked
from gestured.monitor.training import Trainer
from gestured.monitor.tutor import Tutor
from gestured.teaching.library import Library
from gestured.teaching.session import Syllabus
from gestured_drivers.files.corpus import Entry
from gestured_drivers.skeleton import LAYOUTS

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_RECORDING = "/api/recordings/{key:[0-9a-f]+}"
_AROUND = 1.0  # seconds before and after a marked event that its dialog plays


def monitor(source: Source, recordings: Sequence[Entry] = (), model: Path | None = None) -> web.Application:
    app = web.Application(
        middlewares=[guard(lambda origin, request: origin == f"http://{request.host}")],
        client_max_size=requests.LARGEST_REQUEST,
    )
    memory, jobs, editor = Memory(source), Jobs(), Editor(recordings, model)
    tutor = Tutor(source, memory, jobs)

    async def while_serving(_: web.Application) -> AsyncIterator[None]:
        remembering = asyncio.create_task(memory.remember())
        yield
        jobs.cancel()
        remembering.cancel()

    app.cleanup_ctx.append(while_serving)
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/events", event_socket(source))
    app.add_routes([*_page_routes(source), *_job_routes(jobs, tutor, Trainer(editor))])
    app.add_routes([*_watching_routes(memory), *_editing_routes(editor)])
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


def _page_routes(source: Source) -> web.RouteTableDef:
    routes = web.RouteTableDef()
    files = {path.name: path for path in _STATIC.iterdir()}
    layouts = {name: {"joints": each.joints, "parents": each.parents} for name, each in LAYOUTS.items()}

    @routes.get("/api/setup")
    async def setup(_: web.Request) -> web.Response:
        return as_json({"endpoint": source.endpoint, "layouts": layouts})

    @routes.get("/{name:[a-z.]*}")
    async def static(request: web.Request) -> web.Response:
        if not (path := files.get(request.match_info["name"] or "index.html")):
            raise web.HTTPNotFound
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")

    return routes


def _job_routes(jobs: Jobs, tutor: Tutor, trainer: Trainer) -> web.RouteTableDef:
    """Each answers with the state of the job."""
    routes = web.RouteTableDef()

    @routes.get("/api/job")
    async def state(_: web.Request) -> web.Response:
        return as_json(jobs.state)

    @routes.delete("/api/job")
    async def cancel(_: web.Request) -> web.Response:
        jobs.cancel()
        return as_json(jobs.state)

    @routes.post("/api/lesson")
    async def lesson(request: web.Request) -> web.Response:
        wanted = await asked(request, requests.Lesson)
        tutor.teach(Syllabus(wanted.name.strip(), either_side=wanted.either_side, pose=wanted.pose))
        return as_json(jobs.state)

    @routes.post("/api/correction")
    async def correct(request: web.Request) -> web.Response:
        wanted = await asked(request, requests.Correction)
        tutor.correct(wanted, wanted.name.strip())
        return as_json(jobs.state)

    @routes.post("/api/library")
    async def change(request: web.Request) -> web.Response:
        edit = (await asked(request, requests.Change)).edit
        tutor.change(str(edit), edit)
        return as_json(jobs.state)

    @routes.post("/api/library/undo")
    async def undo(request: web.Request) -> web.Response:
        tutor.undo((await asked(request, requests.Undo)).what)
        return as_json(jobs.state)

    @routes.post(_RECORDING + "/copy")
    async def copy(request: web.Request) -> web.Response:
        await asked(request, dict)
        tutor.change("adding a recording", partial(trainer.copy, request.match_info["key"]), trainer.show_library)
        return as_json(jobs.state)

    @routes.post("/api/training")
    async def train(request: web.Request) -> web.Response:
        held_out = (await asked(request, requests.Training)).held_out
        jobs.start("Training", lambda: trainer.train(held_out, jobs.on_progress))
        return as_json(jobs.state)

    return routes


def _watching_routes(memory: Memory) -> web.RouteTableDef:
    routes, library = web.RouteTableDef(), Library()

    @routes.get("/api/library")
    async def listing(_: web.Request) -> web.Response:
        return await answer(lambda: catalogue.catalogue(library))

    @routes.get("/api/library/take")
    async def take(request: web.Request) -> web.Response:
        return await answer(lambda: catalogue.take_animation(library, request.query.get("path", "")))

    @routes.get("/api/animations/{kind:gesture|pose}/{name}")
    async def shipped(request: web.Request) -> web.Response:
        return await answer(lambda: catalogue.shipped_animation(**request.match_info))

    @routes.post("/api/animations/event")
    async def event(request: web.Request) -> web.Response:
        mark = await asked(request, Mark)
        shown = (mark.start - _AROUND, mark.time + _AROUND)
        return await answer(lambda: catalogue.animation(memory.marked(mark).frames.between(*shown)))

    return routes


def _editing_routes(editor: Editor) -> web.RouteTableDef:
    routes = web.RouteTableDef()

    @routes.get("/api/recordings")
    async def listing(_: web.Request) -> web.Response:
        return await answer(editor.listing)

    @routes.get(_RECORDING)
    async def summary(request: web.Request) -> web.Response:
        return await answer(lambda: editor.open(request.match_info["key"]))

    @routes.get(_RECORDING + r"/frames/{page:\d{1,9}}")
    async def frames(request: web.Request) -> web.Response:
        return await answer(lambda: editor.page(request.match_info["key"], int(request.match_info["page"])))

    @routes.get(_RECORDING + "/progress")
    async def progress(request: web.Request) -> web.Response:
        return as_json(editor.progress.get(request.match_info["key"]))

    @routes.get(_RECORDING + "/video")
    async def video(request: web.Request) -> web.FileResponse:
        if not (entry := editor.entry(request.match_info["key"])).is_video:
            raise web.HTTPNotFound
        return web.FileResponse(entry.path)

    @routes.get(_RECORDING + "/detections")
    async def detections(request: web.Request) -> web.Response:
        return await answer(lambda: editor.detections(request.match_info["key"]))

    @routes.post(_RECORDING + "/errors")
    async def errors(request: web.Request) -> web.Response:
        labels = (await asked(request, requests.Labels)).labels
        return await answer(lambda: editor.errors(request.match_info["key"], labels))

    @routes.put(_RECORDING + "/labels")
    async def save(request: web.Request) -> web.Response:
        wanted = await asked(request, requests.Labels)
        return await answer(lambda: editor.save(request.match_info["key"], wanted.labels, wanted.version))

    return routes
