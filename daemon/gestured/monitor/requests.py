"""What the page sends, and how it is answered."""

import asyncio
from collections.abc import Callable
from typing import Annotated, TypeAlias, TypeVar

import msgspec
from aiohttp import web

from gestured.commands._flags import with_flags
from gestured.monitor.editor import Conflict
from gestured.monitor.memory import Mark
from gestured.teaching.draft import Draft
from gestured_drivers.errors import InputError
from gestured_drivers.recording import Label
from gestured_models.errors import ModelError

LARGEST_REQUEST = 16_000_000  # bytes; over 100,000 labels
Asked = TypeVar("Asked")


class Lesson(msgspec.Struct):
    name: str
    either_side: bool = False
    pose: bool = False


class Correction(Mark):
    name: str  # what it really was


class Labels(msgspec.Struct):
    labels: Annotated[list[Label], msgspec.Meta(max_length=100_000)]
    version: str = ""  # of the file when it was read


class Undo(msgspec.Struct):
    what: str  # the change that the page takes for the last one


class Training(msgspec.Struct):
    held_out: str | None = None  # the key of a recording


class Switch(msgspec.Struct, tag="switch"):
    name: str
    on: bool

    def __str__(self) -> str:
        return f"switching {self.name} {'on' if self.on else 'off'}"

    def __call__(self, draft: Draft) -> None:
        draft.switch(self.name, on=self.on)


class Sensitivity(msgspec.Struct, tag="sensitivity"):
    name: str
    value: float

    def __str__(self) -> str:
        return f"setting the sensitivity of {self.name} to {self.value:g}"

    def __call__(self, draft: Draft) -> None:
        draft.set_sensitivity(self.name, self.value)


class Delete(msgspec.Struct, tag="delete"):
    name: str
    path: str

    def __str__(self) -> str:
        return f"deleting a take of {self.name}"

    def __call__(self, draft: Draft) -> None:
        draft.delete(self.path)


class Remove(msgspec.Struct, tag="remove"):
    name: str

    def __str__(self) -> str:
        return f"removing {self.name}"

    def __call__(self, draft: Draft) -> None:
        draft.remove(self.name)


Edit: TypeAlias = Switch | Sensitivity | Delete | Remove  # each describes itself, and makes itself to a draft


class Change(msgspec.Struct):
    edit: Edit


async def asked(request: web.Request, kind: type[Asked]) -> Asked:
    if request.content_type != "application/json":  # which a form on another site cannot send
        raise web.HTTPUnsupportedMediaType(text="Send application/json")
    return msgspec.json.decode(await request.read(), type=kind)


def as_json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


async def answer(work: Callable[[], object]) -> web.Response:
    """Off the server's thread, which has frames to forward."""
    try:
        return await asyncio.to_thread(lambda: as_json(work()))
    except Conflict as error:
        raise web.HTTPConflict(text=str(error)) from error
    except (InputError, ModelError) as error:
        raise web.HTTPBadRequest(text=with_flags(str(error)).encode(errors="replace").decode()) from error
