"""Runs each program in a folder against a stand-in for the SDKs, and prints what it registers and exports."""

from __future__ import annotations

import json
import pathlib
import runpy
import sys
import types
from collections.abc import Callable

seen: dict[str, object] = {}


class Output:
    """A resource, or a part of one. Its outputs are its inputs."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __getattr__(self, name: str) -> Output:
        return self[name]

    def __getitem__(self, key: str | int) -> Output:
        if isinstance(self.value, list) and isinstance(key, int):
            return Output(self.value[key])
        assert isinstance(self.value, dict)
        return Output(self.value[key])

    def apply(self, function: Callable[[Output], Output]) -> Output:
        return function(self)


def snake_case(value: object) -> object:
    """The SDK takes either spelling in a dict."""
    if isinstance(value, dict):
        return {"".join(f"_{c.lower()}" if c.isupper() else c for c in k): snake_case(v) for k, v in value.items()}
    return [snake_case(item) for item in value] if isinstance(value, list) else value


def register(name: str, args: dict[str, object] | None = None, **inputs: object) -> Output:
    assert all(key.islower() for key in inputs), "a keyword must be in snake case"
    seen["inputs"] = snake_case(args or inputs)
    return Output(seen["inputs"])


def export(name: str, output: Output) -> None:
    seen[name] = output.value


def member(name: str) -> Callable[..., object]:
    return dict if name.endswith("Args") else register


sys.modules["pulumi"] = types.ModuleType("pulumi")
sys.modules["pulumi_shop"] = types.ModuleType("pulumi_shop")
vars(sys.modules["pulumi"]).update(export=export)
vars(sys.modules["pulumi_shop"]).update(__getattr__=member)

results = {}
for path in pathlib.Path(sys.argv[1]).glob("*.py"):
    seen = {}
    try:
        runpy.run_path(str(path))
    except (AssertionError, LookupError, NameError, SyntaxError, TypeError) as error:
        seen["error"] = repr(error)
    results[path.name] = seen
json.dump(results, sys.stdout)
