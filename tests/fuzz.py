"""Mangles good input for each reader that is ours: python -m tests.fuzz SECONDS [READER...]

A reader may accept or refuse. Any other exception, a warning, or a slow answer is a fault.
"""

import json
import logging
import random
import re
import socket
import sys
import tempfile
import time
import warnings
import zlib
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from gestured import Recognizer, load_model, read_recording, save_model, subscribe
from gestured.config import load_config
from gestured.events import SkeletonEvent
from gestured.service.skeletons import FrameStream, skeletons_of
from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.files import skel
from gestured_drivers.files.labels import carry_labels, read_labels, update_labels
from gestured_drivers.recording import Label
from gestured_drivers.sources.osceleton import OSCeleton
from gestured_drivers.vision.video import video_shots
from gestured_models.errors import ModelError
from gestured_models.method import METHODS, TrainOptions
from gestured_models.model import Model
from gestured_models.training import classifier, train
from tests.drivers import test_files, test_osceleton, test_tables
from tests.drivers.vision.footage import require_pose_model, write_video
from tests.models.test_methods import TAUGHT
from tests.support import free_port

CLEAN = test_files.CLEAN
SLOW = 5  # seconds
TOKENS = [
    b"",
    b"nan",
    b"inf",
    b"-1",
    b"0",
    b"1e308",
    b"9" * 30,
    b'"',
    b",",
    b";",
    b"\n",
    b"\t",
    b"\0",
    b"\xff" * 4,
    b":",
    b"[",
    b"{}",
    b"null",
    b"[]",
    "²".encode(),
]


def mangled(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5, 30])):
        at, kind = rng.randrange(min(len(data), rng.choice([300, 10**9])) + 1), rng.randrange(6)
        if kind == 0:
            del data[at : at + rng.choice([1, 10, 1000, 10**9])]
        elif kind == 1:
            data[at:at] = data[rng.randrange(len(data) + 1) :][: rng.choice([5, 100, 2000])]
        elif kind == 2:
            data[at : at + 1] = rng.randbytes(1)
        else:
            word = re.compile(rb"[\w.+-]*").match(data, at)
            data[at : word.end()] = rng.choice(TOKENS)
    return bytes(data)


def from_a_file(name, seeds, read, seal=bytes):
    def attempt(rng, folder):
        (folder / name).write_bytes(seal(mangled(rng, rng.choice(seeds))))
        read(folder / name)

    return attempt


def played(path, recognizer=Recognizer(load_model())):  # noqa: B008
    recording = read_recording(path)
    assert len(list(recording)) == len(recording)
    assert np.isfinite(recording.times).all()
    recognizer.fresh().run(recording)


def tables():
    seeds = [each if isinstance(each, bytes) else each.encode() for each in test_tables.SAME.values()]
    header, *rows = test_tables.text_of().splitlines()
    seeds.append(
        "\n".join(
            [
                f"body,frame,{header},Head_state,LeftHandState,RightHandState",
                *(f"{body},1,{row},2,open,3" for row in rows for body in (1, 2)),
            ]
        ).encode()
    )
    return from_a_file("take.csv", [each[:6000] for each in seeds], played)


def published():
    attempts = [
        from_a_file(
            "P1_1_1_p01.csv",
            [b"".join(b"%d" % (33333 * row) + b" 0.1 0.2 2.5 1" * 20 + b"\n" for row in range(5))],
            played,
        ),
        from_a_file("a01_s01_e01_realworld.txt", [b"100 200 2500\n" * 45], played),
        from_a_file("Seq1_1.csv", [b"header\n" + (b"0.1 0.2 2.5;" * 20 + b"1\n") * 4], played),
    ]
    return lambda rng, folder: rng.choice(attempts)(rng, folder)


def relabelled(path):
    changed = [replace(label, end=label.end + 1, body=1) for label in read_labels(path)[1:]] + [Label("new", 0, 1, 0.5)]
    later = tuple(replace(label, end=label.end + 3**at) for at, label in enumerate(read_labels(path)))
    carry_labels(path, copy := path.with_name("b.labels.csv"), later)
    update_labels(path, changed)
    try:
        assert sorted(label.gesture for label in read_labels(copy)) == sorted(label.gesture for label in later)
        assert sorted(label.gesture for label in read_labels(path)) == sorted(label.gesture for label in changed)
    except InputError as error:
        raise AssertionError(error) from error


def labels():
    return from_a_file(
        "a.labels.csv",
        [
            b"gesture,start,end,point\nwave,1.5,0:03,2\nkick,4,5,\n",
            b"Label;Start ms;End ms;Body\nwave;1,5;3;2\nSum;1,5;3",
        ],
        relabelled,
    )


def configuration():
    return from_a_file(
        "gestured.toml",
        [b"model = 'a'\n[gestures]\nwave = 0.1\n[driver]\nname = 'replay'\nsource = ['a']\n[players]\nx = [1, 2]\n"],
        load_config,
    )


def json_frames():
    frames = [test_files.node_kinect2_frame(frame) for frame in CLEAN.cut(0, 2)]
    azure = test_files.AZURE_JSON["kinectron"][:5], {"frames": test_files.AZURE_JSON["offline_processor"]["frames"][:5]}
    return from_a_file(
        "take.json",
        [
            json.dumps(each).encode()
            for each in (frames, [frame["bodies"][1] for frame in frames], {"frames": frames}, *azure)
        ],
        played,
    )


