"""What an expression may stand for. An Output stands for the value that it will have."""

from __future__ import annotations

import ast
import enum
import re
from dataclasses import dataclass, field
from typing import NamedTuple, Union

from scopes import Scope
from spans import Span


class Vague(enum.Enum):
    """A value whose origin is out of sight."""

    UNKNOWN = enum.auto()  # It may be one of the provider's objects.
    HOLDER = enum.auto()  # It is another package's resource, whose properties may be such objects.
    DATA = enum.auto()  # It is not the provider's, such as a file's contents.


@dataclass(frozen=True)
class Sdk:
    """A module or a member of a provider's SDK."""

    package: str
    path: tuple[str, ...]

    def child(self, name: str) -> Sdk:
        return Sdk(self.package, (*self.path, name))


@dataclass(frozen=True)
class Library:
    """A module or a member of any other dependency, or a built-in."""

    name: str


@dataclass(frozen=True)
class Module:
    """One of the project's modules or folders, as a path without an extension."""

    path: str


@dataclass(frozen=True)
class Config:
    """The settings of a provider's package, or without one, any others."""

    package: str | None


class Step(NamedTuple):
    node: ast.AST
    span: Span
    style: str
    name: str = ""
    position: int | None = None


@dataclass(frozen=True)
class Read:
    """A resource, a function's result or a provider's settings, or a part of one."""

    target: Sdk
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    receiver: Instance | Class | None = None


@dataclass(frozen=True)
class Class:
    node: ast.ClassDef
    scope: Scope


@dataclass(frozen=True)
class Instance:
    """Every object of one of the project's classes."""

    of: Class


@dataclass(frozen=True)
class Super:
    """What super() gives in a method of a class."""

    of: Class
    receiver: Instance


class Entry(NamedTuple):
    """A field or an item. An item has no name, and neither has a field whose key is computed."""

    value: ast.expr
    name: str | None = None
    key: ast.AST | None = None


@dataclass(eq=False)
class Made:
    """A value that the program makes at one place."""

    node: ast.expr
    form: str
    style: str
    entries: list[Entry] = field(default_factory=list)
    spreads: list[ast.expr] = field(default_factory=list)
    opaque: bool = False
    pinned: bool = False
    pinned_names: set[str | None] = field(default_factory=set)  # None stands for all.


Thing = Union[Vague, Sdk, Library, Module, Config, Read, Function, Class, Instance, Super, Made]
Things = set[Thing]


@dataclass
class Arguments:
    """The expressions in a call."""

    node: ast.expr
    positional: list[ast.expr]
    keywords: list[Entry] = field(default_factory=list)
    starred: list[ast.expr] = field(default_factory=list)  # The items of each `*list`, and what follows one.
    spreads: list[ast.expr] = field(default_factory=list)

    def all(self) -> list[ast.expr]:
        return [*self.positional, *self.starred, *(entry.value for entry in self.keywords), *self.spreads]


def is_class(name: str) -> bool:
    return name[:1].isupper()


def is_nothing(thing: Thing) -> bool:
    return isinstance(thing, Made) and thing.form == "nothing"


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def strings_in(code: ast.AST) -> tuple[str, ...]:
    """The words in the string literals of some code."""
    return tuple(word for node in ast.walk(code) for word in re.findall(r"\w+", string_of(node) or ""))
