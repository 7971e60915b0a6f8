"""Calls of the SDK, and of the project's own functions and classes."""

from __future__ import annotations

import ast

from access import ancestors, attribute_of, step_into
from flow import Call, Flow
from libraries import call_library, call_unseen
from things import (
    Arguments,
    Class,
    Entry,
    Function,
    Instance,
    Library,
    Read,
    Sdk,
    Step,
    Thing,
    Things,
    Vague,
    is_class,
    is_nothing,
)


def call(flow: Flow, callees: Things, arguments: Arguments) -> Things:
    return {result for callee in callees for result in _call_one(flow, callee, arguments)}


def _call_one(flow: Flow, callee: Thing, arguments: Arguments) -> Things:
    if isinstance(callee, Sdk) and callee.path:
        return _call_sdk(flow, callee, arguments)
    if isinstance(callee, Function):
        return _call_function(flow, callee, arguments)
    if isinstance(callee, Class):
        return _construct(flow, callee, arguments)
    if isinstance(callee, Library):
        return call_library(flow, callee.name, arguments)
    return set() if is_nothing(callee) else call_unseen(flow, arguments, Vague.UNKNOWN)


def _call_sdk(flow: Flow, member: Sdk, arguments: Arguments) -> Things:
    name = member.path[-1]
    if is_class(name) and name.endswith(("Args", "ArgsDict")):
        made = flow.make(arguments.node, "object", "class" if name.endswith("Args") else "keywords")
        made.opaque = bool(arguments.positional or arguments.starred)
        return {flow.fill(made, arguments.keywords, arguments.spreads)}

    partial = name == "get" and len(member.path) > 1 and is_class(member.path[-2])
    target = Sdk(member.package, member.path[:-1]) if partial else member
    own = {"opts", "resource_name", "id"} if partial else {"opts", "resource_name"} if is_class(name) else {"opts"}
    keywords = [entry for entry in arguments.keywords if entry.name not in own]
    options = [entry.value for entry in arguments.keywords if entry.name == "opts"]
    spreads = list(arguments.spreads)

    inputs = flow.make(arguments.node, "object", "keywords", target)
    if is_class(name):
        # A constructor takes (name, opts, **inputs) or (name, args, opts).
        whole = [entry for entry in keywords if entry.name == "args" and _is_args(flow, entry.value, name)]
        keywords = [entry for entry in keywords if entry not in whole]
        spreads += [entry.value for entry in whole]
        for value in arguments.positional[1:3]:
            (spreads if _is_args(flow, value, name) else options).append(value)
        maybe_whole = [*arguments.positional[1:2], *(entry.value for entry in keywords if entry.name == "args")]
        is_unseen = Vague.UNKNOWN in flow.union(maybe_whole) and all(entry.name == "args" for entry in keywords)
        inputs.opaque = is_unseen or len(arguments.positional) > 3 or bool(arguments.starred)
    else:
        inputs.opaque = len(arguments.positional) > (3 if partial else 0) or bool(arguments.starred)

    # What a value stands for is learned bit by bit, so the last word counts.
    inputs.entries = keywords
    inputs.spreads = spreads
    flow.calls[arguments.node, target] = Call(target, arguments.node, inputs, tuple(options), partial)
    return {Read(target)}


def _is_args(flow: Flow, value: ast.expr, resource: str) -> bool:
    """Whether it is the class that holds all the inputs of a resource."""
    makers = [made.node.func for made in flow.made_at(value) if isinstance(made.node, ast.Call)]
    return any(isinstance(maker, Sdk) and maker.path[-1:] == (resource + "Args",) for maker in flow.union(makers))


def _call_function(flow: Flow, function: Function, arguments: Arguments) -> Things:
    flow.called.add(function.node)
    declared = function.node.args
    names = [parameter.arg for parameter in (*declared.posonlyargs, *declared.args)]
    if function.receiver and names:
        flow.put((function.scope, names.pop(0)), {function.receiver})

    keyword_only = [parameter.arg for parameter in declared.kwonlyargs]
    for name, things in _match(flow, names, keyword_only, arguments).items():
        flow.put((function.scope, name), things)
    if declared.vararg:
        rest = flow.union([*arguments.positional[len(names) :], *arguments.starred])
        flow.put((function.scope, declared.vararg.arg), {flow.sequence(arguments.node, "rest", [rest])})
    if declared.kwarg:
        made = flow.make(arguments.node, "object", "passed", function.node)
        others = [entry for entry in arguments.keywords if entry.name not in (*names, *keyword_only)]
        flow.put((function.scope, declared.kwarg.arg), {flow.fill(made, others, arguments.spreads)})
    return flow.get((function.scope, "return"))


def _match(flow: Flow, names: list[str], keyword_only: list[str], arguments: Arguments) -> dict[str, Things]:
    """What each named parameter gets."""
    given = {name: flow.get(value) for name, value in zip(names, arguments.positional)}
    named = {entry.name: entry.value for entry in arguments.keywords}
    for name in [*names[len(given) :], *keyword_only]:
        if name in named:
            given[name] = flow.get(named[name])
            continue
        given[name] = flow.union(arguments.starred) if name in names else set()
        step = Step(arguments.node, flow.spans.of[arguments.node], "fixed", name)
        for spread in flow.union(arguments.spreads):
            given[name] |= step_into(flow, spread, step)
    return given


def _construct(flow: Flow, of: Class, arguments: Arguments) -> Things:
    instance = Instance(of)
    bases = ancestors(flow, of)
    classes = [base for base in bases if isinstance(base, Class)]
    if any("__init__" in base.scope.names for base in classes) or any(isinstance(base, Sdk) for base in bases):
        call(flow, attribute_of(flow, instance, "__init__", arguments.node), arguments)
        return {instance}
    if any(isinstance(base, Library) and base.name.endswith(".TypedDict") for base in bases):
        made = flow.make(arguments.node, "object", "keywords")
        made.pinned_names.add(None)
        return {flow.fill(made, arguments.keywords, arguments.spreads)}

    # A dataclass, or the like.
    fields = [
        statement.target.id
        for base in reversed(classes)
        for statement in base.node.body
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
    ]
    if not fields:
        call_unseen(flow, arguments, Vague.UNKNOWN)
    for name, things in _match(flow, fields, [], arguments).items():
        set_attribute(flow, instance, name, things)
    return {instance}


def set_attribute(flow: Flow, instance: Instance | Class, name: str, things: Things) -> None:
    flow.put((instance.scope if isinstance(instance, Class) else instance, name), things)
    flow.put((instance, "*"), things)


def arguments_of(flow: Flow, node: ast.Call) -> Arguments:
    """Sorts the arguments of a call, which have been evaluated."""
    arguments = Arguments(node, [])
    for value in node.args:
        starred = arguments.starred or isinstance(value, ast.Starred)
        (arguments.starred if starred else arguments.positional).append(value)
    for keyword in node.keywords:
        if keyword.arg:
            arguments.keywords.append(Entry(keyword.value, keyword.arg, keyword))
        else:
            arguments.spreads.append(keyword.value)
    return arguments
