"""Loads a method's own files, and finds all the code that its results depend on."""

from __future__ import annotations

import ast
import functools
import glob
import hashlib
import importlib
import importlib.machinery
import importlib.util
import linecache
import os
import platform
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import metadata
from types import CodeType, ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))
STANDARD = tuple(os.path.join(sysconfig.get_path(name), "") for name in ("stdlib", "platstdlib")) + (
    os.path.join(sys.base_prefix, "DLLs", ""),
)


class Refusal(Exception):
    """A fault in how the method is written. Its message says all, without a traceback."""


class Loader(importlib.machinery.SourceFileLoader):
    """Runs the very text that the run's identity covers, never a cached .pyc."""

    def __init__(self, name: str, path: str, sources: Sources) -> None:
        super().__init__(name, path)
        self.sources = sources

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.sources.text(self.path, fullname), self.path, "exec", dont_inherit=True)


class Sources:
    """An import hook that records the user's modules, so that they can be dropped and run anew."""

    def __init__(self) -> None:
        self.folder = ""
        self.pinned: dict[str, bytes] | None = None  # if set, the only texts that may run
        self.read: dict[str, bytes] = {}  # by path
        self.modules: dict[str, str] = {}  # the name of each path
        self.compiled: set[str] = set()  # the user's extension modules
        self.names: set[str] = set()  # the user's entries of sys.modules
        self.path = [entry for entry in sys.path if entry != HERE]
        sys.dont_write_bytecode = True
        sys.meta_path.insert(0, self)

    def drop(self) -> None:
        """Forgets the user's modules, and with them whatever they and their classes remember."""
        for name in self.names:
            sys.modules.pop(name, None)
        self.names = set()

    def load(self, file: str, module: str, folder: str) -> ModuleType:
        """Runs a file, or imports a module, from a clean start."""
        self.drop()
        self.folder, self.read, self.modules = folder, {}, {}
        importlib.invalidate_caches()
        if not file:
            sys.path[:] = [*self.path, folder, HERE]
            return importlib.import_module(module)
        sys.path[:] = [folder, *self.path, HERE]
        name = os.path.basename(file)[:-3]
        if name in sys.modules or not name.isidentifier():
            name = "ranklab_method"
        loader = Loader(name, file, self)
        spec = importlib.util.spec_from_file_location(name, file, loader=loader)
        assert spec is not None
        sys.modules[name] = loaded = importlib.util.module_from_spec(spec)
        self.names.add(name)
        loader.exec_module(loaded)
        return loaded

    def text(self, path: str, module: str) -> bytes:
        if path not in self.read:
            if self.pinned is None:
                with open(path, "rb") as file:
                    self.read[path] = file.read()
            elif path in self.pinned:
                self.read[path] = self.pinned[path]
            else:
                raise Refusal(
                    f"{path} is imported in a way that cannot be seen before training, so an edit to it "
                    "would go unnoticed: import it at the top of the method's file"
                )
            self.modules[path] = module
            lines = self.read[path].decode(errors="replace").splitlines(keepends=True)
            linecache.cache[path] = (0, None, lines, path)  # tracebacks quote what ran
        return self.read[path]

    def is_own(self, path: str) -> bool:
        """Tells the user's files from those of Python and of installed packages."""
        if path.startswith((HERE, *STANDARD)) or {"site-packages", "dist-packages"} & set(path.split(os.sep)):
            return False
        root = max((entry for entry in sys.path if path.startswith(os.path.join(entry, ""))), key=len, default="")
        return root in ("", self.folder) or not holds_installed(root)

    def locate(self, name: str, path: Sequence[str] | None) -> importlib.machinery.ModuleSpec | None:
        for finder in sys.meta_path:
            if finder is not self and hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path)):
                return spec
        return None

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = self.locate(name, path)
        if spec and self.is_own_spec(spec):
            if spec.origin and not spec.origin.endswith(".py"):
                self.compiled.add(spec.origin)
                return spec
            self.names.add(name)
            if spec.origin:
                spec.loader = Loader(name, spec.origin, self)
        return spec

    def is_own_spec(self, spec: importlib.machinery.ModuleSpec) -> bool:
        if spec.origin:
            return spec.has_location and self.is_own(spec.origin)
        return any(self.is_own(folder) for folder in spec.submodule_search_locations or ())

    def complete(self, module: str) -> dict[str, str]:
        """Reads the user's modules that only a function imports. Returns the packages' versions."""
        tops, scanned = {"numpy", module.partition(".")[0]} - {""}, set[str]()
        while waiting := self.read.keys() - scanned:
            for path in waiting:
                scanned.add(path)
                for name in imports(self.read[path], path, self.modules[path]):
                    tops.add(name.partition(".")[0])
                    self.follow(name)
        versions = {"python": platform.python_version()}
        for top in sorted(tops):
            spec = self.locate(top, None)
            if spec and spec.has_location and spec.origin and not self.is_own(spec.origin):
                versions.update(installed_versions(top, spec.origin))
            elif spec and not spec.origin and not self.is_own_spec(spec):  # a namespace package
                versions.update(installed_versions(top, ""))
        return versions

    def follow(self, name: str) -> None:
        """Reads the user's files along a dotted name, without running them."""
        parts, folders = name.split("."), None
        for count in range(1, len(parts) + 1):
            # A bare last part, since a namespace package would look for its parent in sys.modules.
            spec = self.locate(parts[count - 1], folders)
            if not spec or not self.is_own_spec(spec):
                return
            if spec.origin and spec.origin.endswith(".py"):
                self.text(spec.origin, ".".join(parts[:count]))
            elif spec.origin:
                self.compiled.add(spec.origin)
            if not (folders := list(spec.submodule_search_locations or ())):
                return


