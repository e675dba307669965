"""Writes the tests' files. In forms/ is one synthetic set, as each of the usual programs saves it.

Run it in this folder with numpy, scipy, h5py, pandas and pillow. The tests need only its output.
"""

import gzip
import pickle
import struct
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp
from PIL import Image

N, D = 24, 5
rows, columns = np.indices((N, D))
labels = np.arange(N) // 2 % 3
X = ((rows * rows * 7 + rows * columns * 3 + columns * 11) % 29 - 9 + 12 * (labels[:, None] == columns)) / 4
cameras, groups = np.arange(N) % 2, np.arange(N) // 4
vocabulary = ["arch", "night", "tower", "東京"]
tags = (np.arange(N)[:, None] >> np.arange(4)) & 1
words = [[w for w, on in zip(vocabulary, row) if on] for row in tags]
names = np.array(["louvre", "église", "pont neuf"])[labels]
common = {"cameras": cameras, "groups": groups}


def write_numpy(out: Path) -> None:
    np.savez(out / "plain.npz", X=X.astype("f4"), labels=labels, tags=tags, vocabulary=vocabulary, **common)
    np.savez_compressed(out / "fortran.npz", X=np.asfortranarray(X.astype(">f8")), labels=names,
                        tags=np.asfortranarray(tags.astype(bool)), vocabulary=vocabulary, **common)
    np.savez_compressed(out / "columns.npz", fea=X.T.astype("f2"), gnd=np.eye(3, dtype="u1")[labels].T,
                        tags=[" ".join(w) for w in words], cameras=cameras + 9.0, groups=groups + 2**60)
    parts: dict[str, Any] = {}
    for name, m in (("X", sp.csr_array(X)), ("tags", sp.csc_array(tags))):
        parts |= {f"{name}_{k}": getattr(m, k) for k in ("data", "indices", "indptr", "shape")}
    np.savez_compressed(out / "sparse.npz", labels=np.char.encode(names), vocabulary=vocabulary, **parts, **common)
    folder = out / "arrays"
    folder.mkdir(exist_ok=True)
    for name, value in {"X": X, "y": labels * 10 + 5, "vocabulary": vocabulary, **common}.items():
        np.save(folder / f"{name}.npy", value)
    sp.save_npz(folder / "tags.npz", sp.coo_matrix(tags))


def cells(values: list[Any]) -> np.ndarray:
    array = np.empty((len(values), 1), dtype=object)
    for i, value in enumerate(values):
        array[i, 0] = value
    return array


def write_matlab(out: Path) -> None:
    scipy.io.savemat(out / "level4.mat", {"X": X, "labels": labels + 1.0, "tags": sp.csc_matrix(tags * 1.0),
                                          **{k: v * 1.0 for k, v in common.items()}}, format="4")
    scipy.io.savemat(out / "level5.mat", {"XAll": X.astype("f4"), "LAll": np.eye(3)[labels], "YAll": sp.csc_matrix(tags > 0),
                                          "vocabulary": vocabulary, **common})
    scipy.io.savemat(out / "struct.mat", {"set": {"fea": X.T, "gnd": cells(list(names)), "tags": cells([cells(w) for w in words]),
                                                  **common}}, do_compression=True)


