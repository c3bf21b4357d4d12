from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gestured.commands import _options as options

if TYPE_CHECKING:
    from gestured_models.evaluation.scoring import Scores


def command(
    paths: options.LabelledPaths,
    model: options.ModelFile = None,
    json: options.Json = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with every error.")] = None,
    sensitivity: options.Sensitivity = None,
    people: options.People = None,
) -> None:
    """Score a model against labelled recordings."""
    import logging

    from gestured_drivers.errors import InputError
    from gestured_drivers.files.corpus import find_recordings

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is a web page: name it {report.with_suffix('.html')}")
    entries = find_recordings(paths, people, labelled=True)
    recognizer = options.recognizer_for(model, sensitivity)
    from gestured.evaluation.offline import scores_of, trials
    from gestured.evaluation.report import SENSITIVITIES, write_report
    from gestured_models.recognizer import Recognizer

    others = [Recognizer(recognizer.model, each) for each in SENSITIVITIES if report]
    found = trials([recognizer, *others], entries)
    scores = scores_of(found)
    if unknown := sorted(scores.span.keys() - set(recognizer.gestures)):
        logging.getLogger(__name__).warning("The model lacks these gestures, so they score 0: %s", ", ".join(unknown))
    if report:
        write_report(report, found)
    options.print_json(_as_json(scores)) if json else print(_as_text(scores))


def _as_json(scores: "Scores") -> dict[str, object]:
    confusions: dict[str, dict[str, int]] = {}
    for (labelled, detected), count in sorted(scores.confusions.items()):
        confusions.setdefault(labelled, {})[detected] = count
    return {
        "span_f": scores.span_f,
        "point_f": scores.point_f,
        "delay": scores.delay,
        "false_events_per_hour": scores.false_events_per_hour,
        "background_seconds": scores.background_seconds,
        "gestures": {
            name: {
                "labels": counts.labels,
                "events": counts.events,
                "hits": counts.hits,
                "precision": counts.precision,
                "recall": counts.recall,
                "span_f": counts.f,
                "point_f": scores.point[name].f if name in scores.point else None,
            }
            for name, counts in sorted(scores.span.items())
        },
        "confusions": confusions,
    }


def _as_text(scores: "Scores") -> str:
    from gestured.commands._formatting import table
    from gestured.evaluation.report import gesture_rows, headlines

    parts = [table(gesture_rows(scores))] if scores.span else []
    if scores.confusions:
        pairs = ((*pair, count) for pair, count in scores.confusions.most_common())
        parts.append(table([("labelled", "detected", "times"), *pairs]))
    return "\n\n".join([*parts, "\n".join(f"{name}: {value}" for name, value in headlines(scores))])
