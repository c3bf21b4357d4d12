"""A library's model, as a function of its contents."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from gestured.teaching.contents import Choices, Contents, Take, fingerprint
from gestured.teaching.journal import write_private
from gestured_drivers.errors import InputError
from gestured_drivers.files import read_recording
from gestured_drivers.files.labels import labels_path
from gestured_drivers.recording import Recording
from gestured_models.errors import ModelError
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.model import MAX_GESTURES, Model
from gestured_models.model_file import encode_model, load_model
from gestured_models.poses.definitions import poses_of

_MADE_FROM = "library"  # the key of the fingerprint, in a model's account of its training


def made_from(path: Path) -> str | None:
    """The fingerprint of the contents that a model file was made from, or None if it has none or does not load."""
    with suppress(ModelError, FileNotFoundError):
        return str(load_model(path).description.training.get(_MADE_FROM, "")) or None
    return None


def build(contents: Contents, cache: Path, on_progress: OnProgress) -> Model:
    """`cache` keeps the result of training, so that only a change of the examples needs any."""
    from gestured_models.methods.sss.parameters import without

    choices = contents.choices()
    takes = [take for take in contents.takes() if not take.is_pose and take.labels is not None]
    ignored = [take for take in takes if not take.labels and take.path in choices.corrections]
    model = _trained(contents, [take for take in takes if take not in ignored], cache, on_progress)
    if not set(model.gestures) - choices.removed:
        raise InputError("that would leave no gesture switched on: teach or restore another first")
    model = _corrected(_with_sensitivities(model, choices), contents, ignored)
    model = without(model, choices.removed & set(model.gestures))
    built = Model(replace(model.description, poses=_poses(contents)), model.arrays)
    poses_of(built)  # raises now what would stop the daemon
    return _stamped(built, fingerprint(contents.files()))


def _trained(contents: Contents, takes: Sequence[Take], cache: Path, on_progress: OnProgress) -> Model:
    starter, taught = load_model(), contents.examples().keys()
    if len(taught | set(starter.gestures)) > MAX_GESTURES:
        raise InputError(f"a model holds {MAX_GESTURES} gestures: remove one that you have taught first")
    # A starter gesture that reports its side goes on doing so when it is given more examples.
    sided = {gesture.name for gesture in starter.description.gestures if gesture.either_side}
    either_side = frozenset((contents.choices().either_side | sided) & taught)
    read = {name for take in takes for name in (take.path, labels_path(Path(take.path)).as_posix())}
    files = {name: data for name, data in contents.files().items() if name in read}
    wanted = fingerprint({**files, "either side": "/".join(sorted(either_side)).encode()})
    if made_from(cache) == wanted:
        return load_model(cache)
    if not (recordings := _read(contents, takes)):
        return starter
    from gestured_models.training import train

    model = _stamped(train(recordings, TrainOptions(either_side=either_side, base=starter), on_progress), wanted)
    write_private(cache, encode_model(model))
    return model


def _with_sensitivities(model: Model, choices: Choices) -> Model:
    from gestured_models.recognizer import DEFAULT_SENSITIVITY, thresholds_for

    own = {name: value for name, value in choices.sensitivity.items() if name in model.gestures}
    thresholds = thresholds_for(model, DEFAULT_SENSITIVITY, own).tolist()
    gestures = tuple(
        replace(gesture, threshold=threshold) if gesture.name in own else gesture
        for gesture, threshold in zip(model.description.gestures, thresholds, strict=True)
    )
    return Model(replace(model.description, gestures=gestures), model.arrays)


def _corrected(model: Model, contents: Contents, ignored: Sequence[Take]) -> Model:
    """Each of these takes is a counter-example to the gestures that it was marked for, and to no others."""
    if not ignored:
        return model
    from gestured.teaching.counter_examples import ruling_out

    corrections = contents.choices().corrections
    marked = [(recording, corrections[take.path]) for take in ignored for recording in _read(contents, [take])]
    corrected = {gesture for _, gestures in marked for gesture in gestures}
    examples = (take for take in contents.takes() if take.labels and take.names & corrected)
    return ruling_out(model, marked, _read(contents, examples))


def _poses(contents: Contents) -> dict[str, dict[str, tuple[float, float]]]:
    from gestured_models.poses.learning import learn_pose

    poses = {}
    for name in contents.poses():
        try:
            poses[name] = learn_pose(_read(contents, (t for t in contents.takes() if t.is_pose and name in t.names)))
        except ModelError as error:
            raise ModelError(f"pose {name}: {error}") from error
    return poses


def _read(contents: Contents, takes: Iterable[Take]) -> list[Recording]:
    recordings = (read_recording(contents.folder / take.path) for take in takes)
    return [recording for recording in recordings if recording.tracks]


def _stamped(model: Model, contents: str) -> Model:
    training = {**model.description.training, _MADE_FROM: contents}
    return Model(replace(model.description, training=training), model.arrays)
