"""What each kind of expression stands for."""

from __future__ import annotations

import ast

from access import attribute_of, elements, iterate, step_into
from calls import arguments_of, call, set_attribute
from flow import Flow, Gap
from methods import add_to, call_method
from scopes import Scope
from things import (
    Class,
    Entry,
    Function,
    Instance,
    Library,
    Made,
    Module,
    Read,
    Step,
    Super,
    Things,
    Vague,
    is_nothing,
    string_of,
)

_FORMS = {str: "string", bool: "bool", int: "number", float: "number", type(None): "nothing"}


def evaluate(flow: Flow, scope: Scope, node: ast.expr) -> Things:
    flow.put(node, _evaluate(flow, scope, node))
    return flow.get(node)


def _evaluate(flow: Flow, scope: Scope, node: ast.expr) -> Things:
    if isinstance(node, ast.Name):
        owner = scope.owner(node.id)
        return flow.get((owner, node.id)) if owner else {Library(f"builtins.{node.id}")}
    if isinstance(node, ast.Call):
        return _call(flow, scope, node)
    if isinstance(node, ast.Lambda):
        function = define(flow, scope, node)
        flow.put((function.scope, "return"), evaluate(flow, function.scope, node.body))
        return {function}
    if isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)):
        return {_comprehension(flow, flow.scope(node, scope), node)}
    if isinstance(node, ast.NamedExpr):
        evaluate(flow, scope, node.value)
        assign(flow, scope.body(), node.target, node.value)
        return flow.get(node.value)

    operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    for operand in operands:
        evaluate(flow, scope, operand)
    return _combine(flow, scope, node, operands)


def _combine(flow: Flow, scope: Scope, node: ast.expr, operands: list[ast.expr]) -> Things:
    """The result of an expression whose operands have been evaluated."""
    if isinstance(node, ast.Constant):
        return {flow.make(node, _FORMS[type(node.value)], "literal") if type(node.value) in _FORMS else Vague.DATA}
    if isinstance(node, ast.Attribute):
        flow.receivers[node] = node.value
        return {found for thing in flow.get(node.value) for found in attribute_of(flow, thing, node.attr, node)}
    if isinstance(node, ast.Subscript):
        return _subscript(flow, node)
    if isinstance(node, (ast.Dict, ast.List, ast.Tuple, ast.Set)):
        return {_display(flow, node)}
    if isinstance(node, ast.Starred):
        return iterate(flow, flow.get(node.value), node)
    if isinstance(node, ast.IfExp):
        return flow.union([node.body, node.orelse])
    if isinstance(node, (ast.BoolOp, ast.Await)):
        return flow.union(operands)
    if isinstance(node, ast.BinOp):
        return operate(flow, node, node.op, operands)
    if isinstance(node, (ast.Yield, ast.YieldFrom)):
        items = flow.union(operands) if isinstance(node, ast.Yield) else iterate(flow, flow.union(operands), node)
        flow.put((scope.body(), "return"), {flow.sequence(node, "yielded", [items])})
        return {Vague.UNKNOWN}
    if _is_test_of_presence(node):
        return {flow.make(node, "bool", "computed")}

    flow.escape(flow.union(operands), node)
    if isinstance(node, (ast.JoinedStr, ast.Compare)):
        return {flow.make(node, "string" if isinstance(node, ast.JoinedStr) else "bool", "computed")}
    return {Vague.DATA}


def _is_test_of_presence(node: ast.expr) -> bool:
    if isinstance(node, ast.Compare):
        return all(isinstance(operator, (ast.Is, ast.IsNot)) for operator in node.ops)
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


def _display(flow: Flow, node: ast.Dict | ast.List | ast.Tuple | ast.Set) -> Made:
    if isinstance(node, ast.Dict):
        pairs = list(zip(node.keys, node.values))
        flow.escape(flow.union(node.keys), node)
        entries = [Entry(value, string_of(key), key) for key, value in pairs if key]
        return flow.fill(flow.make(node, "object", "dict"), entries, [value for key, value in pairs if not key])
    made = flow.make(node, "list", "list" if isinstance(node, ast.List) else "tuple")
    spreads = [item.value for item in node.elts if isinstance(item, ast.Starred)]
    return flow.fill(made, [Entry(item) for item in node.elts if not isinstance(item, ast.Starred)], spreads)


def _comprehension(
    flow: Flow, scope: Scope, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
) -> Made:
    for loop in node.generators:
        outer = scope.parent if scope.parent and loop is node.generators[0] else scope
        assign_items(flow, scope, loop.target, loop.iter, evaluate(flow, outer, loop.iter))
        for condition in loop.ifs:
            evaluate(flow, scope, condition)
    if isinstance(node, ast.DictComp):
        flow.escape(evaluate(flow, scope, node.key), node)
    item = node.value if isinstance(node, ast.DictComp) else node.elt
    evaluate(flow, scope, item)
    made = flow.make(node, "object" if isinstance(node, ast.DictComp) else "list", "computed")
    made.pinned = True
    return flow.fill(made, [Entry(item)])


def _subscript(flow: Flow, node: ast.Subscript) -> Things:
    things = flow.get(node.value)
    if isinstance(node.slice, ast.Slice):
        return {flow.sequence(node, "slice", [elements(flow, things, node)])}
    if any(isinstance(thing, Library) for thing in things):
        return {Vague.DATA}  # A type such as Optional[…], or the environment.
    flow.escape(flow.get(node.slice), node)
    flow.receivers[node] = node.value
    index = node.slice.value if isinstance(node.slice, ast.Constant) else None
    position = index if isinstance(index, int) and not isinstance(index, bool) else None
    step = Step(node, flow.spans.access(node), "key", string_of(node.slice) or "", position)
    return {found for thing in things for found in step_into(flow, thing, step)}