def write_hdf5(out: Path) -> None:
    with h5py.File(out / "chunked.h5", "w", libver=("v110", "v110")) as f:
        f.create_dataset("features", data=X.astype(">f4"), chunks=(7, 2), compression="gzip", shuffle=True)
        f["labels"], f["vocabulary"] = names.astype(object), np.char.encode(vocabulary)
        f["cameras"], f["groups"] = cameras > 0, groups
        m, group = sp.csr_array(tags), f.create_group("tags")
        group["data"], group["indices"], group["indptr"] = m.data, m.indices, m.indptr
        group.attrs.update({"shape": m.shape, "encoding-type": "csr_matrix"})

    with h5py.File(out / "v73.mat", "w", userblock_size=512, libver="latest") as f:
        def put(name: str, value: Any, kind: str = "double") -> Any:
            dataset = f.create_dataset(name, data=np.atleast_2d(value).T)
            dataset.attrs["MATLAB_class"] = np.bytes_(kind)
            return dataset.ref

        put("X", X), put("labels", labels + 1.0), put("cameras", cameras * 1.0), put("groups", groups * 1.0)
        texts = [put(f"#refs#/{i}", np.frombuffer(w.encode("utf-16-le"), "u2"), "char") for i, w in enumerate(vocabulary)]
        put("vocabulary", np.array(texts, dtype=h5py.ref_dtype), "cell")
        m, group = sp.csc_array(tags * 1.0), f.create_group("tags")
        group["data"], group["ir"], group["jc"] = m.data, m.indices.astype("u8"), m.indptr.astype("u8")
        group.attrs.update({"MATLAB_class": np.bytes_("double"), "MATLAB_sparse": np.uint64(N)})
    with open(out / "v73.mat", "r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_tables(out: Path) -> None:
    frame = pd.DataFrame(X).assign(label=names, camera=cameras, group=groups, tags=[" ".join(w) for w in words])
    frame.to_csv(out / "pandas.csv")
    frame.assign(tags=words, label=labels * 1.0).to_csv(out / "lists.tsv", sep="\t", index=False)
    sheet = frame.assign(tags=["|".join(w) for w in words]).rename(columns=lambda c: f"F{c}" if isinstance(c, int) else c.title())
    sheet.insert(0, "Photo ID", np.arange(N) * 37 + 1000)
    lines = sheet.to_csv(sep=";", decimal=",", index=False).splitlines()
    lines = ["Landmarks, first batch" + ";" * 9, ";" * 9] + lines[:9] + [""] + lines[9:] + [";" * 9]
    (out / "spreadsheet.csv").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    (out / "unicode.txt").write_bytes(sheet.to_csv(sep="\t", index=False, lineterminator="\r\n").encode("utf-16"))


def write_benchmarks(out: Path) -> None:
    folder = out / "mapped"
    folder.mkdir(exist_ok=True)
    (folder / "base.fvecs").write_bytes(b"".join(struct.pack("<i", D) + row.astype("<f4").tobytes() for row in X))
    (folder / "who-idx1-ubyte.gz").write_bytes(gzip.compress(struct.pack(">II", 0x801, N) + labels.astype("u1").tobytes(), mtime=0))
    pd.DataFrame({"view": cameras, "owner": groups, "about": [", ".join(w) for w in words]}).to_csv(folder / "meta.csv", index=False)
    (folder / "dataset.toml").write_text(
        'version = 1\nname = "mapped"\nfeatures = "base.fvecs"\nlabels = "who-idx1-ubyte.gz"\n'
        'tags = "meta.csv:about"\ncameras = "meta.csv:view"\ngroups = "meta.csv:owner"\n')


def write_pictures(out: Path) -> None:
    """Each shows 32×16 pixels: dark on the left, light on the right."""
    colour = Image.new("RGB", (32, 16), (200, 30, 30))
    colour.paste((250, 250, 250), (16, 0, 32, 16))
    colour.convert("CMYK").save(out / "cmyk.JPG", quality=95)
    colour.convert("P", palette=Image.Palette.ADAPTIVE, colors=2).save(out / "palette.png")
    colour.save(out / "plain.bmp"), colour.save(out / "plain.ppm"), colour.convert("L").save(out / "grey.pgm")
    clear = colour.convert("RGBA")
    clear.paste((0, 0, 0, 0), (16, 0, 32, 16))
    clear.save(out / "alpha.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    for ending, options in {"jpeg": {"quality": 95}, "png": {}, "webp": {"lossless": True}, "tiff": {}}.items():
        colour.transpose(Image.Transpose.ROTATE_90).save(out / f"turned.{ending}", exif=exif, **options)


def write_restarts(out: Path) -> None:
    """The same coefficients as a plain JPEG, and as progressive ones with restart markers."""
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (7, 9, 3), np.uint8))
    picture = noise.resize((37, 21), Image.Resampling.BICUBIC)
    picture.save(out / "plain.jpg")
    picture.save(out / "rows.jpg", progressive=True, restart_marker_rows=1)
    picture.save(out / "blocks.jpg", progressive=True, restart_marker_blocks=2)