def native():
    def sealed(payload):
        return (
            skel.OPENING
            + skel._CHUNK_HEAD.pack(len(payload), skel._length_check(len(payload)), zlib.crc32(payload))
            + payload
        )

    chunk = skel.chunk_of(CLEAN.cut(0, 2))
    attempts = [
        from_a_file("take.skel", [skel.OPENING + 2 * chunk], played),
        from_a_file("take.skel", [chunk[12:]], played, sealed),
    ]
    return lambda rng, folder: rng.choice(attempts)(rng, folder)


def models():
    """The checksum would catch mangled bytes, so this mangles the description and the arrays beneath it."""
    trained = [train(TAUGHT[:1], TrainOptions(method)) for method in METHODS]
    for model in trained:  # so that compiling is not taken for a slow answer
        Recognizer(model).run(CLEAN)
        classifier(model)(CLEAN)

    def attempt(rng, folder):
        model = rng.choice(trained)
        description, arrays, name = (
            model.description,
            dict(model.arrays),
            rng.choice([name for name, array in model.arrays.items() if array.size]),
        )
        if rng.random() < 0.3:
            with suppress(msgspec.DecodeError, UnicodeError):
                description = msgspec.json.decode(
                    mangled(rng, msgspec.json.encode(description)), type=type(description)
                )
        elif rng.random() < 0.3:
            arrays[name] = rng.choice([arrays[name][:0], arrays[name][1:], arrays[name].ravel(), arrays[name][::-1]])
        else:
            arrays[name] = arrays[name].copy()
            arrays[name].flat[rng.randrange(arrays[name].size)] = np.array(
                rng.choice([-1, 0, 1, 31, 999, -(10**9), 10**14])
            ).astype(arrays[name].dtype)
        save_model(Model(description, arrays), folder / "my.model")
        with np.errstate(all="ignore"):
            Recognizer(load_model(folder / "my.model")).run(CLEAN)
            classifier(load_model(folder / "my.model"))(CLEAN)

    return attempt


def video():
    require_pose_model()
    images = list(np.random.default_rng(0).integers(0, 256, (4, 16, 16, 3), np.uint8))
    with tempfile.TemporaryDirectory() as folder:
        seeds = [write_video(Path(folder, f"clip.{kind}"), images).read_bytes() for kind in ("mp4", "mkv", "avi")]

    def read(path):
        times = [shot.time for shot in video_shots(path, 65)]
        assert np.isfinite(times).all()
        assert (np.diff(times) > 0).all()

    return from_a_file("clip.mp4", seeds, read)


def osc():
    port, sender = free_port(socket.SOCK_DGRAM), socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    driver, seed = OSCeleton(DriverSettings((str(port),))), next(test_osceleton.bundles(test_osceleton.FRAME))

    def attempt(rng, _):
        sender.sendto(mangled(rng, seed), ("127.0.0.1", port))
        assert (frame := driver.read(0)) is None or all(np.isfinite(body.positions).all() for body in frame.bodies)

    return attempt


def relay():
    bodies, recognizer, stream = skeletons_of(next(iter(CLEAN))), Recognizer(load_model()), FrameStream()
    seed = msgspec.msgpack.encode(SkeletonEvent(run="a", seq=1, time=0, received=0, layout="kinect2", bodies=bodies))
    subscription = subscribe(f"tcp://127.0.0.1:{free_port()}", topics="skeleton", on_notice=lambda _: None)

    def attempt(rng, _):
        event = subscription._accept([b"skeleton/", mangled(rng, seed)])
        if isinstance(event, SkeletonEvent) and (frame := stream.frame(event)):
            recognizer.step(frame)
            skel.chunk_of(CLEAN.of_frames(frame.layout, [frame]))

    return attempt


READERS = {
    each.__name__: each
    for each in (tables, published, labels, configuration, json_frames, native, models, video, osc, relay)
}


def faults(reader, seeds, folder):
    """The first seed of each distinct fault."""
    attempt, found = READERS[reader](), {}
    for seed in seeds:
        began = time.monotonic()
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning), suppress(InputError, ModelError):
                attempt(random.Random(seed), folder)
            assert time.monotonic() - began < SLOW, "slow"
        except Exception as error:
            trace = error.__traceback__
            while trace.tb_next and "site-packages" not in trace.tb_next.tb_frame.f_code.co_filename:
                trace = trace.tb_next
            found.setdefault(
                f"{Path(trace.tb_frame.f_code.co_filename).name}:{trace.tb_lineno} {type(error).__name__}",
                (seed, str(error)[:100]),
            )
    return found


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (4 << 30,) * 2)
    logging.disable()
    for name in sys.argv[2:] or READERS:
        with tempfile.TemporaryDirectory() as scratch:
            end, tried = time.monotonic() + float(sys.argv[1]), count()
            print(
                name,
                faults(
                    name,
                    iter(lambda end=end, tried=tried: next(tried) if time.monotonic() < end else None, None),
                    Path(scratch),
                ),
                f"in {next(tried):,} cases",
                flush=True,
            )
