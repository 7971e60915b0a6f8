"""Describes an expression as a source.Value."""

from __future__ import annotations

import ast

from access import parts
from flow import Flow, is_constant
from things import Class, Entry, Function, Library, Made, Read, Sdk, Thing, Things, Vague, is_class

Json = dict[str, object]


class Values:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._open: list[Made] = []
        self.given: Things = set()  # All that has been described, and so reaches the provider.

    def of(self, node: ast.expr) -> Json:
        things = self._flow.get(node)
        sources = [self._thing(thing, node) for thing in things]
        span = self._flow.spans.of[node]._asdict()
        if len(sources) == 1 and sources[0]["span"] == span:
            return sources[0]
        return self.any_of(node, sources)

    def any_of(self, node: ast.AST, sources: list[Json]) -> Json:
        return {**self._other(node), "sources": sorted(sources, key=repr), "opaque": not sources}

    def made(self, made: Made) -> Json:
        if made in self._open:
            return {**self._other(made.node), "opaque": True}
        self._open.append(made)
        spreads = [self._part(part, made) for part in parts(self._flow, made) if part is not made]
        value = {**self._alone(made), "sources": sorted(spreads, key=repr)}
        self._open.pop()
        return value

    def _part(self, part: Thing, whole: Made) -> Json:
        if not isinstance(part, Made):
            return self._thing(part, whole.node)
        if part.form not in (whole.form, "nothing"):  # Such as the pairs that dict() takes.
            return {**self._other(part.node), "opaque": True}
        return self._alone(part)

    def _alone(self, made: Made) -> Json:
        """A value, without what is spread into it."""
        self.given.add(made)
        value = self._other(made.node)
        unseen = made.opaque or any(not self._flow.get(spread) for spread in made.spreads)
        value.update(form=made.form, style=made.style, opaque=unseen)
        value["pinned"] = made.pinned or made.node in self._flow.spans.lost
        if made.form == "object":
            value["fields"] = [self._field(made, entry) for entry in made.entries if entry.name is not None]
            value["opaque"] = unseen or any(entry.name is None for entry in made.entries)
        elif made.form == "list":
            value["items"] = [self.of(entry.value) for entry in made.entries]
        elif isinstance(made.node, ast.Constant):
            value["text"] = str(made.node.value).lower() if made.form == "bool" else str(made.node.value)
        else:
            value.update(form="other", type=made.form)
        return value

    def _thing(self, thing: Thing, node: ast.expr) -> Json:
        self.given.add(thing)
        if isinstance(thing, Made):
            return self.made(thing)
        if isinstance(thing, Read):
            return {**self._other(node), "isRead": bool(thing.steps)}
        if isinstance(thing, Sdk) and is_constant(thing):
            return {**self._other(node), "type": "string"}
        return {**self._other(node), "opaque": isinstance(thing, Vague)}

    def _field(self, owner: Made, entry: Entry) -> Json:
        spans = self._flow.spans
        assert entry.key is not None and entry.name is not None
        key = whole = spans.of[entry.key]
        if isinstance(entry.key, ast.keyword):
            style = "keyword"
            key = key._replace(end=key.start + len(entry.name.encode()))
        elif isinstance(entry.key, ast.Attribute):
            style = "fixed"
        else:
            style = owner.style
            whole = spans.entry(entry.key, entry.value) if style == "dict" else key
            if spans.text(whole._replace(start=key.end)).lstrip().startswith(b")"):
                style = "fixed"
        return {
            "name": entry.name,
            "key": key._asdict(),
            "span": whole._asdict(),
            "value": self.of(entry.value),
            "pinned": bool(owner.pinned_names & {None, entry.name}) or entry.key in spans.lost,
            "style": f"{style} registers" if self._registers(entry.value, set()) else style,
        }

    def _registers(self, code: ast.AST, seen: set[ast.AST]) -> bool:
        """Whether running some code may declare a resource."""
        seen.add(code)
        for node in ast.walk(code):
            for callee in self._flow.get(node.func) if isinstance(node, ast.Call) else ():
                if isinstance(callee, (Function, Class)):
                    if callee.node not in seen and self._registers(callee.node, seen):
                        return True
                elif _may_be_resource(callee):
                    return True
        return False

    def _other(self, node: ast.AST) -> Json:
        return {"span": self._flow.spans.of[node]._asdict(), "form": "other"}


def _may_be_resource(callee: Thing) -> bool:
    if isinstance(callee, Library) and callee.name.startswith("pulumi_"):
        name = callee.name.rpartition(".")[2]
    else:
        name = "".join(callee.path[-1:]) if isinstance(callee, Sdk) else ""
    return is_class(name) and not name.endswith(("Args", "ArgsDict"))
