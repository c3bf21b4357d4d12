"""`evaluate`'s results as one web page that needs no other file."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from gestured.evaluation.offline import Trial, scores_of
from gestured.evaluation.summary import gesture_rows, headlines
from gestured.paths import STARTER_NAME
from gestured.service.loading import Loaded
from gestured_drivers.files.saving import replacing
from gestured_models.evaluation.scoring import Scores, match
from gestured_models.model_file import STARTER

SENSITIVITIES = (0.0, 0.15, 0.3, 0.5, 0.7, 0.85, 1.0)  # tried beside the chosen one, for the curve
_WIDTH = 1000  # of a drawing, in its own units
_MOST_SHOWN = 10  # errors of one recording; a longer list starts folded

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b2430; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem } h3 { font-size: .9rem; margin: 1.2rem 0 .2rem; overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums } .wide { overflow-x: auto }
th, td { padding: .25rem .8rem; text-align: right; border-bottom: 1px solid #dde3ea }
th:first-child, td:first-child { text-align: left } summary { cursor: pointer; color: #56657a }
dl { display: flex; flex-wrap: wrap; gap: 1rem }
dl div { background: #f0f4f8; padding: .8rem 1.3rem; border-radius: .6rem }
dt { color: #56657a; font-size: .85rem } dd { margin: 0; font-size: 1.6rem; font-weight: 600 }
svg { width: 100%; font-size: 13px } p { color: #56657a; margin: .2rem 0 } .axis { stroke: #c3ccd6 }
.found { fill: #8fd3b6 } .missed { fill: #f0a23b } .hit { stroke: #17805a; stroke-width: 2 }
.false { stroke: #d3293d; stroke-width: 3 } .curve { fill: none; stroke: #2f6fde; stroke-width: 2 }
"""


