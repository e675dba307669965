"""Iterative quantisation as an outside method. It prints the seconds that it spends itself."""

import time
from collections.abc import Callable

import numpy as np


class ITQ:
    def __init__(self, bits: int = 64, iterations: int = 50) -> None:
        self.bits, self.iterations = bits, iterations

    def fit(self, X: np.ndarray, report: Callable[..., None]) -> None:
        start = time.perf_counter()
        self.mean = X.mean(axis=0)
        X = X - self.mean
        directions = np.linalg.eigh(X.T @ X)[1][:, -self.bits :]
        V = X @ directions
        R = np.linalg.qr(np.random.randn(self.bits, self.bits).astype(X.dtype))[0]
        for _ in range(self.iterations):
            rotated = V @ R
            B = np.sign(rotated)
            report(np.square(B - rotated).sum())
            U, _, Vt = np.linalg.svd(V.T @ B)
            R = U @ Vt
        self.W = directions @ R
        print("seconds", time.perf_counter() - start)

    def transform(self, X: np.ndarray) -> np.ndarray:
        start = time.perf_counter()
        codes: np.ndarray = (X - self.mean) @ self.W > 0
        print("seconds", time.perf_counter() - start)
        return codes
