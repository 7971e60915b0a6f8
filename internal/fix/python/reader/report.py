"""Turns what is known of a program into a source.Program."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from access import parts
from flow import Call, Flow, Gap
from mentions import mentions, target
from things import Function, Instance, Made, Read, Sdk, Step, Things, is_nothing, string_of
from values import Json, Values

_OPTIONS = {
    "ignore_changes": "ignoreChanges",
    "replace_on_changes": "replaceOnChanges",
    "hide_diffs": "hideDiffs",
    "additional_secret_outputs": "additionalSecretOutputs",
}


def describe(flow: Flow) -> Json:
    values = Values(flow)
    calls = [_call(flow, values, call) for call in sorted(flow.calls.values(), key=lambda c: _order(flow, c))]
    reads = [_read(flow, read, read in flow.escaped or read in values.given) for read in flow.reads]
    gaps = {*flow.gaps, *_transforms(flow), *_stray_options(flow, values.given)}
    return {
        "calls": calls,
        "reads": sorted(reads, key=repr),
        "mentions": sorted(mentions(flow), key=repr),
        "gaps": [_gap(gap) for gap in sorted(gaps, key=repr)],
    }


def _order(flow: Flow, call: Call) -> tuple[object, ...]:
    return (flow.spans.of[call.node], call.target.package, call.target.path)


def _call(flow: Flow, values: Values, call: Call) -> Json:
    options: dict[str, list[Json]] = {}
    for given in flow.union(call.options):
        for part in parts(flow, given):
            if isinstance(part, Made):
                values.given.add(part)
                for entry in part.entries:
                    if entry.name in _OPTIONS:
                        options.setdefault(_OPTIONS[entry.name], []).append(values.of(entry.value))
    return {
        **target(call.target),
        "span": flow.spans.of[call.node]._asdict(),
        "args": values.made(call.inputs),
        "partial": call.partial,
        "options": {name: values.any_of(call.node, sources) for name, sources in options.items()},
    }


def _read(flow: Flow, read: Read, passed_on: bool) -> Json:
    steps = [
        {"name": step.name, "index": step.position, "span": step.span._asdict(), "style": _style(flow, step)}
        for step in read.steps
    ]
    return {**target(read.target), "steps": steps, "followed": not passed_on}


def _style(flow: Flow, step: Step) -> str:
    """A step stays as it is if it also serves a value that is not the provider's."""
    receivers = {thing for thing in flow.get(flow.receivers.get(step.node)) if not is_nothing(thing)}
    reads = [thing for thing in receivers if isinstance(thing, Read)]
    is_shared = len(receivers) > 1 and len(reads) < len(receivers)
    ways = {(read.target, tuple(each.name for each in read.steps)) for read in reads}
    is_own = any(isinstance(thing, Instance) and flow.get((thing, step.name)) for thing in receivers)
    if is_shared or is_own or step.node in flow.spans.lost or (not step.name and len(ways) > 1):
        return "fixed"
    return step.style


def _transforms(flow: Flow) -> Iterable[Gap]:
    for node in flow.transforms:
        given = {part for thing in flow.get(node) for part in parts(flow, thing)}
        lists = [thing for thing in given if isinstance(thing, Made)]
        for each in (given - set(lists)) | flow.union(entry.value for made in lists for entry in made.entries):
            if isinstance(each, Function):
                if words := _words(flow, each.node, set()):
                    yield Gap(flow.spans.of[each.node], "a transform", tuple(sorted(words)))
            elif not is_nothing(each):
                yield Gap(flow.spans.of[node], "a transform")


def _stray_options(flow: Flow, given: Things) -> Iterable[Gap]:
    """Options that reach no resource in sight. A library may pass them on to one."""
    for made in flow.made.values():
        if made.style == "options" and made not in given:
            for entry in made.entries:
                if entry.name in _OPTIONS and (words := _words(flow, entry.value, set())):
                    yield Gap(
                        flow.spans.of[entry.value], "options for a resource that it cannot see", tuple(sorted(words))
                    )


def _words(flow: Flow, root: ast.AST, seen: set[ast.AST]) -> set[str]:
    """The names in some code, and in the values and functions that it uses."""
    words: set[str] = set()
    for node in ast.walk(root):
        if node in seen:
            continue
        seen.add(node)
        words.update(re.findall(r"\w+", string_of(node) or ""))
        if isinstance(node, ast.keyword) and node.arg:
            words.add(node.arg)
        for thing in flow.get(node):
            if isinstance(thing, (Made, Function)):
                words |= _words(flow, thing.node, seen)
            elif isinstance(thing, Sdk):
                words.update(thing.path[-1:])
    return words


def _gap(gap: Gap) -> Json:
    return {**target(gap.target), "span": gap.span._asdict(), "names": gap.names, "what": gap.what}