def _table(rows: Sequence[Sequence[object]]) -> str:
    def row(cells: Iterable[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return (
        f'<div class="wide"><table>{row(rows[0], "th")}{"".join(row(cells, "td") for cells in rows[1:])}</table></div>'
    )


def _drawing(height: int, *shapes: str) -> str:
    return f'<svg viewBox="0 0 {_WIDTH} {height}" role="img">{"".join(shapes)}</svg>'


def _confusions(scores: Scores) -> str:
    if not scores.confusions:
        return "<p>No gesture was taken for another.</p>"
    labelled, detected = (sorted(set(names)) for names in zip(*scores.confusions, strict=True))
    rows = [[row, *(scores.confusions[row, column] or "" for column in detected)] for row in labelled]
    return _table([["labelled \\ detected", *detected], *rows])


def _trade_off(trials: Sequence[Trial]) -> str:
    names = ["yours", *(f"{each:g}" for each in SENSITIVITIES)]
    every = [scores_of(trials, index) for index in range(len(names))]
    points = [(scores.false_events, scores.misses) for scores in every]
    most_false, most_missed = (max(1, *values) for values in zip(*points, strict=True))
    places = [(70 + 780 * false / most_false, 270 - 240 * missed / most_missed) for false, missed in points]
    line = " ".join(f"{x:.0f},{y:.0f}" for x, y in sorted(places, key=lambda place: (place[0], place[1])))
    named: dict[tuple[float, float], list[str]] = {}
    for place, name in zip(places, names, strict=True):
        named.setdefault(place, []).append(name)
    marks = "".join(
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{"#d3293d" if "yours" in here else "#2f6fde"}"/>'
        f'<text x="{x + 7:.0f}" y="{y + 20 if "yours" in here else y - 8:.0f}">{", ".join(here)}</text>'
        for (x, y), here in named.items()
    )
    axes = (
        f'<path class="axis" fill="none" d="M70 20V270H950"/><text x="62" y="34" text-anchor="end">{most_missed}</text>'
        f'<text x="62" y="150" text-anchor="end">misses</text><text x="62" y="286" text-anchor="end">0</text>'
        f'<text x="500" y="292" text-anchor="middle">false events</text>'
        f'<text x="850" y="292" text-anchor="middle">{most_false}</text>'
    )
    table = _table(
        [
            ["sensitivity", *names],
            ["misses", *(each[1] for each in points)],
            ["false events", *(each[0] for each in points)],
        ]
    )
    return _drawing(300, axes, f'<polyline class="curve" points="{line}"/>', marks) + table


def _timeline(trial: Trial) -> str:
    """Empty for a recording without an error."""
    events, scale = trial.detections[0], _WIDTH / max(trial.seconds, 1e-3)
    pairs = match(trial.labels, events)
    found, shapes = set(pairs.values()), []
    errors: list[tuple[float, Sequence[object]]] = []
    for index, label in enumerate(trial.labels):
        kind, span = "found" if index in found else "missed", f"{label.start:.1f} to {label.end:.1f} s"
        width = max((label.end - label.start) * scale - 1, 2)
        shapes.append(
            f'<rect class="{kind}" x="{label.start * scale:.1f}" y="6" width="{width:.1f}" height="14">'
            f"<title>{kind} {escape(label.gesture)} at {span}</title></rect>"
        )
        if index not in found:
            errors.append((label.start, (span, kind, label.gesture, "" if label.body is None else label.body, "")))
    for index, event in enumerate(events):
        kind, moment = "hit" if index in pairs else "false", f"{event.time:.1f} s"
        shapes.append(
            f'<path class="{kind}" d="M{event.time * scale:.1f} 0v26">'
            f"<title>{kind} {escape(event.gesture)} at {moment}</title></path>"
        )
        if index not in pairs:
            errors.append((event.time, (moment, kind, event.gesture, event.body, f"{event.confidence:.2f}")))
    if not errors:
        return ""
    drawing = _drawing(26, f'<path class="axis" d="M0 13H{_WIDTH}"/>', *shapes)
    rows = [row for _, row in sorted(errors, key=lambda error: error[0])]
    return (
        f"<h3>{escape(trial.name)} ({trial.seconds:.0f} s)</h3>{drawing}"
        f"<details{' open' * (len(rows) <= _MOST_SHOWN)}><summary>{len(rows)} error{'s' * (len(rows) != 1)}</summary>"
        f"{_table([('time', 'error', 'gesture', 'body', 'confidence'), *rows])}</details>"
    )


def _settings(loaded: Loaded) -> str:
    name, model = STARTER_NAME if loaded.path == STARTER.absolute() else str(loaded.path), loaded.recognizer.model
    own = "".join(f", {gesture}={value:g}" for gesture, value in loaded.sensitivities.items())
    return (
        f"<p>Model: {escape(name)} ({model.description.method}, {len(model.gestures)} gestures)</p>"
        f"<p>Sensitivity: {loaded.sensitivity:g}{escape(own)}</p>"
    )


def write_report(path: Path, trials: Sequence[Trial], loaded: Loaded) -> None:
    """Each trial has the detections at the chosen sensitivity, then at each of SENSITIVITIES."""
    about, scores = _settings(loaded), scores_of(trials)
    figures = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in headlines(scores))
    page = f"""<!doctype html><html lang="en"><meta charset="utf-8">
<title>gestured: evaluation</title><style>{_STYLE}</style>
<h1>Evaluation of {len(trials)} recording{"s" * (len(trials) != 1)}</h1>{about}<dl>{figures}</dl>
<h2>Each gesture</h2>{_table(gesture_rows(scores))}
<h2>Confusions</h2>{_confusions(scores)}
<h2>Misses against false events</h2>{_trade_off(trials)}
<h2>Each error</h2>
<p>Bars are labels: green if found, orange if missed. Strokes are events: green if right, red if false.</p>
{"".join(map(_timeline, trials)) or "<p>There is none.</p>"}</html>
"""
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
