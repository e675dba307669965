"""Reads what a class declares: its parameters, its variants and what it needs."""

from __future__ import annotations

import inspect
import json
import math
import numbers
import re
from types import ModuleType
from typing import Any

from ranklab_sources import Refusal

SEEDS = ("random_state", "seed")
OFFERED = {"fit": ("y", "tags", "cameras", "report", *SEEDS), "transform": ("cameras",), "distances": ()}
EMPTY = inspect.Parameter.empty


def find_class(module: ModuleType, name: str) -> type:
    """Returns the named class, or else the one method that a file holds."""
    found = {key: value for key, value in vars(module).items() if inspect.isclass(value) and hasattr(value, "fit")}
    if name:
        if not inspect.isclass(named := getattr(module, name, None)):
            raise Refusal(f"there is no class {name} there; those with a fit are: {', '.join(found) or 'none'}")
        return named
    own = {value for value in found.values() if value.__module__ == module.__name__}
    leaves = [c for c in own if not any(other is not c and issubclass(other, c) for other in own)]
    leaves = [c for c in leaves if hasattr(c, "transform") and not c.__name__.startswith("_")] or leaves
    if not leaves:
        raise Refusal("it defines no class with a fit method (`ranklab new method FILE.py` writes one)")
    if len(leaves) > 1:
        names = sorted(c.__name__ for c in leaves)
        raise Refusal(f"it defines several methods ({', '.join(names)}): choose one, as in FILE.py:{names[0]}")
    return leaves[0]


