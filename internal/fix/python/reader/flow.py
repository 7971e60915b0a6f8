"""What is known so far of where a program's values go.

The order of statements does not count: a variable stands for all that is ever put into it, and a parameter for all that
any call passes. The program is gone through until nothing more is learned.
"""

from __future__ import annotations

import ast
import posixpath
import sys
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from scopes import Scope
from spans import Span, Spans
from things import Class, Entry, Function, Instance, Made, Module, Read, Sdk, Thing, Things, Vague


class Call(NamedTuple):
    target: Sdk
    node: ast.expr
    inputs: Made
    options: tuple[ast.expr, ...]
    partial: bool


class Gap(NamedTuple):
    span: Span
    what: str
    names: tuple[str, ...] = ()
    target: Sdk | None = None


class Flow:
    def __init__(self, packages: dict[str, str]) -> None:
        self.packages = packages  # By the name of the SDK's module.
        self.spans = Spans()
        self.modules: dict[str, Scope] = {}
        self.grew = False
        self.late = False  # Whether all that can be followed has been, so that what is missing will stay so.

        self.calls: dict[tuple[ast.expr, Sdk], Call] = {}
        self.reads: set[Read] = set()
        self.gaps: set[Gap] = set()
        self.imports: set[tuple[ast.ImportFrom, ast.alias, Sdk]] = set()
        self.imported_modules: set[tuple[ast.Import, Sdk]] = set()
        self.transforms: set[ast.expr] = set()
        self.functions: set[Function] = set()
        self.called: set[ast.AST] = set()
        self.escaped: Things = set()
        self.receivers: dict[ast.AST, ast.expr] = {}  # For each step, the expression that it starts from.
        self.made: dict[tuple[ast.expr, Hashable], Made] = {}

        self._cells: dict[Hashable, Things] = {}
        self._scopes: dict[ast.AST, Scope] = {}
        self._stand_ins: dict[tuple[ast.AST, Hashable], ast.expr] = {}

    def load(self, file: str, text: str) -> None:
        try:
            tree = self.spans.parse(file, text)
        except (SyntaxError, ValueError, RecursionError) as error:
            what = "a file that Python {}.{} cannot parse".format(*sys.version_info)
            self.gaps.add(Gap(self.spans.line(file, getattr(error, "lineno", None) or 1), what))
            return
        path = posixpath.splitext(file)[0]
        if posixpath.basename(path) == "__init__":
            path = posixpath.dirname(path)
        self.modules[path] = Scope(tree, None, file)

    def scope(self, node: ast.AST, parent: Scope) -> Scope:
        if node not in self._scopes:
            self._scopes[node] = Scope(node, parent, parent.file)
        return self._scopes[node]

    def get(self, cell: Hashable) -> Things:
        """What a cell may hold. A cell is an expression, or an owner with the name of a variable or an attribute."""
        return set(self._cells.get(cell, ()))

    def put(self, cell: Hashable, things: Iterable[Thing]) -> None:
        held = self._cells.setdefault(cell, set())
        before = len(held)
        held.update(things)
        self.grew |= len(held) > before

    def union(self, cells: Iterable[Hashable]) -> Things:
        return {thing for cell in cells for thing in self.get(cell)}

    def made_at(self, cell: Hashable) -> list[Made]:
        return [thing for thing in self.get(cell) if isinstance(thing, Made)]

    def stand_in(self, node: ast.AST, role: Hashable, things: Things) -> ast.expr:
        """An expression for a value that is not written out, such as the item of a loop."""
        if (node, role) not in self._stand_ins:
            self._stand_ins[node, role] = ast.expr()
            self.spans.of[self._stand_ins[node, role]] = self.spans.of[node]
        self.put(self._stand_ins[node, role], things)
        return self._stand_ins[node, role]

    def make(self, node: ast.expr, form: str, style: str, role: Hashable = None) -> Made:
        key = (node, (form, style, role))
        return self.made.setdefault(key, Made(node, form, style))

    def fill(self, made: Made, entries: Iterable[Entry] = (), spreads: Iterable[ast.expr] = ()) -> Made:
        before = len(made.entries) + len(made.spreads)
        made.entries = list(dict.fromkeys([*made.entries, *entries]))
        made.spreads = list(dict.fromkeys([*made.spreads, *spreads]))
        self.grew |= len(made.entries) + len(made.spreads) > before
        return made

    def sequence(self, node: ast.expr, role: str, items: list[Things], style: str = "computed") -> Made:
        """A list that is not written out. With the style "computed" its length is not known."""
        made = self.make(node, "list", style, role)
        made.pinned = True
        return self.fill(made, [Entry(self.stand_in(node, (role, i), item)) for i, item in enumerate(items)])

    def escape(self, things: Things, where: ast.AST, seen: Things | None = None) -> None:
        """Notes that code out of sight may depend on anything about these values."""
        seen = set() if seen is None else seen
        fresh = things - seen
        seen |= fresh
        self.escaped |= fresh
        for thing in fresh:
            self.escape(self._expose(thing, where), where, seen)

    def _expose(self, thing: Thing, where: ast.AST) -> Things:
        """Lets one value escape, and returns those that it leads to."""
        if isinstance(thing, Made):
            thing.pinned = True
            thing.pinned_names.add(None)
            return self.union([*(entry.value for entry in thing.entries), *thing.spreads])
        if isinstance(thing, Function):
            for parameter in parameters(thing)[1 if thing.receiver else 0 :]:
                self.put((thing.scope, parameter.arg), {Vague.UNKNOWN})
            return self.get((thing.scope, "return"))
        if isinstance(thing, Instance):
            return self.get((thing, "*"))
        if isinstance(thing, Class):
            return self.get((thing.scope, "__init__"))
        if isinstance(thing, Module) and thing.path in self.modules:
            scope = self.modules[thing.path]
            return self.union((scope, name) for name in scope.names)
        if isinstance(thing, Sdk) and not is_constant(thing):
            self.gaps.add(Gap(self.spans.of[where], "a part of the SDK that is passed on as a value", (), thing))
        return set()


def parameters(function: Function) -> list[ast.arg]:
    declared = function.node.args
    rest = filter(None, (declared.vararg, declared.kwarg))
    return [*declared.posonlyargs, *declared.args, *declared.kwonlyargs, *rest]


def is_constant(member: Sdk) -> bool:
    """Whether it is a constant of an enum."""
    return any(name[:1].isupper() for name in member.path[:-1]) and member.path[-1] != "get"
