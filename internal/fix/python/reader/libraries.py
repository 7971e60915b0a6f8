"""What Pulumi's own functions and Python's do with their arguments."""

from __future__ import annotations

import ast
import os
import sys
import sysconfig

from access import attribute_of, elements, iterate
from flow import Flow, Gap
from things import Arguments, Config, Entry, Function, Made, Read, Sdk, Things, Vague, string_of, strings_in

_STANDARD = {name.removesuffix(".py") for name in os.listdir(sysconfig.get_path("stdlib"))}
_STANDARD.update(sys.builtin_module_names)

_RESULTS = {
    "builtins.str": "string",
    "builtins.int": "number",
    "builtins.float": "number",
    "builtins.len": "number",
    "builtins.bool": "bool",
    "json.dumps": "string",
    "os.getenv": "string",
    "os.environ.get": "string",
    "pulumi.Output.concat": "string",
    "pulumi.Output.format": "string",
    "pulumi.Output.json_dumps": "string",
    "pulumi.get_project": "string",
    "pulumi.get_stack": "string",
}
_UNCHANGED = {"pulumi.Output.from_input", "pulumi.Output.secret", "pulumi.Output.unsecret", "typing.cast"}
_COPIES = {"copy.copy", "copy.deepcopy"}
_LISTS = {"builtins.list", "builtins.tuple", "builtins.sorted", "builtins.reversed", "builtins.set"}
_OPTIONS = {"pulumi.ResourceOptions", "pulumi.InvokeOptions", "pulumi.InvokeOutputOptions"}


def call_library(flow: Flow, name: str, arguments: Arguments) -> Things:
    for module in ("output", "resource", "config", "invoke"):
        name = name.replace(f"pulumi.{module}.", "pulumi.")
    node = arguments.node
    given = arguments.positional

    if name in _UNCHANGED | _COPIES and given:
        return flow.get(given[-1])
    if name == "builtins.dict":
        made = flow.make(node, "object", "keywords")
        return {flow.fill(made, arguments.keywords, [*given, *arguments.starred, *arguments.spreads])}
    if name in ("builtins.getattr", "builtins.hasattr") and len(given) > 1:
        found = _named_attribute(flow, arguments)
        return found if name.endswith("getattr") else {Vague.DATA}
    if name in ("operator.attrgetter", "operator.itemgetter") and strings_in(node):
        flow.gaps.add(Gap(flow.spans.of[node], "a property that is read by its name", strings_in(node)))
    if name == "builtins.isinstance":
        flow.escape(flow.union(given[:1]), node)
        return {Vague.DATA}
    if name in _LISTS and len(arguments.all()) == len(given):
        return {flow.sequence(node, "items", [iterate(flow, flow.union(given), node)])}
    if name in ("builtins.zip", "builtins.enumerate") and not arguments.starred:
        columns = [iterate(flow, flow.get(value), value) for value in given]
        row: list[Things] = [{Vague.DATA}, *columns[:1]] if name.endswith("enumerate") else columns
        return rows(flow, node, row)
    if name.startswith("pulumi."):
        return _call_pulumi(flow, name, arguments)
    return _call_other(flow, name, arguments)


def _named_attribute(flow: Flow, arguments: Arguments) -> Things:
    owner, name, *default = arguments.positional
    node = arguments.node
    if literal := string_of(name):
        return flow.union(default).union(*(attribute_of(flow, thing, literal, node) for thing in flow.get(owner)))
    for read in flow.get(owner):
        if isinstance(read, Read) and not read.steps:
            flow.gaps.add(Gap(flow.spans.of[node], "a property whose name is computed", (), read.target))
    return call_unseen(flow, arguments, Vague.UNKNOWN)


def rows(flow: Flow, node: ast.expr, row: list[Things]) -> Things:
    """A list of tuples."""
    return {flow.sequence(node, "rows", [{flow.sequence(node, "row", row, "tuple")}])}


def values_of(flow: Flow, node: ast.expr, things: Things) -> Things:
    return {flow.sequence(node, "values", [elements(flow, things, node)])}


def _call_pulumi(flow: Flow, name: str, arguments: Arguments) -> Things:
    node = arguments.node
    if name == "pulumi.Output.all":
        if arguments.keywords or arguments.spreads:
            return {flow.fill(flow.make(node, "object", "keywords"), arguments.keywords, arguments.spreads)}
        made = flow.make(node, "list", "computed" if arguments.starred else "tuple")
        made.pinned = True
        return {flow.fill(made, map(Entry, arguments.all()))}
    if name in _OPTIONS:
        flow.transforms.update(e.value for e in arguments.keywords if e.name in ("transforms", "transformations"))
        return {flow.fill(flow.make(node, "object", "options"), arguments.keywords, arguments.spreads)}
    if name.removesuffix(".merge") in _OPTIONS:
        return flow.union(arguments.all())
    if name == "pulumi.Config":
        names = [
            made.node.value for v in arguments.all() for made in flow.made_at(v) if isinstance(made.node, ast.Constant)
        ]
        return {Config(package) for package in flow.packages.values() if package in names} or {Config(None)}
    if name.startswith("pulumi.runtime.") and "transform" in name:
        flow.transforms.update(arguments.all())
        return {Vague.DATA}
    return _call_other(flow, name, arguments)


def _call_other(flow: Flow, name: str, arguments: Arguments) -> Things:
    if name in _RESULTS:
        call_unseen(flow, arguments, Vague.DATA)
        return {flow.make(arguments.node, _RESULTS[name], "computed")}
    module = name.partition(".")[0]
    if module.startswith("pulumi_"):
        return call_unseen(flow, arguments, Vague.HOLDER)
    plain = module in _STANDARD | {"pulumi", "yaml"} and module != "importlib" and name != "builtins.__import__"
    return call_unseen(flow, arguments, Vague.DATA if plain else Vague.UNKNOWN)


def call_unseen(flow: Flow, arguments: Arguments, result: Vague) -> Things:
    """A call of code that is out of sight. What goes in may come out."""
    given = flow.union(arguments.all())
    given -= {thing for thing in given if isinstance(thing, Made) and thing.style == "options"}
    reached: Things = set()
    flow.escape(given, arguments.node, reached)
    if result is Vague.UNKNOWN:
        for thing in reached:
            if isinstance(thing, Made) and thing.form in ("object", "list"):
                thing.opaque = True  # The callee may add to it.
    for thing in given:
        if (
            isinstance(thing, Read) and not thing.steps and (names := strings_in(arguments.node))
        ):  # As in "{0.arn}".format(x)
            flow.gaps.add(
                Gap(flow.spans.of[arguments.node], "a property that is read by its name", names, thing.target)
            )
    passes_on = any(isinstance(thing, (Read, Sdk, Function)) or thing is Vague.UNKNOWN for thing in reached)
    return {Vague.UNKNOWN if passes_on and result is Vague.DATA else result}
