"""Times one operation of NumPy or FAISS: peers.py REPEATS FUNCTION NUMBER..."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np

Peer = tuple[str, Callable[[], object]]
rng = np.random.default_rng(0)


def product(bits: int, transpose_a: int, transpose_b: int, m: int, k: int, n: int) -> Peer:
    def factor(transposed: int, rows: int, cols: int) -> np.ndarray:
        stored = rng.standard_normal((cols, rows) if transposed else (rows, cols), f"float{bits}")
        return stored.T if transposed else stored

    a, b, c = factor(transpose_a, m, k), factor(transpose_b, k, n), np.zeros((m, n), f"float{bits}")
    return "NumPy's BLAS", lambda: np.matmul(a, b, out=c)


def eigen(n: int) -> Peer:
    a = rng.standard_normal((n, n))
    gram = a @ a.T
    return "NumPy", lambda: np.linalg.eigh(gram)


def faiss_build() -> str:
    import faiss

    return f"FAISS {faiss.__version__} {faiss.get_compile_options().replace('OPTIMIZE', '').strip()}"


def itq(rows: int, cols: int, bits: int) -> Peer:
    import faiss

    x = rng.standard_normal((rows, cols), np.float32)
    return faiss_build(), lambda: faiss.ITQTransform(cols, bits, True).train(x)


def hamming(size: int, bits: int, queries: int, top: int) -> Peer:
    import faiss

    index = faiss.IndexBinaryFlat(bits)
    index.add(rng.integers(0, 256, (size, bits // 8), np.uint8))
    asked = rng.integers(0, 256, (queries, bits // 8), np.uint8)
    return faiss_build(), lambda: index.search(asked, top)


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    work()
    times: list[float] = []
    while len(times) < repeats or sum(times) < 0.5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    peers: dict[str, Callable[..., Peer]] = {"product": product, "eigen": eigen, "itq": itq, "hamming": hamming}
    name, work = peers[sys.argv[2]](*map(int, sys.argv[3:]))
    print(json.dumps({"name": name, "seconds": median_seconds(work, int(sys.argv[1]))}))


if __name__ == "__main__":
    main()
