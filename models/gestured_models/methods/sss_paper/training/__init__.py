"""The learning stage of section 3: pair distances, templates, features, classifier."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.errors import ModelError
from gestured_models.evaluation.cross_validation import expected, folds_of
from gestured_models.kernels.dtw import Template, new_sweep, pack, subsequence_costs
from gestured_models.method import OnProgress, TrainOptions
from gestured_models.methods.instances import Instance, common_layout, labelled_segments, refuse_either_side
from gestured_models.methods.sss_paper.clips import clip_series
from gestured_models.methods.sss_paper.distances import Pairs, distances_of, informative_pairs, new_pairs
from gestured_models.methods.sss_paper.runtime import CLIP, LENGTH, confidence_of
from gestured_models.methods.sss_paper.training.classifiers import Linear
from gestured_models.methods.sss_paper.training.clips import learn_clips
from gestured_models.methods.sss_paper.training.dictionary import learn_templates
from gestured_models.methods.sss_paper.training.fitting import Example, fit
from gestured_models.methods.whole_clips import all_poses
from gestured_models.model import Arrays, Description, Model

FOLDS = 5
_BLOCK = 4096  # steps


def _window(poses: Floats, instance: Instance) -> Floats:
    """The LENGTH steps up to the action point."""
    return poses.take(np.arange(instance.point - LENGTH + 1, instance.point + 1), axis=0, mode="clip")


def examples_of(recordings: Sequence[Recording], layout: Layout, folds: list[int]) -> list[Example]:
    return [
        Example(list(labelled_segments(each, layout)), each.labels or (), fold)
        for each, fold in zip(recordings, folds, strict=True)
    ]


def train(recordings: Sequence[Recording], options: TrainOptions, on_progress: OnProgress) -> Model:
    refuse_either_side(options)
    if options.base:
        raise ModelError("`add_to` does not work with `method='sss-paper'`: train again on all the recordings")
    layout, folds = common_layout(recordings), folds_of(recordings, FOLDS)
    joints = informative_pairs(layout, options.joints == "upper")
    pairs = new_pairs(layout, joints)
    examples = examples_of(recordings, layout, folds.of)
    found = [
        (segment.poses, instance)
        for example in examples
        for segment in example.segments
        for instance in segment.instances
    ]
    if not found:
        raise ModelError("nobody is tracked during any label: check their times")
    counts = Counter(instance.gesture for _, instance in found)
    templates = learn_templates([distances_of(pairs, _window(*each)) for each in found], options.seed, on_progress)
    dictionary = pack(templates)

    def features(poses: Floats) -> Iterator[Floats]:
        state = new_sweep(dictionary)
        for first in range(0, len(poses), _BLOCK):
            yield subsequence_costs(dictionary, distances_of(pairs, poses[first : first + _BLOCK]), state=state)

    classifier = options.classifier or "squared-l21"
    fitted = fit(examples, sorted(counts), features, classifier, on_progress)
    arrays: Arrays = {"pairs": joints, **_arrays(templates, fitted.linear)}
    if all(recording.clip for recording in recordings if recording.labels):
        arrays |= clip_arrays(recordings, layout, pairs, classifier, options.seed, on_progress)
    kept = len(arrays["templates"])
    description = Description(
        "sss-paper",
        tuple(
            expected(name, confidence_of(fitted.beta), count, fitted.scores) for name, count in sorted(counts.items())
        ),
        tuple(layout.joints[joint] for joint in np.unique(joints)),
        FRAME_RATE,
        {
            "classifier": classifier,
            "lambda": fitted.penalty,
            "beta": fitted.beta,
            "templates": kept,
            "pruned": len(templates) - kept,
            "validation": folds.how,
        },
        {"layout": layout.name},
    )
    return Model(description, arrays)


def clip_arrays(
    recordings: Sequence[Recording], layout: Layout, pairs: Pairs, classifier: str, seed: int, on_progress: OnProgress
) -> Arrays:
    """Those that classify whole clips."""
    labelled = ((each.labels[0].gesture, all_poses(each, layout)) for each in recordings if each.labels)
    clips = [(name, poses) for name, poses in labelled if len(poses)]
    series = [clip_series(poses, layout, pairs, LENGTH) for _, poses in clips]
    gestures = np.unique([name for name, _ in clips], return_inverse=True)[1]
    templates = learn_templates(series, seed, on_progress)
    return _arrays(templates, learn_clips(series, gestures, templates, classifier), CLIP)


def _arrays(templates: Sequence[Template], linear: Linear, prefix: str = "") -> Arrays:
    """As a model stores them, without the templates that were pruned."""
    norms = np.linalg.norm(linear.weights, axis=1)
    kept = np.flatnonzero((norms > 0) | (np.arange(len(norms)) == norms.argmax())).tolist()
    return {
        f"{prefix}channels": np.array([templates[index].channel for index in kept], np.int64),
        f"{prefix}templates": np.array([templates[index].values for index in kept], np.float32),
        f"{prefix}weights": np.ascontiguousarray(linear.weights[kept].T, np.float32),
        f"{prefix}bias": linear.bias.astype(np.float32),
    }
