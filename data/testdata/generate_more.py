"""Writes the set of generate.py as pickles, tensors and tables, and the files in containers/.

Run it in this folder with torch, safetensors, pyarrow, openpyxl and tables, beside what generate.py needs.
"""

import argparse
import datetime
import decimal
import gzip
import json
import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.torch
import scipy.sparse as sp
import torch
from generate import (
    N,
    X,
    cameras,
    common,
    groups,
    labels,
    names,
    tags,
    vocabulary,
    words,
)


def write_pickles(out: Path) -> None:
    rest = {"tags": tags.astype(bool), "vocabulary": np.array(vocabulary), **common}
    forms: dict[int, Any] = {
        0: {"X": X.astype(">f4"), "labels": list(names), **rest, "tags": sp.csc_matrix(tags)},
        2: OrderedDict(X=np.asfortranarray(X), labels=names.astype(object), **rest),
        4: {"set": {"X": list(X.astype("f2")), "labels": list(labels), **rest, "tags": sp.coo_array(tags)}, "args": argparse.Namespace(lr=0.1)},
        5: {"X": np.asfortranarray(X), "labels": labels, **rest, "tags": [set(w) for w in words]},
    }
    for protocol, value in forms.items():
        (out / f"protocol{protocol}.pkl").write_bytes(pickle.dumps(value, protocol))
    # NumPy 1 differs in the module that it names.
    (out / "numpy1.pkl").write_bytes(pickle.dumps(forms[2], 3).replace(b"cnumpy._core.", b"cnumpy.core."))
    np.savez(out / "objects.npz", X=X, labels=names.astype(object), tags=tags, vocabulary=np.array(vocabulary, object), **common)


def write_tensors(out: Path) -> None:
    x = torch.tensor(X)
    rest = {name: torch.tensor(value) for name, value in {"labels": labels, "tags": tags > 0, **common}.items()}
    larger = torch.zeros(2 * N + 1, 7, dtype=torch.float16)
    larger[1::2, 1:6] = x
    torch.save({"features": larger[1::2, 1:6], **rest, "vocabulary": vocabulary, "groups": rest["groups"].to(torch.uint16)}, out / "view.pt")
    turned = torch.nn.Parameter(x.T.contiguous().bfloat16().T)
    torch.save({"features": turned, **rest, "vocabulary": vocabulary}, out / "older.pth", _use_new_zipfile_serialization=False)
    rows = torch.cat([x, x]).float()[N:]
    (out / "tensors.pkl").write_bytes(pickle.dumps({"features": rows, **rest, "labels": [torch.tensor(n) for n in labels], "vocabulary": vocabulary}))
    safetensors.torch.save_file({"features": x.bfloat16(), **rest}, out / "set.safetensors")


def write_tables(out: Path) -> None:
    about = {"label": names, "camera": cameras, "group": groups}
    wide = pd.DataFrame(X).add_prefix("f").assign(**about, tags=[" ".join(w) for w in words])
    wide.index = pd.Index(np.arange(N) * 7)
    lists = pd.DataFrame({**about, "width": 640 + cameras, "tags": words, "embedding": list(X.astype("f4"))})
    wide.assign(taken=datetime.date(2020, 1, 2), f0=[decimal.Decimal(x) for x in X[:, 0]], f1=X[:, 1].astype("f2")).to_parquet(out / "wide.parquet")
    pq.write_table(pa.Table.from_pandas(lists.astype({"label": "category"})), out / "lists.parquet", row_group_size=10, compression="zstd")
    with pd.ExcelWriter(out / "book.xlsx") as book:
        pd.DataFrame({"About": ["The second sheet has the data"]}).to_excel(book, sheet_name="Notes")
        wide.to_excel(book, sheet_name="Data", startrow=2)
    frame = Path("containers/frame.h5")  # kept packed, since PyTables pads its text to a megabyte
    wide.to_hdf(frame, key="df", mode="w")
    frame.with_suffix(".h5.gz").write_bytes(gzip.compress(frame.read_bytes(), mtime=0))
    frame.unlink()
    wide.to_csv(out / "packed.csv.gz", compression={"method": "gzip", "mtime": 0})
    lists.to_csv(out / "cells.csv", index=False)
    lists.to_json(out / "records.jsonl", orient="records", lines=True)
    for orient in ("columns", "index", "split", "table"):
        wide.to_json(out / f"{orient}.json", orient=orient)
    named = {"features": X, "labels": labels, **common}
    (out / "lists.json").write_text(json.dumps({name: value.tolist() for name, value in named.items()} | {"tags": words}))
    folder = out / "text"
    folder.mkdir(exist_ok=True)
    for name, value in named.items():
        np.savetxt(folder / f"{name}.txt", value, fmt="%g")
    (folder / "tags.json").write_text(json.dumps(words))


def write_links(out: Path) -> None:
    """X is 0 to 11 in 4×3, by way of each kind of link."""
    x = np.arange(12.0).reshape(4, 3)

    def virtual(*sources: tuple[str, str], rows: int = 4) -> h5py.VirtualLayout:
        layout = h5py.VirtualLayout((rows, 3), "f8")
        for i, (file, name) in enumerate(sources):
            layout[2 * i : 2 * i + 2] = h5py.VirtualSource(file, name, (2, 3))
        return layout

    with h5py.File(out / "target.h5", "w") as f:
        f.update(whole=x, top=x[:2], short=x[:1])
    with h5py.File(out / "links.h5", "w") as f:
        f.update(decoy=-np.ones((40, 3)), kept=x, bottom=x[2:], labels=[0, 0, 1, 1])
        f.update(soft=h5py.SoftLink("/kept"), dangling=h5py.SoftLink("/nowhere"), loop=h5py.SoftLink("/"))
        f.update(external=h5py.ExternalLink("target.h5", "whole"), group=h5py.ExternalLink("target.h5", "/"))
        f.update(lost=h5py.ExternalLink("gone.h5", "X"), renamed=h5py.ExternalLink("target.h5", "old"))
        f.create_dataset("raw", (4, 3), "f8", external=[("values.bin", 0, 96)])
        for name, last in {"": (".", "bottom"), "_lost": ("gone.h5", "X"), "_renamed": ("target.h5", "old"), "_short": ("target.h5", "short")}.items():
            f.create_virtual_dataset("virtual" + name, virtual(("target.h5", "top"), last))
        f.create_virtual_dataset("virtual_gap", virtual(("target.h5", "top")))
        f.create_virtual_dataset("virtual_loop", virtual((".", "virtual_loop"), rows=2))


def write_containers(out: Path) -> None:
    write_links(out)
    with h5py.File(out / "benchmark.h5", "w") as f:
        f.update(train=[[1.0, 0], [9, 9], [0, 1]], test=[[1.0, 1]], neighbors=[[1, -1]])
        f.attrs["distance"] = "angular"
    frame = pd.DataFrame({"label": ["a", "b"], "f": [0.5, 1]})
    frame.to_pickle(out / "frame.pkl")
    frame.to_hdf(out / "appendable.h5", key="df", mode="w", format="table")
    judged = [{"easy": [3, 4], "junk": [], "bbx": np.array([0.5, 1])}, {"easy": [np.int64(1)], "junk": [2], "bbx": np.array([2.0, 3])}]
    (out / "judgements.pkl").write_bytes(pickle.dumps({"gnd": judged, "imlist": ["a", "b"]}))


if __name__ == "__main__":
    Path("containers").mkdir(exist_ok=True)
    for write in (write_pickles, write_tensors, write_tables):
        write(Path("forms"))
    write_containers(Path("containers"))
