"""Where each node of a syntax tree is, in bytes of UTF-8."""

from __future__ import annotations

import ast
import itertools
import re
import sys
from typing import NamedTuple

_BLANK = rb"(?:\s|\\\r?\n|#[^\r\n]*[\r\n])*"
_CLOSING = re.compile(_BLANK + rb"\)")
_ACCESS = re.compile(rb"(?:" + _BLANK + rb"\))*" + _BLANK + rb"\[")


class Span(NamedTuple):
    file: str
    start: int
    end: int


class Spans:
    """The places of the nodes of every file."""

    def __init__(self) -> None:
        self.of: dict[ast.AST, Span] = {}
        self.lost: set[ast.AST] = set()  # These have the span of the f-string around them.
        self._texts: dict[str, bytes] = {}

    def parse(self, file: str, text: str) -> ast.Module:
        self._texts[file] = text.encode()
        tree = ast.parse(text)
        self._locate(tree, file, _line_starts(self._texts[file], 0))
        return tree

    def text(self, span: Span) -> bytes:
        return self._texts[span.file][span.start : span.end]

    def line(self, file: str, number: int) -> Span:
        starts = _line_starts(self._texts[file], 0)
        start = starts[max(0, min(number, len(starts)) - 1)]
        return Span(file, start, start)

    def attribute(self, node: ast.Attribute) -> Span:
        """The name after the dot."""
        span = self.of[node]
        return span._replace(start=span.end - len(node.attr.encode()))

    def access(self, node: ast.Subscript) -> Span:
        """The square brackets, with what is between them."""
        span = self.of[node]
        found = _ACCESS.match(self._texts[span.file], self.of[node.value].end)
        return span._replace(start=found.end() - 1) if found else span

    def entry(self, key: ast.AST, value: ast.AST) -> Span:
        """A key and its value, with the parentheses around the value."""
        file, start, key_end = self.of[key]
        text = self._texts[file]
        end = self.of[value].end
        between = re.sub(rb"#[^\r\n]*", b"", text[key_end : self.of[value].start])
        for _ in range(between.count(b"(")):
            found = _CLOSING.match(text, end)
            end = found.end() if found else end
        return Span(file, start, end)

    def _locate(self, tree: ast.AST, file: str, lines: list[int]) -> None:
        pending = [tree]
        while pending:
            node = pending.pop()
            if isinstance(node, (ast.expr, ast.stmt, ast.keyword)) and node.end_lineno and node.end_col_offset:
                start = lines[node.lineno - 1] + node.col_offset
                self.of[node] = Span(file, start, lines[node.end_lineno - 1] + node.end_col_offset)
            if isinstance(node, ast.JoinedStr) and sys.version_info < (3, 12):
                self._locate_formatted(node)
            else:
                pending.extend(ast.iter_child_nodes(node))

    def _locate_formatted(self, string: ast.JoinedStr) -> None:
        """Before Python 3.12, the parser's positions within an f-string are unreliable."""
        rest = self.of[string]
        for part in string.values:
            inside = list(ast.walk(part))
            self.of.update(dict.fromkeys(inside, self.of[string]))
            self.lost.update(inside)
            if isinstance(part, ast.FormattedValue):
                rest = self._find_formatted(part, rest)

    def _find_formatted(self, part: ast.FormattedValue, within: Span) -> Span:
        """Replaces an expression with its equal, parsed from the text. Returns the text that follows."""
        text = self.text(within)
        wanted = ast.dump(part.value)
        for opening in re.finditer(rb"(?<!\{)(?:\{\{)*\{(?!\{)", text):
            for closing in itertools.islice(re.compile(rb"[}!:=]").finditer(text, opening.end()), 30):
                candidate = b"(" + text[opening.end() : closing.start()] + b")"
                try:
                    parsed = ast.parse(candidate, mode="eval").body
                except (SyntaxError, ValueError):
                    continue
                if ast.dump(parsed) == wanted:
                    part.value = parsed
                    self._locate(parsed, within.file, _line_starts(candidate, within.start + opening.end() - 1))
                    return within._replace(start=within.start + closing.start())
        return within


def _line_starts(text: bytes, offset: int) -> list[int]:
    return list(itertools.accumulate(map(len, text.splitlines(keepends=True)), initial=offset))
