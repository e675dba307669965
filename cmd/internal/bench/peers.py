"""Times one operation of NumPy, SciPy, h5py or FAISS: peers.py REPEATS FUNCTION ARGUMENT..."""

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


def pq(rows: int, cols: int, bits: int) -> Peer:
    import faiss

    x = rng.standard_normal((rows, cols), np.float32)
    return faiss_build(), lambda: faiss.ProductQuantizer(cols, bits // 8, 8).train(x)


def hamming(size: int, bits: int, queries: int, top: int) -> Peer:
    import faiss

    index = faiss.IndexBinaryFlat(bits)
    index.add(rng.integers(0, 256, (size, bits // 8), np.uint8))
    asked = rng.integers(0, 256, (queries, bits // 8), np.uint8)
    return faiss_build(), lambda: index.search(asked, top)


def search(size: int, cols: int, bits: int, queries: int, top: int) -> Peer:
    """Exact search if bits is 0, else product quantisation."""
    import faiss

    x = rng.standard_normal((size, cols), np.float32)
    index = faiss.IndexPQ(cols, bits // 8, 8) if bits else faiss.IndexFlatL2(cols)
    index.train(x[:10000])
    index.add(x)
    asked = rng.standard_normal((queries, cols), np.float32)
    return faiss_build(), lambda: index.search(asked, top)


def reading(path: str, form: str, megabytes: int) -> Peer:
    """Writes about so many megabytes of features to path, and returns the reading of them."""
    columns, packed = 1024, form == "compressed"
    kind, size = (np.float64, 8) if form == "double" else (np.float32, 11 if form == "text" else 4)
    rows = megabytes * 10**6 // (columns * size)
    arrays = {"X": rng.random((rows, columns), kind), "labels": np.arange(rows) % 10}
    if path.endswith(".npy"):
        np.save(path, arrays["X"])
        np.save(path.replace(".npy", "_labels.npy"), arrays["labels"])
        return "NumPy", lambda: np.load(path)
    if path.endswith(".npz"):
        (np.savez_compressed if packed else np.savez)(path, **arrays)
        return "NumPy", lambda: dict(np.load(path))
    if path.endswith(".mat"):
        import scipy.io

        scipy.io.savemat(path, arrays, do_compression=packed)
        return "SciPy", lambda: scipy.io.loadmat(path)
    if path.endswith(".h5"):
        import h5py

        with h5py.File(path, "w") as file:
            file.update(arrays)
        return "h5py", lambda: [values[()] for values in h5py.File(path).values()]
    header = ",".join(["label", *(f"f{j}" for j in range(columns))])
    table = np.column_stack([arrays["labels"], arrays["X"]])
    np.savetxt(path, table, ["%d"] + ["%.8f"] * columns, ",", header=header, comments="")
    return "NumPy", lambda: np.loadtxt(path, np.float32, delimiter=",", skiprows=1)


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    work()
    times: list[float] = []
    while len(times) < repeats or sum(times) < 0.5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    peers: dict[str, Callable[..., Peer]] = {f.__name__: f for f in (product, eigen, itq, pq, hamming, search, reading)}
    name, work = peers[sys.argv[2]](*(int(word) if word.isdigit() else word for word in sys.argv[3:]))
    print(json.dumps({"name": name, "seconds": median_seconds(work, int(sys.argv[1]))}))


if __name__ == "__main__":
    main()
