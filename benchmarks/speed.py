"""Times what users call, on an idle machine: python -m benchmarks.speed [kernels] [step] [files] [commands] [live]

With NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma it is held to AVX2; `step` does that once by itself.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import latency
from benchmarks.peers import CHANNELS, LENGTH, TEMPLATES, plain_sweep_seconds, seconds, times
from benchmarks.protocols import cut_after, data, folder, heading, show
from gestured import Recognizer, load_model, read_recording, save_model
from gestured_drivers.files import skel, write_recording
from gestured_drivers.motion.performer import perform
from gestured_models.kernels.dtw import Template, pack, pairwise_costs, subsequence_costs
from gestured_models.method import TrainOptions
from gestured_models.methods.sss_paper.training.classifiers import Sums, squared_l2
from gestured_models.training import classifier, train
from tests.support import GESTURED, together

WORK = Path(tempfile.gettempdir(), "gestured-benchmarks")
# A process inherits its parent's peak memory, so a small one starts it.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


def kernels():
    from dtaidistance import dtw
    from dtaidistance.subsequence.dtw import subsequence_alignment
    from sklearn.linear_model import Ridge
    from tslearn.metrics import subsequence_cost_matrix

    rng = np.random.default_rng(1)
    dictionary = pack([Template(index % CHANNELS, rng.random(LENGTH, np.float32)) for index in range(TEMPLATES)])
    frames, query, series = rng.random((3000, CHANNELS), np.float32), rng.random(LENGTH), rng.random(20_000)
    ours = seconds(lambda: subsequence_costs(dictionary, frames, np.array([len(frames) - 1]))) / len(frames)
    heading("Kernel", "Peer", "Faster by")
    show(
        f"Sweep of {TEMPLATES:,} × {LENGTH}, {1e6 * ours:.1f} µs",
        "a plain numba loop",
        times(plain_sweep_seconds() / ours),
    )
    for name, job in (
        ("dtaidistance's C, per cell", lambda: subsequence_alignment(query, series, penalty=0, use_c=True).align()),
        ("tslearn, per cell", lambda: subsequence_cost_matrix(query[:, None], series[:, None])),
    ):
        show("The same", name, times(seconds(job) / len(series) * TEMPLATES / ours))
    for name, lengths in (("of 35 frames", [LENGTH] * 256), ("of 20 to 120 frames", rng.integers(20, 120, 128))):
        sequences = [rng.random(length) for length in lengths]
        theirs = seconds(partial(dtw.distance_matrix, sequences, use_c=True, parallel=False), 1)
        show(
            f"Pairwise DTW, {len(sequences)} series {name}",
            "dtaidistance's C",
            times(theirs / seconds(partial(pairwise_costs, sequences))),
        )
    features, targets = rng.random((20_000, 1000), np.float32), rng.random((20_000, 12), np.float32)
    theirs = seconds(lambda: [Ridge(penalty).fit(features, targets) for penalty in (1, 10, 100)], 1)
    show(
        "Ridge regression at three penalties",
        "scikit-learn",
        times(
            theirs
            / seconds(
                lambda: [squared_l2(sums, each) for sums in [Sums.of(features, targets)] for each in (1, 10, 100)], 1
            )
        ),
    )


def model_of(method, gestures):
    """Trained once, on three performances of each gesture. Fifty are several people's, each under its own name."""
    path = WORK / f"{method}-{gestures}.model"
    if not path.exists():
        firsts = {
            (each.person, each.labels[0].gesture): each for each in data("msrc12", "1,3,5,7,9") if len(each.labels) > 5
        }
        taught = [cut_after(each, 3)[0] for _, each in sorted(firsts.items())]
        if gestures > 12:
            taught = [
                replace(
                    each, labels=tuple(replace(label, gesture=f"{label.gesture}{each.person}") for label in each.labels)
                )
                for each in taught
            ]
        names = sorted({each.labels[0].gesture for each in taught})[:gestures]
        save_model(
            train(
                [each for each in taught if each.labels[0].gesture in names],
                TrainOptions(method, classifier="squared-l2" if method == "sss-paper" else None),
            ),
            path,
        )
    return load_model(path)


def step_seconds(model, bodies):
    """For one frame of real people that the model has not seen."""
    people = [each for each in data("msrc12", "2") if each.tracks and len(each) > 800]
    frames = list(together(*(each.cut(each.tracks[0].frames[0], 800) for each in people[:bodies])))
    recognizer = Recognizer(model)

    def play():
        step = recognizer.fresh().step
        for frame in frames:
            step(frame)

    return seconds(play, 9) / len(frames)


