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
    topic: Annotated[list[str] | None, Option(help="gesture or pose. Repeatable.")] = None,
    sensitivity: options.Sensitivity = None,
    config: options.NamedConfig = None,
    people: options.People = None,
) -> None:
    """Score a model against labelled recordings."""
    import logging

    from gestured_drivers.errors import InputError
    from gestured_drivers.files.corpus import find_recordings

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is a web page: name it {report.with_suffix('.html')}")
    if report:
        report.absolute().parent.stat()
    entries, settings = find_recordings(paths, people, labelled=True), options.named_config(config, model, sensitivity)
    from gestured.commands._library import bring_up_to_date
    from gestured.evaluation.offline import Examiner, for_each_file, scores_of
    from gestured.evaluation.report import SENSITIVITIES, write_report
    from gestured.service.loading import load
    from gestured_models.recognizer import Recognizer

    bring_up_to_date(settings.model)
    loaded = load(settings)
    recognizer = loaded.recognizer
    others = [Recognizer(recognizer.model, each) for each in SENSITIVITIES if report]
    labelled = {name for entry in entries for name in entry.gestures()}
    examiner = Examiner.of([recognizer, *others], loaded.poses, topic or None, labelled)
    trials = list(for_each_file(lambda entry: examiner.trial(entry.read()), entries))
    scores = scores_of(trials)
    if unknown := sorted(scores.span.keys() - {*recognizer.gestures, *examiner.poses}):
        logging.getLogger(__name__).warning("The model lacks these gestures, so they score 0: %s", ", ".join(unknown))
    if report:
        write_report(report, trials, loaded)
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
        "false_events": scores.false_events,
        "misses": scores.misses,
        "gestures": scores.gestures,
        "confusions": confusions,
    }


def _as_text(scores: "Scores") -> str:
    from gestured.commands._formatting import table
    from gestured.evaluation.summary import gesture_rows, headlines

    parts = [table(gesture_rows(scores))] if scores.gestures else []
    if scores.confusions:
        pairs = ((*pair, count) for pair, count in scores.confusions.most_common())
        parts.append(table([("labelled", "detected", "times"), *pairs]))
    return "\n\n".join([*parts, "\n".join(f"{name}: {value}" for name, value in headlines(scores))])
