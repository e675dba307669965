"""A method for ranklab. Open it with `ranklab --method FILE.py`, then edit and save."""

from collections.abc import Callable

import numpy as np


class WhitenedSubspace:
    """Finds the leading principal directions by subspace iteration, and whitens them.

    n_components: How many directions to keep.
    power: 0 keeps the variance of each direction, and 1 makes them all equal.
    iterations: How many times to refine the directions.
    """

    ranges = {"n_components": (2, 256, "log"), "power": (0.0, 1.0)}  # for sliders and sweeps
    variants = {"unwhitened": {"power": 0}, "one-step": {"iterations": 1}}  # for ablate

    def __init__(self, n_components: int = 32, power: float = 0.5, iterations: int = 10, seed: int = 0) -> None:
        self.n_components, self.power, self.iterations, self.seed = n_components, power, iterations, seed

    # Name y, tags or cameras here too, and you are given them for the training rows.
    def fit(self, X: np.ndarray, report: Callable[..., None]) -> None:
        self.mean = X.mean(axis=0)
        X = X - self.mean
        total = np.square(X).sum()
        Z = np.random.default_rng(self.seed).standard_normal((len(X), self.n_components), dtype=X.dtype)
        for _ in range(self.iterations):
            W = X.T @ np.linalg.qr(Z)[0]
            Z = X @ W
            report(1 - np.square(W).sum() / total)  # a point of the live curve: the share of variance left out
        squares, axes = np.linalg.eigh(W.T @ W)
        self.W = W @ axes / (np.maximum(squares, 0) + 1e-4 * total) ** ((1 + self.power) / 2)

    # Numbers are ranked by Euclidean distance. Return booleans for codes, ranked by Hamming distance.
    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.asarray((X - self.mean) @ self.W)