def write_cuhk03() -> None:
    """Two pairs of cameras, with 3 and 2 people. Red counts the pixels, green is the person, blue the variant."""
    with h5py.File("cuhk-03.mat", "w", userblock_size=512, libver="latest") as f:
        def put(value: np.ndarray, kind: str, name: str = "") -> Any:
            dataset = f.create_dataset(name or f"#refs#/{len(f.require_group('#refs#'))}", data=value.T)
            dataset.attrs["MATLAB_class"] = np.bytes_(kind)
            return dataset.ref

        def cell(refs: list[list[Any]], name: str = "") -> Any:
            return put(np.array(refs, dtype=h5py.ref_dtype), "cell", name)

        def picture(person: int, blue: int) -> Any:
            return put(np.dstack([np.arange(8).reshape(4, 2), np.full((4, 2), person), np.full((4, 2), blue)]).astype("u1"), "uint8")

        empty = put(np.zeros(2, "u8"), "canonical empty")
        f[empty].attrs["MATLAB_empty"] = np.uint8(1)
        for blue, name in enumerate(("labeled", "detected")):
            shots = [picture(person + 1, blue) for person in range(3)]
            cell([[cell([[shots[p] if slot in (0, 1, 5) else empty for slot in range(10)] for p in range(n)])] for n in (3, 2)], name)
        cell([[put(np.array(people, "f8"), "double")] for people in ([[1, 1], [2, 2]], [[2, 1], [1, 3]])], "testsets")


def write_cells() -> None:
    """Uncompressed cells and structs, for the fuzz tests to start from."""
    parti = np.array([([1], [2]), ([2], [1])], dtype=[("trnSet", object), ("tstSet", object)])
    scipy.io.savemat("cells.mat", {"X": cells([[1.0, 2, 3], [4.0, 5, 6]]), "labels": cells(["a", "b"]),
                                   "tags": cells([cells(["x", "y"]), cells([])]), "parti": parti})


def write_ground_truth() -> None:
    """Two queries and a database of six, as Revisited Oxford's two files have them, and as the classic MATLAB file does."""
    imlist, qimlist = list("abcdef"), ["p", "q"]
    gnd: list[dict[str, Any]] = [{"bbx": [0.5, 0, 2.5, 2], "easy": [0, 1], "hard": [2], "junk": [3]}, {"bbx": [1, 0, 4, 1], "easy": [4], "hard": [], "junk": []}]
    Path("gnd_revisited.pkl").write_bytes(pickle.dumps({"imlist": imlist, "qimlist": qimlist, "gnd": gnd}, protocol=3))

    def records(fields: list[str], values: list[list[list[float]]]) -> Any:
        out = np.empty((len(values), 1), dtype=[(field, object) for field in fields])
        for i, record in enumerate(values):
            out[i, 0] = tuple(np.array(value, float) + (field != "bbx") for field, value in zip(fields, record))
        return out

    scipy.io.savemat("gnd_revisited.mat", {"imlist": cells(imlist), "qimlist": cells(qimlist), "gnd": records(list(gnd[0]), [list(g.values()) for g in gnd])})
    classic = [[g["bbx"], g["easy"] + g["hard"], g["junk"]] for g in gnd]
    scipy.io.savemat("gnd_classic.mat", {"imlist": cells(imlist), "qidx": [[1.0], [5.0]], "gnd": records(["bbx", "ok", "junk"], classic)})


if __name__ == "__main__":
    for name in ("forms", "pictures"):
        Path(name).mkdir(exist_ok=True)
    for write in (write_numpy, write_matlab, write_hdf5, write_tables, write_benchmarks):
        write(Path("forms"))
    write_pictures(Path("pictures"))
    write_restarts(Path("../internal/picture/testdata"))
    write_cuhk03()
    write_cells()
    write_ground_truth()
