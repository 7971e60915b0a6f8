// Where each variable is assigned, and where each function is called.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Access } from "./model" */
const { ts } = require("./compiler");
const { files, isOwn, typeAt } = require("./project");
const { accessOf, assignmentTo, bare, declarationOf, descendants, isCallee, isFunction, isReference, methodOf } = require("./syntax");

/** Methods that give their callback the value itself. */
const WITH_VALUE = ["apply", "then"];
/** Methods that give their callback each element. */
const WITH_ELEMENT = ["map", "flatMap", "forEach", "filter", "find", "findIndex", "some", "every"];

const nodes = files.flatMap(descendants);
const calls = nodes.filter((node) => ts.isCallExpression(node) || ts.isNewExpression(node));

/** @type {Map<TS.Node, TS.Node[]>} What is assigned to each declaration. */
const assigned = new Map();
/** @type {Map<TS.Node, TS.Node[]>} The uses of each declaration. */
const references = new Map();
/** @type {Map<TS.Node, (TS.CallExpression | TS.NewExpression)[]>} The calls of each function. */
const callers = new Map();
/** @type {Map<TS.Node, TS.Node[]>} The calls of the methods above that each function is the callback of. */
const callbacks = new Map();
/** @type {(Access & {assignment: TS.BinaryExpression})[]} Assignments to properties and elements. */
const stores = [];

/** @template T @param {Map<TS.Node, T[]>} map @param {TS.Node | undefined} key @param {T} value */
function add(map, key, value) {
    if (key) map.set(key, [...(map.get(key) || []), value]);
}

/** The program's own function that an expression names. @param {TS.Node | undefined} node */
function functionOf(node) {
    if (!node) return undefined;
    const inner = bare(node);
    if (isFunction(inner)) return inner;
    const signatures = typeAt(inner).getCallSignatures();
    return ownFunction(inner, signatures.length === 1 ? signatures[0].declaration : undefined);
}

/** A variable with a declared type hides its function from the signature.
 * @param {TS.Node} name @param {TS.Node | undefined} signature */
function ownFunction(name, signature) {
    const declaration = declarationOf(name);
    const initializer = declaration && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
    const found = [signature, declaration, initializer && bare(initializer)].find((node) => node && isFunction(node));
    return found && isFunction(found) && isOwn(found) ? found : undefined;
}

/** The program's own function or constructor that a call runs. @param {TS.CallExpression | TS.NewExpression} call */
function calleeOf(call) {
    if (ts.isCallExpression(call) && call.expression.kind !== ts.SyntaxKind.SuperKeyword) return functionOf(call.expression);
    const signatures = typeAt(call.expression).getConstructSignatures();
    return ownFunction(call.expression, signatures[0]?.declaration);
}

/** @type {Set<TS.Node>} Expressions that name a function where it is known what it is given. */
const followed = new Set();
for (const call of calls) {
    add(callers, calleeOf(call), call);
    const method = methodOf(call);
    if (method?.args.length && [...WITH_VALUE, ...WITH_ELEMENT].includes(method.name)) {
        add(callbacks, functionOf(method.args[0]), call);
        followed.add(bare(method.args[0]));
    }
}

for (const node of nodes) {
    const access = accessOf(node);
    if (!access && !isReference(node)) continue;
    const assignment = assignmentTo(node);
    const isNamed = !access || ts.isPropertyAccessExpression(node);
    if (isNamed) add(assignment ? assigned : references, declarationOf(node), assignment?.right || node);
    if (access && assignment) stores.push({ ...access, assignment });
}

/** Whether a function may also be called from where it cannot be seen. @param {TS.Node} fn */
function hasUnseenCallers(fn) {
    if (!callers.has(fn) && !callbacks.has(fn)) return true;
    const uses = references.get(ts.isVariableDeclaration(fn.parent) ? fn.parent : fn) || [];
    return uses.some((use) => {
        const isArgument = ts.isCallExpression(use.parent) || ts.isNewExpression(use.parent);
        return isArgument && !isCallee(use) && !followed.has(use);
    });
}

module.exports = {
    WITH_ELEMENT, WITH_VALUE, assigned, callbacks, calleeOf, callers, calls, functionOf, hasUnseenCallers, nodes, references, stores,
};