def named(function: Any, skip: int) -> dict[str, inspect.Parameter]:
    """Returns the parameters that can be given by name, after the first few."""
    listed = list(inspect.signature(function).parameters.values())[skip:]
    return {p.name: p for p in listed if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def asked(cls: type, method: str) -> dict[str, bool]:
    """Returns what a method names besides its rows, and for each whether it cannot do without."""
    if not hasattr(cls, method):
        return {}
    plain = not isinstance(inspect.getattr_static(cls, method), (staticmethod, classmethod))
    wants = {}
    for name, p in named(getattr(cls, method), plain + (2 if method == "distances" else 1)).items():
        if name in OFFERED[method]:
            wants[name] = p.default is EMPTY
        elif p.default is EMPTY:
            offered = ", ".join(OFFERED[method]) or "nothing"
            raise Refusal(f"{method} asks for {name!r}; after the rows it can be given {offered}")
    if not wants.get("y"):
        wants.pop("y", None)
    return wants


def describe(cls: type) -> dict[str, Any]:
    if not hasattr(cls, "fit") or not (hasattr(cls, "transform") or hasattr(cls, "distances")):
        raise Refusal(f"{cls.__name__} needs fit(X), and transform(X) to encode rows that it was not trained on")
    fit, transform, _ = (asked(cls, method) for method in OFFERED)
    wants = {name: fit.get(name, False) or transform.get(name, False) for name in {**fit, **transform}}
    inputs = {{"y": "labels"}.get(name, name): wants[name] for name in ("y", "tags", "cameras") if name in wants}
    return {
        "title": cls.__name__,
        "summary": " ".join((cls.__doc__ or "").strip().split("\n\n")[0].split()),
        "params": params(cls),
        "variants": variants(cls),
        "needs": [name for name, required in inputs.items() if required],
        "takes": [name for name, required in inputs.items() if not required],
        "distances": hasattr(cls, "distances"),
    }


def table(cls: type, attribute: str, example: str) -> dict[str, Any]:
    value = getattr(cls, attribute, {})
    if not isinstance(value, dict):
        raise Refusal(f"{attribute} must be a dict, such as {example}")
    return value


def check_names(cls: type, where: str, names: Any) -> None:
    known = named(cls, 0)
    for name in names:
        if name not in known:
            raise Refusal(f"{where} names {name!r}, and __init__ takes only: {', '.join(known) or 'nothing'}")


def variants(cls: type) -> list[dict[str, Any]]:
    example = '{"plain": {"shrink": 0}}'
    listed = []
    for name, values in table(cls, "variants", example).items():
        if not isinstance(values, dict):
            raise Refusal(f"each variant is a dict of settings, as in {example}")
        check_names(cls, f"the variant {name!r}", values)
        try:
            json.dumps(values, allow_nan=False)
        except (TypeError, ValueError):
            raise Refusal(f"the variant {name!r} may set only finite numbers, words, True, False and None") from None
        listed.append({"name": str(name), "params": values})
    return listed


def params(cls: type) -> list[dict[str, Any]]:
    ranges = table(cls, "ranges", '{"shrink": (1e-3, 10, "log")}')
    check_names(cls, "ranges", ranges)
    declared = []
    for name, p in named(cls, 0).items():
        if name in SEEDS:
            continue
        if p.default is EMPTY:
            raise Refusal(f"__init__ needs a default for {name!r}")
        if p.default is None or isinstance(p.default, (str, numbers.Real)):  # any other keeps its default
            entry = {"name": name, "default": plain(p.default), "help": help_of(cls, name)}
            declared.append(entry | (ranged(p, ranges[name]) if name in ranges else guessed(cls, p)))
    return declared


def plain(value: Any) -> Any:
    """Returns a value as JSON can hold it."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) and math.isfinite(value) else str(value)


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def is_range(given: Any) -> bool:
    return len(given) >= 2 and all(map(is_number, given[:2])) and list(given[2:]) in ([], ["log"], ["linear"])


def ranged(p: inspect.Parameter, given: Any) -> dict[str, Any]:
    """Declares a parameter by its entry in ranges."""
    if not isinstance(given, (tuple, list)) or not given:
        raise Refusal(f'ranges[{p.name!r}] must be (low, high), (low, high, "log") or a list of choices')
    if not is_range(given):
        if is_number(given[0]) and isinstance(given[-1], str) and isinstance(given, tuple):
            raise Refusal(f'ranges[{p.name!r}] ends in {given[-1]!r}: the scales are "log" and "linear"')
        return {"type": "choice", "choices": [plain(choice) for choice in given], "tune": True}
    whole = all(isinstance(v, numbers.Integral) for v in given[:2]) and not isinstance(p.default, float)
    kind = "int" if whole and "float" not in str(p.annotation) else "float"
    return {"type": kind, "min": plain(given[0]), "max": plain(given[1]), "log": "log" in given[2:]}


def guessed(cls: type, p: inspect.Parameter) -> dict[str, Any]:
    """Declares a parameter by its default, its annotation, and scikit-learn's constraints."""
    if isinstance(p.default, bool):
        return {"type": "bool"}
    rules = getattr(cls, "_parameter_constraints", {}).get(p.name, [])
    rules = rules if isinstance(rules, list) else []
    words = sorted(word for rule in rules for word in getattr(rule, "options", ()) if isinstance(word, str))
    kinds = [rule.type for rule in rules if hasattr(rule, "left")]  # the intervals
    annotation = "" if p.annotation is EMPTY else str(p.annotation)
    if literal := re.search(r"Literal\[(.*?)\]", annotation):
        words += re.findall(r"""['"](.*?)['"]""", literal[1])
    if numbers.Integral in kinds or not kinds and re.search(r"\bint\b", annotation) and "float" not in annotation:
        kind = "int"
    elif kinds or "float" in annotation or isinstance(p.default, float):
        kind = "float"
    elif words or isinstance(p.default, str):
        kind = "choice"
    else:
        kind = "int"
    closed = kind == "choice" and bool(words)
    return {"type": kind, "choices": words + [None] * (closed and None in rules), "open": not closed}


def help_of(cls: type, name: str) -> str:
    """Returns a parameter's first sentence, from a docstring in NumPy's style or in Google's."""
    text = inspect.getdoc(cls) or ""
    found = re.search(rf"^{name} :.*\n(?: {{8,}}.*\n)*((?: +\S.*\n?)+)", text, re.MULTILINE) or re.search(
        rf"^ *{name}(?: \(.*?\))?: (.+)", text, re.MULTILINE
    )
    return re.split(r"(?<=\.) ", " ".join(found[1].split()))[0] if found else ""


def arguments(cls: type, given: dict[str, Any], seed: int) -> dict[str, Any]:
    """Returns what to call the class with. JSON does not tell 1 from 1.0, so the declaration does."""
    signature, declared = named(cls, 0), {entry["name"]: entry for entry in params(cls)}
    values: dict[str, Any] = {name: seed for name in SEEDS if name in signature}
    for name, value in given.items():
        entry = declared.get(name, {})
        if entry and value == entry["default"]:
            continue
        values[name] = float(value) if entry.get("type") == "float" and is_number(value) else value
    return values
