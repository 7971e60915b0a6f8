// Finds the literals and fields that other code depends on, and the values that leave the reader's sight.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Thing } from "./model" */
const { ts } = require("./compiler");
const flow = require("./flow");
const links = require("./links");
const { checker, entry, isOwn, sdkOf, typeAt } = require("./project");
const { accessOf, assignmentTo, declarationOf, isCallee, isFunction, isReference, keyOf, methodOf, resultsOf, valueOfMember } = require("./syntax");
const { alternatives, formOf } = require("./types");

const { thingsOf } = flow;

/** @type {Set<TS.Node>} Literals whose form must stay. */
const pinned = new Set();
/** @type {Map<TS.Node, Set<string>>} The names in each object that must stay. */
const pinnedNames = new Map();
/** @type {Map<Thing, TS.Node>} Things that reach code which may use any part of them, and where. */
const escaped = new Map();
/** @type {Set<Thing>} Things that reach a provider's inputs. */
const passed = new Set();

/** @type {Set<TS.Node>} Collections that are given to a function which may add to them. */
const exposed = new Set();

/** Functions that leave their arguments as they are. */
const READ_ONLY = /^(JSON\.|console\.|pulumi\.|Object\.(keys|values|entries)$)/;

/** A collection, and those that are spread into it. @param {Thing[]} things @param {Set<TS.Node>} found */
function withSpreads(things, found = new Set()) {
    for (const thing of things) {
        if (thing.kind !== "written" || found.has(thing.node)) continue;
        found.add(thing.node);
        withSpreads(flow.partsOf(thing.node).spread.flatMap(thingsOf), found);
    }
    return [...found];
}

/** @param {TS.Node} object @param {string} name */
function pinName(object, name) {
    pinnedNames.set(object, (pinnedNames.get(object) || new Set()).add(name));
}

/** @param {TS.Node} node @param {TS.Node} where */
function escape(node, where = node) {
    for (const thing of thingsOf(node)) {
        if (escaped.has(thing)) continue;
        escaped.set(thing, where);
        if (thing.kind !== "written") continue;

        pinned.add(thing.node);
        const { own, spread } = flow.partsOf(thing.node);
        const stored = flow.storesIn(thing).map((store) => store.assignment.right);
        const results = isFunction(thing.node) ? resultsOf(thing.node) : [];
        [...own, ...spread, ...stored, ...results].forEach((part) => escape(part, where));
    }
}

/** @param {TS.Node} node */
function expose(node) {
    for (const thing of thingsOf(node)) {
        if (thing.kind !== "written" || exposed.has(thing.node)) continue;
        exposed.add(thing.node);
        const { own, spread } = flow.partsOf(thing.node);
        [...own, ...spread].forEach(expose);
    }
}

/** Pins what a type from outside the SDKs says about a value. @param {Thing[]} things @param {TS.Type} declared */
function pinByType(things, declared, depth = 0) {
    if (depth > 8) return;
    for (const type of alternatives(declared)) {
        for (const node of withSpreads(things)) {
            const element = formOf(type) === "list" ? type.getNumberIndexType() : type.getStringIndexType();
            if (formOf(type) === "list" || type.isLiteral()) pinned.add(node);
            if (element) pinByType(flow.partsOf(node).own.flatMap(thingsOf), element, depth + 1);
            if (formOf(type) === "list") continue;

            for (const property of type.getProperties()) {
                const declaration = property.declarations?.[0];
                if (!declaration || !ts.isPropertySignature(declaration) || sdkOf(declaration.getSourceFile().fileName)) continue;
                pinName(node, property.name);
                pinByType(flow.partsOf(node, property.name).own.flatMap(thingsOf), typeAt(declaration), depth + 1);
            }
        }
    }
}

