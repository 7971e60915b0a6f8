"""Goes through a program's statements until nothing more is learned."""

from __future__ import annotations

import ast

from access import decorators
from expressions import assign, assign_items, define, evaluate, operate
from flow import Flow, parameters
from imports import bind_from, bind_import
from scopes import Scope, captured
from things import Class, Function, Instance, Read, Sdk, Things, Vague, is_class

# These leave a function's arguments and results alone.
_PLAIN = {
    "property",
    "cached_property",
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "cache",
    "lru_cache",
    "override",
}


def settle(flow: Flow) -> None:
    _repeat(flow)
    flow.late = True
    _repeat(flow)

    # What a function gets is unknown only if nothing calls it. That may lead to calls of others.
    assumed: set[ast.AST] = set()
    while uncalled := [f for f in flow.functions if f.node not in flow.called and f.node not in assumed]:
        outermost = min(_depth(function.scope) for function in uncalled)
        for function in uncalled:
            if _depth(function.scope) == outermost:
                assumed.add(function.node)
                _assume_parameters(flow, function)
        _repeat(flow)


def _depth(scope: Scope) -> int:
    return 1 + _depth(scope.parent) if scope.parent else 0


def _repeat(flow: Flow) -> None:
    flow.grew = True
    while flow.grew:
        flow.grew = False
        for scope in flow.modules.values():
            _children(flow, scope, scope.node)


def _assume_parameters(flow: Flow, function: Function) -> None:
    declared = parameters(function)
    owner = function.scope.parent
    if declared and owner and isinstance(owner.node, ast.ClassDef) and "staticmethod" not in decorators(function):
        of = Class(owner.node, owner)
        flow.put((function.scope, declared.pop(0).arg), {of if "classmethod" in decorators(function) else Instance(of)})
    for parameter in declared:
        flow.put((function.scope, parameter.arg), _of_type(flow.get(parameter.annotation)) or {Vague.UNKNOWN})


def _of_type(types: Things) -> Things:
    """The resources that an annotation names."""
    members = [each for each in types if isinstance(each, Sdk) and each.path and "outputs" not in each.path]
    return {Read(each) for each in members if is_class(each.path[-1]) and "Args" not in each.path[-1]}


def _children(flow: Flow, scope: Scope, node: ast.AST) -> None:
    for child in ast.iter_child_nodes(node):
        _visit(flow, scope, child)


def _visit(flow: Flow, scope: Scope, node: ast.AST) -> None:
    if isinstance(node, ast.expr):
        evaluate(flow, scope, node)
    elif isinstance(node, ast.Import):
        bind_import(flow, scope, node)
    elif isinstance(node, ast.ImportFrom):
        bind_from(flow, scope, node)
    elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        _function(flow, scope, node)
    elif isinstance(node, ast.ClassDef):
        _class(flow, scope, node)
    elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        _assignment(flow, scope, node)
    elif isinstance(node, ast.Return) and node.value:
        flow.put((scope, "return"), evaluate(flow, scope, node.value))
    elif isinstance(node, (ast.For, ast.AsyncFor)):
        assign_items(flow, scope, node.target, node.iter, evaluate(flow, scope, node.iter))
        for statement in [*node.body, *node.orelse]:
            _visit(flow, scope, statement)
    elif isinstance(node, ast.withitem):
        entered = evaluate(flow, scope, node.context_expr)
        if node.optional_vars:
            vague: Things = {Vague.DATA if each is Vague.DATA else Vague.UNKNOWN for each in entered}
            assign(flow, scope, node.optional_vars, flow.stand_in(node.context_expr, "entered", vague))
    else:
        _children(flow, scope, node)
        for name in captured(node):
            flow.put((scope.owner(name), name), {Vague.DATA if isinstance(node, ast.ExceptHandler) else Vague.UNKNOWN})
        if type(node).__name__ == "Match":
            subject = next(ast.iter_child_nodes(node))
            flow.escape(flow.get(subject), subject)


def _assignment(flow: Flow, scope: Scope, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
    if isinstance(node, ast.AnnAssign):
        evaluate(flow, scope, node.annotation)
    if not node.value:
        return
    value = node.value
    evaluate(flow, scope, value)
    if isinstance(node, ast.AugAssign):
        evaluate(flow, scope, node.target)
        # A dict or a list is changed in place, so its other names see the addition too.
        for made in flow.made_at(node.target):
            if made.form in ("object", "list") and isinstance(node.op, (ast.Add, ast.BitOr)):
                made.pinned = True
                flow.fill(made, spreads=[value])
        value = flow.stand_in(node, "result", operate(flow, node.target, node.op, [node.target, value]))
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        assign(flow, scope, target, value)


def _function(flow: Flow, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = define(flow, scope, node)
    flow.put((scope.owner(node.name), node.name), {function})
    annotations = [node.returns, *(parameter.annotation for parameter in parameters(function))]
    for expression in filter(None, [*node.decorator_list, *annotations]):
        evaluate(flow, scope, expression)
    if decorators(function) - _PLAIN:
        flow.escape({function}, node)
    for statement in node.body:
        _visit(flow, function.scope, statement)


def _class(flow: Flow, scope: Scope, node: ast.ClassDef) -> None:
    inner = flow.scope(node, scope)
    flow.put((scope.owner(node.name), node.name), {Class(node, inner)})
    for expression in [*node.bases, *node.decorator_list]:
        evaluate(flow, scope, expression)
    for statement in node.body:
        _visit(flow, inner, statement)
