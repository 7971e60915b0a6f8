"""What an import statement binds."""

from __future__ import annotations

import ast
import posixpath

from access import attribute_of
from flow import Flow, Gap
from scopes import Scope
from things import Library, Module, Sdk, Thing


def bind_import(flow: Flow, scope: Scope, node: ast.Import) -> None:
    for alias in node.names:
        module = alias.name if alias.asname else alias.name.partition(".")[0]
        name = alias.asname or module
        flow.put((scope.owner(name), name), {_resolve(flow, scope, module, 0)})
        whole = _resolve(flow, scope, alias.name, 0)
        if isinstance(whole, Sdk) and whole.path:
            flow.imported_modules.add((node, whole))


def bind_from(flow: Flow, scope: Scope, node: ast.ImportFrom) -> None:
    module = _resolve(flow, scope, node.module or "", node.level)
    for alias in node.names:
        if alias.name == "*":
            _bind_all(flow, scope, node, module)
            continue
        name = alias.asname or alias.name
        flow.put((scope.owner(name), name), attribute_of(flow, module, alias.name, node))
        if isinstance(module, Sdk):
            flow.imports.add((node, alias, module.child(alias.name)))


def _bind_all(flow: Flow, scope: Scope, node: ast.ImportFrom, module: Thing) -> None:
    if isinstance(module, Sdk):
        flow.gaps.add(Gap(flow.spans.of[node], "the names of an `import *`", (), Sdk(module.package, ())))
    elif isinstance(module, Module) and module.path in flow.modules and flow.modules[module.path] not in scope.stars:
        scope.stars.append(flow.modules[module.path])
        flow.grew = True


def _resolve(flow: Flow, scope: Scope, dotted: str, level: int) -> Thing:
    first, *rest = dotted.split(".")
    folder = posixpath.dirname(scope.file)
    if level:
        path = posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1), first, *rest))
        return Module("" if path == "." else path)
    if first in flow.packages:
        return Sdk(flow.packages[first], tuple(rest))

    # The search path is not known, so any folder may be on it. The nearest wins.
    roots = {
        "/".join(parts[:i])
        for parts in (path.split("/") for path, other in flow.modules.items() if other is not scope)
        for i, part in enumerate(parts)
        if part == first
    }
    roots = {root for root in roots if not _is_package(flow, root)}
    if not roots or first == "pulumi":
        return Library(dotted)
    nearest = min(roots, key=lambda root: (-len(posixpath.commonprefix([root, folder])), len(root), root))
    return Module(posixpath.join(nearest, first, *rest))


def _is_package(flow: Flow, folder: str) -> bool:
    """Whether the modules in a folder are imported by way of it. Those beside a __main__.py never need to be."""
    return bool(folder) and folder in flow.modules and f"{folder}/__main__" not in flow.modules