/** @param {TS.CallExpression | TS.NewExpression} call */
function surveyCall(call) {
    const args = [...(call.arguments || [])];
    if (flow.namesCalled(call).length) return;
    const builtin = flow.builtinOf(call);
    if (flow.TRANSPARENT.test(builtin) || builtin === "Object.assign") return;

    const callee = links.calleeOf(call);
    if (callee) {
        const rest = callee.parameters.findIndex((parameter) => parameter.dotDotDotToken);
        args.filter((arg, at) => ts.isSpreadElement(arg) || (rest >= 0 && at >= rest)).forEach((arg) => escape(arg));
        return;
    }

    const method = methodOf(call);
    const isOnOwnList = method && thingsOf(method.receiver).every((thing) => thing.kind === "written");
    if (ts.isCallExpression(call) && !isOnOwnList && !READ_ONLY.test(builtin)) args.forEach(expose);
    if (!method) return args.forEach((arg) => escape(arg));
    const { receiver, name } = method;
    const hasCallback = Boolean(links.functionOf(args[0]));
    if (links.WITH_VALUE.includes(name) && hasCallback) return;

    withSpreads(thingsOf(receiver)).forEach((node) => pinned.add(node));
    if (name === "splice" || name === "fill") expose(receiver);
    if (links.WITH_ELEMENT.includes(name) && hasCallback) return;
    if (isOnOwnList && ["push", "unshift", "concat", "slice"].includes(name)) return;
    [receiver, ...args].forEach((arg) => escape(arg));
}

/** @param {import("./model").Access} access */
function surveyAccess({ node, base, key }) {
    const bases = thingsOf(base);
    const store = assignmentTo(node);
    if (store && bases.some((thing) => thing.kind !== "written" && thing.kind !== "nothing")) {
        const declaration = declarationOf(node);
        const isFollowed = declaration && isOwn(declaration) && !ts.isPropertySignature(declaration);
        const isStackOutput = /^(module|exports)\b/.test(node.getText()) && node.getSourceFile() === entry;
        if (isStackOutput || (!isFollowed && node.getText() !== "module.exports")) escape(store.right);
    } else if (store && typeof key === "string") {
        return;
    }
    if (isCallee(node) && links.WITH_VALUE.includes(String(key))) return;

    for (const object of withSpreads(bases)) {
        if (typeof key === "string") pinName(object, key);
        if (!ts.isObjectLiteralExpression(object)) pinned.add(object);
        else if (key === undefined) object.properties.forEach(({ name }) => name && pinName(object, keyOf(name) || ""));
    }
}

/** A string or a number that is used in several places must not change for one of them. @param {TS.Node} node */
function pinSharedScalars(node) {
    const declaration = declarationOf(node);
    if (isReference(node) && declaration && (links.references.get(declaration) || []).length < 2) return;
    for (const thing of thingsOf(node)) {
        const isScalar = thing.kind === "written" && !ts.isObjectLiteralExpression(thing.node) && !ts.isArrayLiteralExpression(thing.node);
        if (isScalar) pinned.add(thing.node);
    }
}

/** @param {TS.Node} node */
function isStackOutput(node) {
    if (node.getSourceFile() !== entry) return false;
    if (ts.isExportAssignment(node)) return true;
    return ts.isVariableDeclaration(node) && Boolean(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export);
}

function survey() {
    links.calls.forEach(surveyCall);
    for (const node of links.nodes) {
        const access = accessOf(node);
        if (access) surveyAccess(access);
        if (access || isReference(node)) pinSharedScalars(node);

        if (isStackOutput(node)) escape(node);
        if (ts.isExportSpecifier(node) && node.getSourceFile() === entry) escape(node.propertyName || node.name);
        if (ts.isForInStatement(node) || ts.isTemplateSpan(node) || ts.isYieldExpression(node)) escape(node.expression || node);
        if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.InKeyword) escape(node.right);
        if (ts.isObjectLiteralExpression(node) && assignmentTo(node)) escape(assignmentTo(node)?.right || node);
        if (ts.isSpreadAssignment(node)) thingsOf(valueOfMember(node)).forEach((thing) => passed.add(thing));

        const annotation = /** @type {{type?: TS.TypeNode}} */ (node).type;
        if (annotation && !ts.isTypeNode(node) && annotation.getText() !== "const") {
            const things = isFunction(node) ? resultsOf(node).flatMap(thingsOf) : thingsOf(node);
            pinByType(things, checker.getTypeFromTypeNode(annotation));
        }
    }
}

/** @param {TS.Node} object @param {string} name */
function isNamePinned(object, name) {
    return Boolean(pinnedNames.get(object)?.has(name)) || (ts.isObjectLiteralExpression(object) && pinned.has(object));
}

module.exports = { escaped, exposed, isNamePinned, passed, pinned, survey };
