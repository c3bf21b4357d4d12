"""The default method's own kernels against their plain twins, and its calibration against known answers."""

import numba
import numpy as np
import pytest
from scipy.special import expit, logit

from gestured_drivers.motion.performer import perform
from gestured_drivers.recording import Label
from gestured_drivers.skeleton import NITE
from gestured_models.body.bones import bones_of, mirrored, poses_of
from gestured_models.body.channels import channels_of
from gestured_models.body.resampling import segments
from gestured_models.body.vertical import upright
from gestured_models.kernels.linear import Linear, apply, tiled
from gestured_models.methods.sss import decoder, triggers
from gestured_models.methods.sss.decoder import decode, spend
from gestured_models.methods.sss.encoder import HISTORY, STRIDE, UNIT
from gestured_models.methods.sss.exemplars import MOMENTS, Exemplars, similarity
from gestured_models.methods.sss.features import STATE_SHIFT, extracted
from gestured_models.methods.sss.parameters import extractor_of
from gestured_models.methods.sss.training.calibration import USUAL, Candidate, Run, calibrate, thresholds_for
from gestured_models.methods.sss.triggers import decode_triggers
from gestured_models.stream import new_step_output
from tests.models import naive

seeded = pytest.mark.parametrize("seed", range(4))


@numba.njit
def decoder_step(chains, state, age, output):
    gesture = decode(chains, state, age, output)
    if gesture >= 0:
        spend(chains, state, gesture)
    return gesture


trigger_step = numba.njit(lambda *arguments: decode_triggers(*arguments))
our_apply = numba.njit(lambda *arguments: apply(*arguments))
our_similarity = numba.njit(lambda *arguments: similarity(*arguments))


@pytest.mark.parametrize("outputs", [0, 1, 15, 16, 17, 72])
def test_a_tiled_map_equals_a_matrix_product_and_writes_no_further_than_it_may(outputs):
    rng = np.random.default_rng(outputs)
    inputs = rng.integers(-8000, 8000, 8 * rng.integers(1, 20), np.int16)
    weights = rng.integers(-127, 128, (outputs, len(inputs)), np.int8)
    (scales, bias), out = rng.random((2, outputs), np.float32), np.full(outputs + 20, -1, np.float32)
    our_apply(tiled(Linear(weights, scales, bias)), inputs, out[:outputs])
    np.testing.assert_allclose(out, [*(weights.astype(int) @ inputs * scales + bias), *[-1] * 20], rtol=1e-6)


def test_the_encoder_equals_an_lstm_in_floats_on_a_body_and_on_its_mirror_image(starter):
    ((_, poses),) = segments(perform(["throw", "kick", "wave"]), NITE)
    extractor = extractor_of(starter)
    ours, steps, views = extracted(extractor, poses), np.arange(len(poses)), []
    for first, seen in enumerate((poses, poses_of(mirrored(bones_of(poses))))):
        read = np.union1d([0], steps[first::STRIDE])
        latest = np.searchsorted(read, steps, side="right") - 1
        views.append([each[latest] for each in naive.encoded(starter.arrays, channels_of(upright(seen))[read])])
    states, embeddings = map(np.hstack, zip(*views, strict=True))
    assert abs(ours.features * 2**STATE_SHIFT / UNIT - states).mean() < 2**STATE_SHIFT / UNIT
    assert (ours.embeddings * embeddings).sum(axis=1).min() / np.sqrt(len(views)) > 0.999


def chains_of(table, durations):
    gestures = table[:, decoder.GESTURE].max() + 1
    calibration, thresholds = np.float32([[1, 0]] * gestures), np.zeros(gestures, np.float32)
    return decoder.Chains(
        table, *decoder.rates_of(durations, table), calibration, thresholds, thresholds + decoder.CERTAIN
    )


def decoded(chains, log_odds):
    """Each event's step and side."""
    state, output, events = decoder.new_filter(chains), new_step_output(len(chains.certain)), []
    for step, row in enumerate(log_odds):
        state.likelihoods[:] = row
        if (gesture := decoder_step(chains, state, step, output)) >= 0:
            events.append((step, output.side[gesture]))
    return events, state.fresh


def performances_of(order, count):
    """Log-odds in which each of these chains goes through its six phases, of eight steps each, after a rest."""
    log_odds = np.full((len(order), 12, 8, count, 6), -1.5, np.float32)
    for index, chain in enumerate(order):
        log_odds[index, 6 + np.arange(6), :, chain, np.arange(6)] = 1
    return log_odds.reshape(-1, count, 6)


