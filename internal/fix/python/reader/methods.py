"""The methods of outputs, settings, dicts, lists and strings."""

from __future__ import annotations

import ast

from access import attribute_of, elements, follow, iterate, step_into
from calls import call
from flow import Flow, Gap
from libraries import call_unseen, rows, values_of
from things import Arguments, Config, Entry, Made, Read, Sdk, Step, Thing, Things, Vague, is_nothing, string_of

_SETTINGS = {"": "string", "bool": "bool", "int": "number", "float": "number"}
_STRINGS = {"format", "join", "lower", "upper", "strip", "lstrip", "rstrip", "replace", "decode"}


def call_method(flow: Flow, receiver: Thing, method: ast.Attribute, arguments: Arguments) -> Things:
    name = method.attr
    node = arguments.node
    if isinstance(receiver, Config):
        return _setting(flow, receiver, name, arguments)
    if not isinstance(receiver, (Read, Made, Vague)):
        callees = attribute_of(flow, receiver, name, method)
        flow.put(method, callees)
        return call(flow, callees, arguments)

    if name == "apply" and arguments.all():
        value = flow.stand_in(method, "applied", {receiver})
        return call(flow, flow.get(arguments.all()[0]), Arguments(node, [value]))
    if is_nothing(receiver):
        return set()
    if name in ("copy", "future"):
        return {receiver}
    if name == "merge" and isinstance(receiver, Made) and receiver.style == "options":
        return {receiver} | flow.union(arguments.all())
    if name == "values":
        return values_of(flow, node, {receiver})
    if name == "items":
        return rows(flow, node, [{Vague.DATA}, elements(flow, {receiver}, node)])
    if name in ("get", "pop", "setdefault") and arguments.positional:
        key, *default = arguments.positional
        flow.receivers[method] = method.value
        step = Step(method, flow.spans.of[key], "get" if name == "get" else "fixed", string_of(key) or "")
        flow.escape(flow.get(key), key)
        if name == "setdefault" and default and isinstance(receiver, Made):
            add_to(flow, receiver, node, "fixed", [Entry(default[0], string_of(key), key)])
        return step_into(flow, receiver, step) | flow.union(default)
    if isinstance(receiver, Made) and _mutate(flow, receiver, name, arguments):
        return set()

    flow.escape({receiver}, node)
    result = call_unseen(flow, arguments, Vague.UNKNOWN if receiver is Vague.UNKNOWN else Vague.DATA)
    if name in _STRINGS:
        return {flow.make(node, "string", "computed")}
    return {Vague.UNKNOWN} if name == "pop" else result


def _mutate(flow: Flow, made: Made, name: str, arguments: Arguments) -> bool:
    node = arguments.node
    if name == "update" and made.form == "object":
        add_to(flow, made, node, "keywords", arguments.keywords)
        flow.fill(made, spreads=[*arguments.positional, *arguments.starred, *arguments.spreads])
    elif name in ("append", "insert", "add") and made.form == "list":
        add_to(flow, made, node, "computed", [Entry(value) for value in arguments.positional[-1:]])
    elif name == "extend" and made.form == "list":
        items = iterate(flow, flow.union(arguments.all()), node)
        add_to(flow, made, node, "computed", [Entry(flow.stand_in(node, "added", items))])
    else:
        return False
    return True


def add_to(flow: Flow, made: Made, node: ast.expr, style: str, entries: list[Entry]) -> None:
    """Notes what a later statement puts into a dict or a list, as if it were spread there."""
    added = flow.fill(flow.make(node, made.form, style, "added"), entries)
    added.pinned = True
    made.pinned = True
    flow.fill(made, spreads=[flow.stand_in(node, "addition", {added})])


def _setting(flow: Flow, config: Config, method: str, arguments: Arguments) -> Things:
    node = arguments.node
    keys = arguments.positional[:1] or [entry.value for entry in arguments.keywords if entry.name == "key"]
    defaults = flow.union(value for value in arguments.all() if value not in keys)
    if config.package and keys:
        provider = Sdk(config.package, ("Provider",))
        name = string_of(keys[0])
        if name:
            return defaults | follow(flow, Read(provider), Step(node, flow.spans.of[keys[0]], "setting", name))
        flow.gaps.add(Gap(flow.spans.of[node], "a setting whose name is computed", (), provider))
    form = _SETTINGS.get(method.replace("_secret", "").partition("_")[2])
    return defaults | {flow.make(node, form, "computed") if form else Vague.DATA}
