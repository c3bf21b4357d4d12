"""Scores as rows of text, which the terminal and the report both show."""

from collections.abc import Sequence

from gestured_models.evaluation.scoring import Scores


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def headlines(scores: Scores) -> list[tuple[str, str]]:
    figures = [
        ("Span F", scores.span_f, percent(scores.span_f)),
        ("Point F", scores.point_f, percent(scores.point_f)),
        ("Median delay", scores.delay, f"{1000 * (scores.delay or 0):.0f} ms"),
        ("False events an hour", scores.false_events_per_hour, f"{scores.false_events_per_hour or 0:.1f}"),
        ("False events in all", scores.false_events, str(scores.false_events)),
        ("Misses", scores.misses, str(scores.misses)),
    ]
    return [(name, text) for name, value, text in figures if value is not None]


def gesture_rows(scores: Scores) -> list[Sequence[object]]:
    """With a header. The columns `missed` and `false` add up to the headlines."""
    gestures = scores.gestures.values()
    columns: dict[str, Sequence[object]] = {
        "gesture": list(scores.gestures),
        "labels": [each.labels for each in gestures],
        "missed": [each.missed for each in gestures],
        "false": [each.false for each in gestures],
    }
    if scores.background_seconds:
        columns["of which in background"] = [each.background_events for each in gestures]
    columns["span F"] = [percent(each.span_f) for each in gestures]
    if scores.point_f is not None:
        columns["point F"] = [percent(each.point_f) for each in gestures]
    return [list(columns), *zip(*columns.values(), strict=True)]
