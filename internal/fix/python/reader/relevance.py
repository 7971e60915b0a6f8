"""Tells the Pulumi program from other code in its folder, such as a function that it deploys."""

from __future__ import annotations

import posixpath
import re

_IMPORTS = re.compile(r"^.*import(?:\s*\([^)]*\)|(?:\\\r?\n|.)*)", re.MULTILINE)


def program_files(texts: dict[str, str]) -> set[str]:
    """The files that import Pulumi, and those that they may import, or that may import them. It needs no parser."""
    imported = {file: set(re.findall(r"\w+", " ".join(_IMPORTS.findall(text)))) for file, text in texts.items()}
    names = {file: _module_name(file) for file in texts}
    found = {file for file, words in imported.items() if any(word.startswith("pulumi") for word in words)}
    pending = list(found)
    while pending:
        known = pending.pop()
        linked = {
            file for file in texts.keys() - found if names[file] in imported[known] or names[known] in imported[file]
        }
        found |= linked
        pending.extend(linked)
    return found


def _module_name(file: str) -> str:
    return posixpath.basename(file.removesuffix(".py").removesuffix("/__init__"))
