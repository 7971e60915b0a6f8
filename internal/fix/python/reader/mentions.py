"""Finds the places that name a member of an SDK."""

from __future__ import annotations

import ast
import re

from flow import Flow
from spans import Span
from things import Sdk, is_class
from values import Json

_UNWRITTEN = Span("", 0, 0)


def mentions(flow: Flow) -> list[Json]:
    named = [node for node in flow.receivers if isinstance(node, ast.Attribute) and _members(flow, node)]
    prefixes = {node.value for node in named}
    found = [_written(flow, node, member) for node in named if node not in prefixes for member in _members(flow, node)]
    modules = [_mention(module, [flow.spans.of[node]], "fixed") for node, module in flow.imported_modules]
    return found + modules + [_imported(flow, *each) for each in flow.imports]


def target(member: Sdk | None) -> Json:
    return {"package": member.package, "path": member.path} if member else {}


def _members(flow: Flow, node: ast.Attribute) -> list[Sdk]:
    """What an attribute names in an SDK. A resource's `get`, and the `value` of a constant, name nothing new."""
    return [
        member
        for member in flow.get(node)
        if isinstance(member, Sdk)
        and Sdk(member.package, member.path[:-1]) in flow.get(node.value)
        and member.path[-1:] == (node.attr,)
        and (is_class(node.attr) or not any(map(is_class, member.path)))
    ]


def _written(flow: Flow, node: ast.Attribute, member: Sdk) -> Json:
    spans: list[Span] = []
    part: ast.expr = node
    while isinstance(part, ast.Attribute) and len(spans) < len(member.path) and _members(flow, part):
        spans.insert(0, flow.spans.attribute(part))
        part = part.value
    is_sure = len(flow.get(node)) == 1 and node not in flow.spans.lost
    if is_sure and isinstance(part, ast.Name) and len(spans) < len(member.path):
        # The name of a module may give way to another, whose import then goes before the SDK's first.
        first = _first_import(flow, member.package, flow.spans.of[node])
        roots = [root for root in flow.get(part) if isinstance(root, Sdk) and not any(map(is_class, root.path))]
        if first and roots:
            padding = [flow.spans.of[part]] * (len(member.path) - len(spans))
            return _mention(member, padding + spans, f"module {first[0]} {first[1]}")
    return _mention(member, spans, "attribute" if is_sure else "fixed")


def _first_import(flow: Flow, package: str, use: Span) -> tuple[int, str] | None:
    """Where a file first imports from an SDK at its top level, and the name of the SDK's module."""
    tree = next(scope.node for scope in flow.modules.values() if scope.file == use.file)
    for statement in ast.iter_child_nodes(tree):
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and not statement.col_offset:
            dotted = statement.module or "" if isinstance(statement, ast.ImportFrom) else statement.names[0].name
            module = dotted.partition(".")[0]
            if flow.packages.get(module) == package and flow.spans.of[statement].start < use.start:
                return flow.spans.of[statement].start, module
    return None


def _imported(flow: Flow, node: ast.ImportFrom, alias: ast.alias, member: Sdk) -> Json:
    whole = flow.spans.of[node]
    text = re.sub(rb"#[^\r\n]*", lambda comment: b" " * len(comment[0]), flow.spans.text(whole))
    words = [
        (w[0], Span(whole.file, whole.start + w.start(), whole.start + w.end()))
        for w in re.finditer(rb"[^\s.,()\\]+", text)
    ]
    keyword = [word for word, _ in words].index(b"import")
    at = keyword + 1 + sum(3 if other.asname else 1 for other in node.names[: node.names.index(alias)])

    # The module can change only if no other name comes from it.
    modules = [span for _, span in words[2:keyword]] if len(node.names) == 1 else []
    return _mention(member, [*modules, words[at][1]], "aliased" if alias.asname else "imported")


def _mention(member: Sdk, spans: list[Span], style: str) -> Json:
    padded = [_UNWRITTEN] * (len(member.path) - len(spans)) + spans
    return {**target(member), "spans": [span._asdict() for span in padded], "style": style}