def step():
    plain = plain_sweep_seconds()
    heading("Recognizer.step", "µs", "Faster than a plain sweep for each body by")
    cases = [
        ("sss", 12, 1),
        ("sss", 12, 6),
        ("sss", 1, 1),
        ("sss", 50, 1),
        ("sss-paper", 12, 1),
        ("action-graphs", 12, 1),
    ]
    for method, gestures, bodies in cases:
        ours = step_seconds(model_of(method, gestures), bodies)
        show(f"{method}, {gestures} gestures, {bodies} in view", 1e6 * ours, times(bodies * plain / ours))
    ours = step_seconds(load_model(), 1)
    show("the starter model, 1 in view", 1e6 * ours, times(plain / ours))
    subprocess.run([sys.executable, "-m", "benchmarks.speed", "narrow"], env={**os.environ, **AVX2}, check=True)
    classify, clip = classifier(load_model()), perform(["wave"])
    ours = seconds(lambda: classify(clip)) / len(clip)
    show("classify, for each frame of a clip", 1e6 * ours, times(plain / ours))


def narrow():
    for method in ("sss", "sss-paper"):
        ours = step_seconds(model_of(method, 12), 1)
        show(f"{method}, 12 gestures, held to AVX2", 1e6 * ours, times(plain_sweep_seconds() / ours))


def measured(*arguments, **options):
    """A cold process's seconds and peak megabytes."""
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-Sc", LAUNCHER, *GESTURED, *map(str, arguments)], capture_output=True, check=True, **options
    )
    return time.perf_counter() - began, int(done.stdout) / 1e3


def long_files(hours):
    """A table and a .skel of a real recording, over and over."""
    table, native = WORK / f"{hours:g}h.csv", WORK / f"{hours:g}h.skel"
    if not native.exists():
        real = data("msrc12", "2")[0]
        real = real.cut(real.tracks[0].frames[0], real.tracks[0].frames[0] + 300)
        write_recording(table, real)
        header, *rows = (line.partition(",")[2] for line in table.read_text().splitlines())
        with table.open("w") as text, native.open("wb") as binary:
            text.write(f"time,{header}\n")
            binary.write(skel.OPENING)
            for first in range(0, round(hours * 108_000), len(rows)):
                text.writelines(f"{(first + index) / 30:.6f},{row}\n" for index, row in enumerate(rows))
                binary.write(skel.chunk_of(replace(real, times=(first + np.arange(len(rows))) / 30)))
    return table, native


def files():
    heading("File", "read_recording, s", "Against numpy.loadtxt", "detect from cold: s", "MB")
    for name, hours in (("10 seconds", 1 / 360), ("1 hour", 1), ("10 hours", 10)):
        table, native = long_files(hours)
        theirs = seconds(partial(np.loadtxt, table, delimiter=",", skiprows=1), 1)
        for path in (table, native):
            ours, (cold, memory) = seconds(partial(read_recording, path), 1), measured("detect", path)
            show(f"{name}, {path.suffix}", f"{ours:.3f}", times(theirs / ours), cold, round(memory))
    heading("All of MSRC-12, from cold", "s", "Times real time", "MB")
    length = sum(each.seconds for each in data("msrc12"))
    model_of("sss", 12)
    for command in ("detect", "evaluate"):
        cold, memory = measured(command, folder("msrc12"), "--model", WORK / "sss-12.model")
        show(command, cold, f"{length / cold:,.0f}", round(memory))


def first_output(*command, until="", **options):
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    ) as process:
        next(line for line in process.stdout if until in line)
        took = time.perf_counter() - began
        process.terminate()
    return took


def commands():
    short, free = long_files(1 / 360)[0], ("--publish", "tcp://127.0.0.1:*")
    bare = min(first_output(sys.executable, "-c", "print()") for _ in range(5))
    heading("To first output, from cold", "s", "Against an empty Python")
    cases = {
        "import subscribe": ([sys.executable, "-c", "from gestured import subscribe; print()"], ""),
        **{
            name: ([*GESTURED, *name.split()], "")
            for name in ("--help", "listen", "info", "gestures list", "bridge osc")
        },
        "info FILE": ([*GESTURED, "info", short], ""),
        "convert": ([*GESTURED, "convert", short, WORK / "out.skel", "--force"], ""),
        "classify": ([*GESTURED, "classify", short], ""),
        "doctor": ([*GESTURED, "doctor"], ""),
        "monitor": ([*GESTURED, "monitor", "--port", 0], ""),
        "bridge websocket": ([*GESTURED, "bridge", "websocket", "--port", 0], ""),
        "run, until ready": ([*GESTURED, "run", "--driver", "synthetic", *free], "Publishing"),
        "demo, until ready": ([*GESTURED, "demo", "--port", 0, *free], "Publishing"),
    }
    for name, (command, until) in cases.items():
        took = sorted(first_output(*command, until=until) for _ in range(3))[1]
        show(name, f"{took:.2f}", times(took / bare))
    with tempfile.TemporaryDirectory() as empty:
        took = first_output(
            *cases["run, until ready"][0], until="Publishing", env={**os.environ, "NUMBA_CACHE_DIR": empty}
        )
        show("run, until ready, the first time", f"{took:.2f}", times(took / bare))


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    if sys.argv[1:] != ["narrow"]:  # which times the models of the run that starts it
        for stale in WORK.glob("*.model"):
            stale.unlink()
    parts = {"kernels": kernels, "step": step, "files": files, "commands": commands, "live": latency.main}
    for part in sys.argv[1:] or parts:
        {**parts, "narrow": narrow}[part]()
