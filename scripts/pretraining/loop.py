"""The training loop: one process makes examples while this one learns from them."""

import sys
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from random import Random

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel

from scripts.pretraining.examples import pairs_of
from scripts.pretraining.network import ContrastiveLoss, Network, detection_loss

_BATCH = 24  # pairs
_POOL, _DELIVERY, _DELIVERY_EVERY = 12_000, 300, 50  # pairs kept; new pairs, every so many updates
_RATE, _WARM_UP, _DECAY, _MOMENTUM = 0.004, 100, 0.04, 0.93
_AVERAGED, _LAST_RATE = 0.3, 0.3  # the last share of the updates, whose weights are averaged; their share of the rate
_CONTRAST = 0.4  # the weight of the contrastive loss
_CARRIED_ON = 0.5  # the share of examples that begin in the state that another left, as on an endless stream
_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # it halves the time where the processor has it


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made orthogonal. PyTorch's own needs bfloat16, which many processors lack."""

    def __init__(self, matrices):
        super().__init__(matrices, {"lr": _RATE})

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = (
                self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 1 - _MOMENTUM)
            )
            step = matrix.grad.lerp(momentum, _MOMENTUM)
            step = (step / (step.norm() + 1e-9)).to(torch.bfloat16 if _BFLOAT16 else torch.float32)
            for _ in range(5):  # Newton-Schulz
                square = step.T @ step
                step = 3.4445 * step + step @ (-4.775 * square + 2.0315 * square @ square)
            matrix.mul_(1 - group["lr"] * _DECAY).sub_(step, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _batch(pairs):
    examples = [example for pair in pairs for example in pair.examples]
    channels, absent = (
        torch.from_numpy(np.stack([each[part] for each in examples], axis=1)).float() for part in (0, 1)
    )
    shape = (1, len(examples), channels.shape[2] // 3, 3)
    channels = channels.unflatten(2, shape[2:]) * (1 + 0.06 * torch.randn(*shape[:3], 1)) + 0.03 * torch.randn(shape)
    cues = [np.insert(each.cues, 0, index, axis=1) for index, each in enumerate(examples)]
    moments = [np.insert(pair.moments, 0, 2 * index, axis=1) for index, pair in enumerate(pairs)]
    return (
        channels.flatten(2),
        absent,
        torch.from_numpy(np.concatenate(cues)),
        torch.from_numpy(np.concatenate(moments)),
    )


def pretrained(updates, seed=0, network=None):
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network, rng, contrastive, state = network or Network(), Random(seed), ContrastiveLoss(), None
    matrices = [network.input.weight, network.lstm.weight_ih_l0, network.lstm.weight_hh_l0]
    others = [each for each in network.parameters() if not any(each is matrix for matrix in matrices)]
    optimisers = Muon(matrices), torch.optim.AdamW(others, _RATE, (0.9, 0.98), weight_decay=0)
    average = AveragedModel(network)
    pool, losses, began = deque(maxlen=_POOL), [], time.monotonic()
    with ProcessPoolExecutor(1, get_context("spawn")) as maker:
        delivery = maker.submit(pairs_of, rng.getrandbits(32), 4 * _DELIVERY)
        for update in range(updates):
            if update % _DELIVERY_EVERY == 0:
                pool.extend(delivery.result())
                delivery = maker.submit(pairs_of, rng.getrandbits(32), _DELIVERY)
            channels, absent, cues, moments = _batch([pool[index] for index in rng.sample(range(len(pool)), _BATCH)])
            with torch.autocast("cpu", enabled=_BFLOAT16):
                hidden, state = network(channels, state)
            hidden = hidden.float()
            kept = torch.rand(1, channels.shape[1], 1) < _CARRIED_ON
            state = tuple(part.detach().float() * kept for part in state)
            example, one, other, families = moments.T
            embeddings = network.embedding(hidden[one, example]), network.embedding(hidden[other, example + 1])
            parts = (
                *detection_loss(network.heads(hidden), absent, cues),
                _CONTRAST * contrastive(*embeddings, families),
            )
            network.zero_grad()
            sum(parts).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 3)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = _RATE * min(
                    (update + 1) / _WARM_UP, 1, max(1.4 * (1 - update / updates), _LAST_RATE)
                )
                optimiser.step()
            if update >= (1 - _AVERAGED) * updates and update % 10 == 0:
                average.update_parameters(network)
            losses.append([part.item() for part in parts])
            if update % 250 == 249:
                recent = np.mean(losses[-250:], axis=0).round(3)
                print(f"{update + 1} of {updates}, {time.monotonic() - began:.0f} s, losses {recent}", file=sys.stderr)
    return average.module
