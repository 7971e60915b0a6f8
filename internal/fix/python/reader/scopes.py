"""Which variable a name means."""

from __future__ import annotations

import ast

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scope:
    """A module, a class, a function or a comprehension."""

    def __init__(self, node: ast.AST, parent: Scope | None, file: str) -> None:
        self.node = node
        self.parent = parent
        self.file = file
        self.names: set[str] = set()
        self.stars: list[Scope] = []  # The modules of each `from … import *`.
        self._outer: dict[str, bool] = {}  # True for a global, and False for a nonlocal.
        for child in ast.iter_child_nodes(node):
            self._declare(child)

    def owner(self, name: str) -> Scope | None:
        """The scope that has the variable, or None for a built-in."""
        if self.parent is None:
            return self._exporter(name, set())
        if self._outer.get(name):
            return self.module()
        if name in self.names and name not in self._outer:
            return self
        outer = self.parent
        while isinstance(outer.node, ast.ClassDef) and outer.parent and not isinstance(self.node, _COMPREHENSIONS):
            outer = outer.parent
        return outer.owner(name)

    def module(self) -> Scope:
        return self.parent.module() if self.parent else self

    def body(self) -> Scope:
        """The nearest scope that is not a comprehension."""
        return self.parent.body() if self.parent and isinstance(self.node, _COMPREHENSIONS) else self

    def _exporter(self, name: str, seen: set[Scope]) -> Scope | None:
        if name in self.names:
            return self
        seen.add(self)
        found = (star._exporter(name, seen) for star in self.stars if star not in seen)
        return next(filter(None, found), None)

    def _declare(self, node: ast.AST) -> None:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self.names.add(node.name)
        elif isinstance(node, _COMPREHENSIONS):
            for inner in ast.walk(node):
                if isinstance(inner, ast.NamedExpr):
                    self._declare(inner.target)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            self._outer.update(dict.fromkeys(node.names, isinstance(node, ast.Global)))
            if isinstance(node, ast.Global):
                self.module().names.update(node.names)
        elif isinstance(node, ast.alias):
            self.names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            self.names.add(node.arg)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            self.names.add(node.id)
        elif not isinstance(node, ast.Lambda):
            self.names.update(captured(node))
            for child in ast.iter_child_nodes(node):
                self._declare(child)


def captured(node: ast.AST) -> list[str]:
    """The variables that an `except` clause or a pattern of a `match` sets."""
    if not type(node).__name__.startswith(("ExceptHandler", "Match")):
        return []
    return [name for key, name in ast.iter_fields(node) if key in ("name", "rest") and name]