@seeded
def test_the_decoder_equals_a_plain_hidden_markov_filter_with_firing_and_cyclic_chains(seed):
    rng = np.random.default_rng(seed)
    table = np.array([[0, 0, 0, 2], [0, 1, 0, 2], [0, 2, 0, 2], [1, 3, 1, 2], [-1, 4, 0, 3]])  # a side is its chain
    chains, log_odds = chains_of(table, rng.uniform(5, 12, (5, 6))), performances_of(rng.permutation(10) % 5, 5)
    log_odds += rng.normal(0, 0.4, log_odds.shape)
    (events, last), (plain_events, plain_last) = decoded(chains, log_odds), naive.decoded(chains, log_odds)
    assert events == plain_events
    assert {side for _, side in events} == {0, 1, 2, 3}
    np.testing.assert_allclose(last, plain_last, atol=1e-3)


def test_a_gesture_fires_once_in_the_phase_of_its_action_point_on_the_side_of_its_best_chain():
    chains = chains_of(np.array([[0, side, 0, 2] for side in range(3)]), np.full((3, 6), 8.0))
    log_odds = performances_of([2], 3)
    log_odds[:, :2] = np.maximum(log_odds[:, 2:] - 0.02, -1.5)  # together, the other two are the more probable
    ((step, side),), _ = decoded(chains, log_odds)
    assert (step // 8 - 6, side) == (2, 2)


@seeded
def test_the_triggers_equal_their_twin(seed):
    rng = np.random.default_rng(seed)
    table = np.array([[0, 0, 0, 1], [1, 0, 0, 4], [-1, 0, 0, 1], [2, 1, 1, 2]])
    through = Linear(np.eye(16, dtype=np.int8), np.full(16, 1 / UNIT, np.float32), np.zeros(16, np.float32))
    own = triggers.Triggers(tiled(through), table, np.float32([0.6, 0.5, 0.5, 0.7]))
    heads = (UNIT * rng.normal([[-2], [0], [0], [1.5]], [[2.2], [1], [1], [0.7]], (300, 4, 4))).astype(np.int16)
    state, output, events = triggers.new_trigger_state(own), new_step_output(3), []
    for step, row in enumerate(heads):
        trigger_step(own, state, row.ravel(), step, output)
        events += [(step, gesture) for gesture in np.flatnonzero(output.fired)]
        output.fired[:] = False
    assert events == naive.triggered(own, expit(heads[:, 0] / UNIT), np.exp(heads[:, 3] / UNIT))
    assert {gesture for _, gesture in events} == {0, 1, 2}


@seeded
def test_similarity_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    embeddings, stream = rng.normal(size=(12, len(MOMENTS), 8)).astype(np.float32), rng.normal(size=(200, 8))
    exemplars = Exemplars(embeddings, rng.integers(2, size=(12, 2)), np.zeros(2, np.float32))
    history = np.roll(stream[-HISTORY:], len(stream), axis=0).astype(np.float32)
    for gesture, counter in np.ndindex(3, 2):
        plain = naive.similarity(embeddings[(exemplars.table == (gesture, counter)).all(axis=1)], stream[:-30:-STRIDE])
        assert our_similarity(exemplars, gesture, counter, history, 199, 20.0) == pytest.approx(plain, 1e-4)


def test_calibration_recovers_the_odds_that_made_the_events():
    rng = np.random.default_rng(0)
    margins, gestures = rng.uniform(-1, 1, 6000), rng.choice(["a", "b"], 6000)
    right = rng.random(6000) < expit(3 * margins + np.where(gestures == "a", 1, -0.5))
    runs = [
        Run([Label(gesture if is_right else "other", 0, 1)], [Candidate(gesture, 0.5, margin)])
        for gesture, margin, is_right in zip(gestures.tolist(), margins, right, strict=True)
    ]
    np.testing.assert_allclose(calibrate(runs, ["a", "b"]), [[3, 1], [3, -0.5]], atol=0.2)
    np.testing.assert_allclose(calibrate([], ["a"]), [USUAL])


def test_a_threshold_is_half_the_f_that_cross_validation_expects():
    found, missed = (Run([Label("a", 0, 1)], each) for each in ([Candidate("a", 0.5, logit(0.9))], []))
    thresholds = thresholds_for([found, missed, missed] * 1000, ["a", "untested"], np.float32([[1, 0]] * 2))
    np.testing.assert_allclose(thresholds, [0.25, 0.4], atol=0.002)  # a third is found, and nothing false: F is 0.5
