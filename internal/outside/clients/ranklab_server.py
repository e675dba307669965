"""Answers each request of the protocol by calling the user's class."""

from __future__ import annotations

import base64
import gc
import math
import os
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import ranklab_declare as declare
from ranklab_sources import Refusal, Sources

Message = dict[str, Any]
TYPES = {"float32": "<f4", "int32": "<i4", "bool": "?"}


def read(matrix: Message) -> Any:
    """Maps a matrix copy-on-write, so that the method may change it in place."""
    shape, kind = (matrix["rows"], matrix["cols"]), TYPES[matrix["type"]]
    if sys.platform == "win32" or 0 in shape:  # Windows cannot remove a file while it is mapped
        return np.fromfile(matrix["file"], kind).reshape(shape)
    return np.asarray(np.memmap(matrix["file"], kind, "c", shape=shape))


def read_list(matrix: Message | None) -> Any:
    if matrix is None:
        return None
    values = read(matrix).astype(np.int64)
    return values.ravel() if matrix["cols"] == 1 else values


def as_matrix(value: Any, source: str) -> Any:
    if value is None:
        raise Refusal(f"{source} returned None: end it with a return of one row for each row given")
    if hasattr(value, "toarray"):  # SciPy's sparse matrices
        value = value.toarray()
    if hasattr(value, "detach"):  # PyTorch's tensors
        value = value.detach().cpu()
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        advice = ": take .real, or use eigh for a symmetric matrix" if array.dtype.kind == "c" else ""
        raise Refusal(f"{source} returned values of type {array.dtype}, not real numbers or booleans{advice}")
    if array.ndim != 2:
        raise Refusal(f"{source} returned shape {array.shape}: it must be a matrix, with one row for each row given")
    return array


def write(array: Any, path: str) -> Message:
    kind = "bool" if array.dtype == bool else "float32"
    with np.errstate(over="ignore"):  # ranklab reports what became infinite
        np.ascontiguousarray(array, TYPES[kind]).tofile(path)
    return {"type": kind, "rows": array.shape[0], "cols": array.shape[1]}


def number(value: Any) -> float | None:
    return float(value) if math.isfinite(value) else None


class Server:
    """Has a method for each op of the protocol."""

    def __init__(self, sources: Sources, send: Callable[..., None]) -> None:
        self.sources, self.send = sources, send
        self.target: Message = {}
        self.work = os.getcwd()
        self.instance: Any = None
        self.encoded_type: Any = None

    def load(self) -> type:
        target = self.target
        module = self.sources.load(target.get("file", ""), target.get("module", ""), target["folder"])
        return declare.find_class(module, target.get("class", ""))

    def describe(self, request: Message) -> Message:
        self.forget(request)
        self.target, pinned = request["python"], request["python"].get("sources")
        self.sources.pinned = None if pinned is None else {p: base64.b64decode(text) for p, text in pinned.items()}
        cls = self.load()
        description = declare.describe(cls)
        description["packages"] = self.sources.complete(self.target.get("module", ""))
        listed = getattr(cls, "files", [])
        extra = [os.path.join(self.target["folder"], f) for f in listed] if isinstance(listed, (list, tuple)) else []
        description["files"] = sorted(self.sources.compiled) + extra
        description["sources"] = {p: base64.b64encode(text).decode() for p, text in self.sources.read.items()}
        self.sources.pinned = dict(self.sources.read)
        gc.freeze()  # later collections need not walk through the packages
        return description

    def forget(self, _request: Message) -> Message:
        fitted, self.instance = self.instance is not None, None
        self.sources.drop()
        os.chdir(self.work)
        if fitted:
            gc.collect()
        return {}

    def fit(self, request: Message) -> Message:
        self.forget(request)
        seed = request["seed"]
        random.seed(seed)
        np.random.seed(seed)
        cls = self.load()
        self.instance = cls(**declare.arguments(cls, request["params"], seed))
        offered = {
            "y": read_list(request.get("labels")),
            "tags": read(request["tags"]) if "tags" in request else None,
            "cameras": read_list(request.get("cameras")),
            "report": self.report,
            **dict.fromkeys(declare.SEEDS, seed),
        }
        self.call("fit", read(request["X"]), offered)
        return {}

    def call(self, method: str, rows: Any, offered: Message) -> Any:
        names = declare.asked(type(self.instance), method)
        return getattr(self.instance, method)(rows, **{n: offered[n] for n in names if offered[n] is not None})

    def report(self, objective: float, **terms: float) -> None:
        self.send(report={"objective": number(objective), "terms": {n: number(v) for n, v in terms.items()}})

    def transform(self, request: Message) -> Message:
        rows = read(request["X"])
        if hasattr(type(self.instance), "transform"):
            rows = as_matrix(self.call("transform", rows, {"cameras": read_list(request.get("cameras"))}), "transform")
        if rows.dtype.kind in "iu" and rows.size and max(int(rows.max()), -int(rows.min())) > 1 << 24:
            raise Refusal("transform returned whole numbers above 2^24, which float32 would round: unpack the bits")
        self.encoded_type = rows.dtype
        return write(rows, request["out"])

    def distances(self, request: Message) -> Message:
        sides = (read(request[side]).astype(self.encoded_type, copy=False) for side in ("queries", "gallery"))
        found = as_matrix(self.instance.distances(*sides), "distances")
        return write(found.view(np.uint8) if found.dtype == bool else found, request["out"])
