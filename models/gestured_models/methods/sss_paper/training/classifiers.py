"""Section 3.4: the three linear classifiers. Targets are +1 and -1, and the bias is never penalised."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

from gestured_drivers.skeleton import Floats

Numbers = NDArray[np.float64]

KEPT_WEIGHT = 0.99  # the share of all weight that the templates kept after pruning hold
_REWEIGHTINGS = 14
_NEGLIGIBLE = 1e-4  # of the largest template's weight
_HINGE_ITERATIONS = 60
_HINGE_STIFFNESS = 0.5  # ADMM's penalty on scores that stray from the classifier's


class Linear(NamedTuple):
    weights: Numbers  # (features, gestures)
    bias: Numbers  # (gestures,)


@dataclass
class Sums:
    """All that a squared loss needs to know of its data. They add up, and a fold's can be taken out again."""

    products: Numbers  # (features + 1, features + 1), the last feature being the constant 1
    with_targets: Numbers  # (features + 1, gestures)

    @classmethod
    def of(cls, features: Floats, targets: Floats) -> Self:
        """Take the rough mean out of the features first: the products are made in single precision."""
        padded = np.column_stack([features, np.ones(len(features), np.float32)])
        return cls((padded.T @ padded).astype(np.float64), (padded.T @ targets).astype(np.float64))

    def __iadd__(self, other: "Sums") -> Self:
        self.products += other.products
        self.with_targets += other.with_targets
        return self

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(self.products - other.products, self.with_targets - other.with_targets)

    def centred(self) -> tuple[Numbers, Numbers]:
        means = self.products[-1, :-1] / self.products[-1, -1]
        return self.products[:-1, :-1] - np.outer(means, self.products[-1, :-1]), self.with_targets[:-1] - np.outer(
            means, self.with_targets[-1]
        )

    def completed(self, weights: Numbers) -> Linear:
        return Linear(weights, (self.with_targets[-1] - self.products[-1, :-1] @ weights) / self.products[-1, -1])


def _factor(products: Numbers, ridge: Numbers | float) -> tuple[Numbers, bool]:
    """Overwrites `products`. The floor covers what single precision lost."""
    products[np.diag_indices_from(products)] += np.maximum(ridge, 2e-5 * products.diagonal() + 1e-9)
    factor: tuple[Numbers, bool] = cho_factor(products.T, overwrite_a=True, check_finite=False)
    return factor


def squared_l2(sums: Sums, penalty: float) -> Linear:
    products, with_targets = sums.centred()
    return sums.completed(cho_solve(_factor(products, penalty), with_targets))


def squared_l21(sums: Sums, penalty: float) -> Linear:
    """By ridge regression, reweighted again and again. Pruned templates have weights of exactly 0."""
    products, with_targets = sums.centred()
    weights = np.zeros_like(with_targets)
    norms = np.full(len(weights), 0.01)
    for _ in range(_REWEIGHTINGS):
        live = np.flatnonzero(norms > _NEGLIGIBLE * norms.max())
        if len(live):
            weights[:] = 0
            weights[live] = cho_solve(
                _factor(products[np.ix_(live, live)], penalty / 2 / norms[live]), with_targets[live]
            )
            norms = np.linalg.norm(weights, axis=1)
    order = np.argsort(-norms)
    weights[order[np.searchsorted(np.cumsum(norms[order]), KEPT_WEIGHT * norms.sum()) + 1 :]] = 0
    return sums.completed(weights)


def hinge_l2(
    blocks: list[tuple[Floats, Floats]], penalties: list[float], iterations: int = _HINGE_ITERATIONS
) -> list[Linear]:
    """One for each penalty, from blocks of (features, targets), by ADMM: a ridge regression in each iteration."""
    sums = Sums.of(*blocks[0])
    for block in blocks[1:]:
        sums += Sums.of(*block)
    means, count = sums.products[-1, :-1] / sums.products[-1, -1], sums.products[-1, -1]
    factors = [_factor(sums.centred()[0], 2 * penalty / _HINGE_STIFFNESS) for penalty in penalties]
    targets = [np.tile(block[1], len(penalties)) for block in blocks]
    aims, debts = [each.copy() for each in targets], [np.zeros_like(each) for each in targets]
    for _ in range(iterations):
        mean_aim = np.sum([aim.sum(axis=0, dtype=np.float64) for aim in aims], axis=0) / count
        pulls = np.sum([aim.T @ block[0] for block, aim in zip(blocks, aims, strict=True)], axis=0, dtype=np.float64).T
        parts = np.hsplit(pulls - count * np.outer(means, mean_aim), len(penalties))
        weights = np.hstack(
            [cho_solve(factor, part, check_finite=False) for factor, part in zip(factors, parts, strict=True)]
        )
        bias = mean_aim - means @ weights
        for (features, _), target, aim, debt in zip(blocks, targets, aims, debts, strict=True):
            wanted = features @ weights.astype(np.float32) + bias.astype(np.float32) + debt
            debt[:] = -target * np.clip(1 - target * wanted, 0, 1 / _HINGE_STIFFNESS)
            aim[:] = wanted - 2 * debt
    return [
        Linear(*pair) for pair in zip(np.hsplit(weights, len(penalties)), np.split(bias, len(penalties)), strict=True)
    ]