@functools.cache
def holds_installed(folder: str) -> bool:
    return bool(glob.glob(os.path.join(glob.escape(folder), "*.dist-info")))


def imports(text: bytes, path: str, module: str) -> Iterator[str]:
    """Yields every name that a file may import, at its top or within a function."""
    package = module.split(".") if os.path.basename(path) == "__init__.py" else module.split(".")[:-1]
    for node in ast.walk(ast.parse(text, path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            base += [node.module] if node.module else []
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Call) and node.args and isinstance(named := node.args[0], ast.Constant):
            called = getattr(node.func, "attr", getattr(node.func, "id", ""))
            if called in ("import_module", "__import__") and re.fullmatch(r"\w[\w.]*", str(named.value)):
                yield str(named.value)


@functools.cache
def installed_versions(top: str, origin: str) -> dict[str, str]:
    """Returns the version of the package behind a module, and of all that it requires."""
    if origin.startswith(STANDARD) and "-packages" not in origin:
        return {}
    waiting = [top] if release(top) else list(providers().get(top, ()))
    if not waiting and origin:  # it has no version, so its content stands for one
        with open(origin, "rb") as file:
            return {top: hashlib.sha256(file.read()).hexdigest()[:12]}
    versions: dict[str, str] = {}
    while waiting:
        name = re.sub(r"[-_.]+", "-", waiting.pop()).lower()
        if name not in versions and (found := release(name)):
            versions[name] = found.version
            waiting += [re.split(r"[^\w.-]", need)[0] for need in found.requires or () if "extra" not in need]
    return versions


def release(name: str) -> metadata.Distribution | None:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None


@functools.cache
def providers() -> dict[str, list[str]]:
    """Maps each top-level module to the packages that install it, such as sklearn to scikit-learn."""
    found: dict[str, list[str]] = {}
    for package in metadata.distributions():
        listed = package.read_text("top_level.txt") or package.read_text("RECORD") or ""
        for top in set(re.findall(r"^\w+", listed, re.MULTILINE)):
            found.setdefault(top, []).append(package.metadata["Name"] or top)
    return found
