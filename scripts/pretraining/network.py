"""The encoder and its heads in PyTorch, their losses, and their export as a model's arrays."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gestured_models.body.channels import VECTORS
from gestured_models.kernels.linear import quantised
from gestured_models.methods.sss.encoder import LIMIT, STRIDE
from gestured_models.methods.sss.triggers import DURATION, RIGHT
from scripts.pretraining.examples import MIRRORED, NAMES, STEPS

INPUTS, STATE, EMBEDDING = 128, 256, 64
_TEMPERATURE = 0.07  # of the contrastive loss
_REMEMBERED = 4096  # embeddings of earlier batches, as more movements to be told from


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.input = nn.Linear(3 * VECTORS, INPUTS)
        self.lstm = nn.LSTM(INPUTS, STATE)
        self.heads = nn.Linear(STATE, 4 * len(NAMES))  # as `triggers` reads them
        self.embedding = nn.Linear(STATE, EMBEDDING)
        with torch.no_grad():
            self.input.weight *= 3
            self.lstm.bias_ih_l0[STATE : 2 * STATE] = torch.linspace(0, 3, STATE)  # memories of many lengths
            self.heads.bias[: len(NAMES)] = self.heads.bias[2 * len(NAMES) : 3 * len(NAMES)] = -4

    def forward(self, channels, state=None):
        """From (steps, batch, channels) to (steps, batch, STATE), and the state to carry on from."""
        return self.lstm(self.input(channels.clamp(-LIMIT, LIMIT)).clamp(0, LIMIT), state)

    def triggers(self):
        """The mean of the heads on both of the encoder's views. A mirror swaps the sides, and the two swipes."""
        heads = torch.column_stack([self.heads.weight, self.heads.bias]).unflatten(0, (4, -1))
        mirrored = heads[:, [NAMES.index(MIRRORED.get(name, name)) for name in NAMES]]
        mirrored[RIGHT] *= -1
        bias = (heads[..., -1] + mirrored[..., -1]) / 2
        bias[DURATION] += np.log(STRIDE)
        return torch.cat([heads[..., :-1], mirrored[..., :-1]], dim=2).flatten(0, 1) / 2, bias.flatten()

    def arrays(self):
        lstm, layers = self.lstm, {"encoder_input": self.input, "encoder_embedding": self.embedding}
        maps = {name: (layer.weight, layer.bias) for name, layer in layers.items()} | {"trigger": self.triggers()}
        maps["encoder_gates"] = (
            torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], dim=1),
            lstm.bias_ih_l0 + lstm.bias_hh_l0,
        )
        arrays = {}
        for name, (weights, bias) in maps.items():
            arrays |= quantised(f"{name}_", weights.detach().numpy(), bias.detach().numpy())
        return arrays


def detection_loss(heads, absent, cues):
    """Each cue needs one high score in its window, and each example's worst false score counts as much.

    `heads` is (steps, batch, 4 * gestures), `absent` (steps, batch, gestures), and `cues` has the example first.
    """
    score, side, progress, duration = heads.unflatten(2, (4, -1)).unbind(2)
    example, gesture, right, start, earliest, peak, latest = cues.T
    steps = torch.arange(STEPS)[:, None]
    window, due = (steps >= earliest) & (steps <= latest), (steps >= peak) & (steps <= latest)
    own = score[:, example, gesture]
    missed = functional.softplus(-own.masked_fill(~window, -30).amax(0)).sum()
    missed = missed + 0.3 * _mean_over(due, functional.softplus(-own))
    false = functional.softplus(score) * absent
    false = false.amax(0).sum() + 0.08 * false.sum()

    wrong_side = functional.softplus(side[:, example, gesture] * (1 - 2 * right))
    mistimed = (duration[:, example, gesture] - (steps - start).clamp(min=1).log()).abs()
    wanted = torch.zeros_like(score)
    share = ((steps - start) / (peak - start).clamp(min=1)).clamp(0, 1) * (steps <= peak)
    wanted.index_put_(
        (steps.expand_as(share), example.expand_as(share), gesture.expand_as(share)), share, accumulate=True
    )
    unsure = functional.binary_cross_entropy_with_logits(progress, wanted.clamp(max=1), absent, reduction="sum")
    details = 0.2 * _mean_over(window, wrong_side + mistimed) + 0.02 * unsure
    return (missed + false) / heads.shape[1], details / heads.shape[1]


def _mean_over(mask, values):
    return ((values * mask).sum(0) / mask.sum(0).clamp(min=1)).sum()


class ContrastiveLoss:
    """InfoNCE: an embedding has to pick its partner out of those of all other movements."""

    def __init__(self):
        self._keys, self._families = torch.zeros(0, EMBEDDING), torch.zeros(0, dtype=torch.int64)

    def __call__(self, one, other, families):
        queries, partners = (functional.normalize(torch.cat(each), dim=1) for each in ((one, other), (other, one)))
        keys, all_families = torch.cat([partners, self._keys]), torch.cat([families, families, self._families])
        alike = families.repeat(2)[:, None] == all_families
        alike[np.diag_indices(len(queries))] = False
        logits = (queries @ keys.T / _TEMPERATURE).masked_fill(alike, -1e4)
        self._keys, self._families = keys.detach()[:_REMEMBERED], all_families[:_REMEMBERED]
        return functional.cross_entropy(logits, torch.arange(len(queries)))
