"""Going into a value: attributes, keys, items and loops."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Iterator

from flow import Flow, Gap
from things import (
    Class,
    Function,
    Instance,
    Library,
    Made,
    Module,
    Read,
    Sdk,
    Step,
    Super,
    Thing,
    Things,
    Vague,
    is_class,
)

_LONGEST_READ = 12


def attribute_of(flow: Flow, thing: Thing, name: str, node: ast.AST) -> Things:
    span = flow.spans.attribute(node) if isinstance(node, ast.Attribute) else flow.spans.of[node]
    step = Step(node, span, "attribute" if isinstance(node, ast.Attribute) else "fixed", name)
    if isinstance(thing, Sdk):
        if thing.path == ("config",):
            return follow(flow, Read(Sdk(thing.package, ("Provider",))), step)
        return {thing.child(name)} if len(thing.path) < _LONGEST_READ else {Vague.UNKNOWN}
    if isinstance(thing, Library):
        return {Library(f"{thing.name}.{name}")} if thing.name.count(".") < 5 else {Vague.DATA}
    if isinstance(thing, Module):
        return _module_member(flow, thing, name)
    if isinstance(thing, (Class, Instance, Super)):
        return _class_member(flow, thing, step)
    return step_into(flow, thing, step)


def step_into(flow: Flow, thing: Thing, step: Step) -> Things:
    """A property if the step has a name, and otherwise an item or the value under a computed key."""
    if isinstance(thing, Read):
        return follow(flow, thing, step)
    if isinstance(thing, Made):
        return _inside(flow, thing, step)
    if thing is Vague.UNKNOWN and step.name:
        flow.gaps.add(Gap(step.span, "a property of a value whose type is not known", (step.name,)))
    if thing is Vague.DATA or isinstance(thing, Library):
        return {Vague.DATA}
    if isinstance(thing, Instance):
        flow.escape({thing}, step.node)
    return {Vague.UNKNOWN}


def follow(flow: Flow, read: Read, step: Step) -> Things:
    if len(read.steps) >= _LONGEST_READ or step in read.steps:
        flow.escape({read}, step.node)
        return {Vague.UNKNOWN}
    longer = Read(read.target, (*read.steps, step))
    flow.reads.add(longer)
    return {longer}


def elements(flow: Flow, things: Things, node: ast.AST, position: int | None = None) -> Things:
    """The values in lists or maps, for a loop or an unpacking."""
    step = Step(node, flow.spans.of[node], "fixed", "", position)
    return {found for thing in things for found in step_into(flow, thing, step)}


def iterate(flow: Flow, things: Things, node: ast.AST) -> Things:
    """What a loop gets: the items of a list, or the keys of a dict."""
    dicts = {thing for thing in things if isinstance(thing, Made) and thing.form == "object"}
    for made in dicts:
        for part in parts(flow, made):
            if isinstance(part, Made):
                part.pinned = True
                part.pinned_names.add(None)
    keys: Things = {Vague.DATA} if dicts else set()
    return keys | elements(flow, things - dicts, node)


def parts(flow: Flow, whole: Thing) -> Iterator[Thing]:
    """A value, and all that is spread into it."""
    seen = {whole}
    pending = [whole]
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, Made):
            spread = flow.union(part.spreads) - seen
            seen |= spread
            pending.extend(spread)


def _inside(flow: Flow, made: Made, step: Step) -> Things:
    found: Things = set()
    for part in parts(flow, made):
        if not isinstance(part, Made):
            found |= step_into(flow, part, step._replace(style="fixed", position=None))
            continue
        part.pinned = True
        part.pinned_names.add(step.name or None)
        if part.form not in ("object", "list", "nothing"):
            found.add(Vague.DATA)
        elif part.form == "list" and step.name:
            found |= {Vague.UNKNOWN} if step.style == "attribute" else set()
        else:
            found |= flow.union(_matching(part, step, exact=part is made))
    return found


def _matching(made: Made, step: Step, exact: bool) -> list[ast.expr]:
    ordered = exact and made.form == "list" and made.style != "computed" and not made.spreads
    if ordered and step.position is not None:
        return [entry.value for entry in made.entries[step.position : step.position + 1]]
    return [entry.value for entry in made.entries if not step.name or entry.name in (step.name, None)]


def _module_member(flow: Flow, module: Module, name: str) -> Things:
    path = posixpath.join(module.path, name)
    owner = flow.modules[module.path].owner(name) if module.path in flow.modules else None
    found = flow.get((owner, name))
    if any(other == path or other.startswith(path + "/") for other in flow.modules):
        found.add(Module(path))
    return found


def ancestors(flow: Flow, of: Class) -> list[Thing]:
    """A class, and then its bases."""
    found: list[Thing] = [of]
    for known in found:
        if isinstance(known, Class):
            found.extend([base for cell in known.node.bases for base in flow.get(cell) if base not in found])
    return found


def decorators(function: Function) -> set[str]:
    written = [] if isinstance(function.node, ast.Lambda) else function.node.decorator_list
    return {ast.unparse(node).partition("(")[0].rpartition(".")[2] for node in written}


def _class_member(flow: Flow, thing: Class | Instance | Super, step: Step) -> Things:
    of = thing if isinstance(thing, Class) else thing.of
    receiver = thing.receiver if isinstance(thing, Super) else thing
    found = flow.get((receiver, step.name))
    if step.name == "__dict__":
        flow.escape({receiver}, step.node)
        return {Vague.UNKNOWN}

    for base in ancestors(flow, of)[1 if isinstance(thing, Super) else 0 :]:
        if isinstance(base, Class) and step.name in base.scope.names:
            members = flow.get((base.scope, step.name))
            return found | {bound for member in members for bound in _bind(flow, member, receiver)}
        if isinstance(base, Sdk) and base.path and is_class(base.path[-1]):
            return found | ({base} if step.name == "__init__" else follow(flow, Read(base), step))
    return found


def _bind(flow: Flow, member: Thing, receiver: Class | Instance) -> Things:
    if not isinstance(member, Function) or "staticmethod" in decorators(member):
        return {member}
    if "classmethod" in decorators(member):
        return {Function(member.node, member.scope, receiver.of if isinstance(receiver, Instance) else receiver)}
    if isinstance(receiver, Class):
        return {member}
    if decorators(member) & {"property", "cached_property"}:
        flow.put((member.scope, member.node.args.args[0].arg), {receiver})
        return flow.get((member.scope, "return"))
    return {Function(member.node, member.scope, receiver)}