def operate(flow: Flow, node: ast.expr, operator: ast.operator, operands: list[ast.expr]) -> Things:
    """The result of `a + b`, `a | b` and so on."""
    things = flow.union(operands)
    forms = {thing.form for thing in things if isinstance(thing, Made)}
    for form, joins in (("object", ast.BitOr), ("list", ast.Add)):
        if form in forms and isinstance(operator, joins):
            for thing in things:
                if isinstance(thing, Made):
                    thing.pinned = True
            joined = flow.make(node, form, "computed", "joined")
            joined.pinned = True
            return {flow.fill(joined, spreads=operands)}
    if any(isinstance(thing, (Read, Made, Instance, Vague)) for thing in things):  # Otherwise it is a union of types.
        flow.escape(things, node)
    if "string" in forms:
        return {flow.make(node, "string", "computed")}
    if any(isinstance(thing, Read) or thing is Vague.UNKNOWN for thing in things) or "list" in forms:
        return {Vague.UNKNOWN} if flow.late else set()
    return {Vague.DATA} if flow.late else set()


def _call(flow: Flow, scope: Scope, node: ast.Call) -> Things:
    for value in [*node.args, *(keyword.value for keyword in node.keywords)]:
        evaluate(flow, scope, value)
    arguments = arguments_of(flow, node)

    if isinstance(node.func, ast.Attribute):
        flow.receivers[node.func] = node.func.value
        receivers = evaluate(flow, scope, node.func.value)
        results = {result for each in receivers for result in call_method(flow, each, node.func, arguments)}
        if flow.late and any(isinstance(each, (Instance, Super)) for each in receivers) and not flow.get(node.func):
            return results | _call_inherited(flow, node.func, arguments.all())
        return results
    callees = evaluate(flow, scope, node.func)
    if Library("builtins.super") in callees:
        return _super(flow, scope.body())
    return call(flow, callees, arguments)


def _call_inherited(flow: Flow, method: ast.Attribute, values: list[ast.expr]) -> Things:
    """A method that a library's class provides, such as that of a ComponentResource."""
    given = flow.union(values)
    flow.escape({thing for thing in given if not (isinstance(thing, Made) and thing.style == "options")}, method)
    return {Vague.UNKNOWN}


def _super(flow: Flow, method: Scope) -> Things:
    owner = method.parent
    if not (owner and isinstance(owner.node, ast.ClassDef) and isinstance(method.node, ast.FunctionDef)):
        return {Vague.UNKNOWN}
    selves = flow.union((method, parameter.arg) for parameter in method.node.args.args[:1])
    return {Super(Class(owner.node, owner), each) for each in selves if isinstance(each, Instance)}


def define(flow: Flow, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Function:
    function = Function(node, flow.scope(node, scope))
    flow.functions.add(function)
    positional = [*node.args.posonlyargs, *node.args.args]
    defaults = [
        *zip(reversed(positional), reversed(node.args.defaults)),
        *zip(node.args.kwonlyargs, node.args.kw_defaults),
    ]
    for parameter, default in defaults:
        if default:
            flow.put((function.scope, parameter.arg), evaluate(flow, scope, default))
    return function


def assign_items(flow: Flow, scope: Scope, target: ast.expr, source: ast.expr, things: Things) -> None:
    assign(flow, scope, target, flow.stand_in(source, "item", iterate(flow, things, source)))


def assign(flow: Flow, scope: Scope, target: ast.expr, value: ast.expr) -> None:
    """Puts a value, which has been evaluated, into the left side of an assignment."""
    things = flow.get(value)
    if isinstance(target, ast.Name):
        flow.put((scope.owner(target.id), target.id), things)
    elif isinstance(target, (ast.Tuple, ast.List)):
        ordered = not any(isinstance(part, ast.Starred) for part in target.elts)
        for position, part in enumerate(target.elts):
            items = elements(flow, things, part, position if ordered else None)
            assign(flow, scope, part, flow.stand_in(part, "unpacked", items))
    elif isinstance(target, ast.Starred):
        assign(flow, scope, target.value, flow.stand_in(target, "rest", {flow.sequence(target, "rest", [things])}))
    elif isinstance(target, (ast.Attribute, ast.Subscript)):
        _store(flow, scope, target, value)


def _store(flow: Flow, scope: Scope, target: ast.Attribute | ast.Subscript, value: ast.expr) -> None:
    things = flow.get(value)
    name = target.attr if isinstance(target, ast.Attribute) else string_of(target.slice)
    key = target if isinstance(target, ast.Attribute) else target.slice
    if isinstance(target, ast.Subscript):
        flow.escape(evaluate(flow, scope, target.slice), target)

    owners = {owner for owner in evaluate(flow, scope, target.value) if not is_nothing(owner)}
    for owner in owners:
        if isinstance(owner, (Instance, Class)) and isinstance(target, ast.Attribute):
            set_attribute(flow, owner, target.attr, things)
        elif isinstance(owner, Module) and owner.path in flow.modules:
            flow.put((flow.modules[owner.path], name), things)
        elif isinstance(owner, Made) and owner.form in ("object", "list"):
            add_to(flow, owner, target, "assigned" if owner.form == "object" else "computed", [Entry(value, name, key)])
            if len(owners) > 1:
                owner.pinned_names.add(name)
        else:
            flow.escape(things, target)
            if name and owner is not Vague.DATA and not isinstance(owner, Library):
                flow.gaps.add(Gap(flow.spans.of[target], "a change to a value whose type is not known", (name,)))
