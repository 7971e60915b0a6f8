// Finds the places where a use of a provider may have been missed.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Gap } from "./model" */
const { ts } = require("./compiler");
const flow = require("./flow");
const links = require("./links");
const { escaped } = require("./pins");
const { files, program, sdkOf, spanIn, spanOf } = require("./project");
const { accessOf, descendants, isCallee, isFunction, keyOf, valueOfMember } = require("./syntax");
const { UNKNOWN } = require("./things");
const { typesOf } = require("./types");

/** @param {TS.Node} node */
function wordsIn(node) {
    return descendants(node).flatMap((part) => (ts.isIdentifier(part) || ts.isStringLiteralLike(part) ? [part.text, ...part.text.split(/\W+/)] : []));
}

/** @param {TS.Node} node A function, or a list of them. @returns {Gap[]} */
function transformGaps(node, depth = 0) {
    return flow.thingsOf(node).flatMap((thing) => {
        if (thing.kind === "nothing") return [];
        if (thing.kind !== "written" || depth > 3) return [{ span: spanOf(node), what: "a transform" }];
        if (isFunction(thing.node)) return [{ span: spanOf(thing.node), names: [...new Set(wordsIn(thing.node))], what: "a transform" }];
        const { own, spread } = flow.partsOf(thing.node);
        return [...own, ...spread].flatMap((part) => transformGaps(part, depth + 1));
    });
}

/** @param {import("./model").Access} access @returns {Gap[]} */
function accessGaps({ node, base, key, at }) {
    if (isCallee(node)) return [];
    const bases = flow.thingsOf(base);
    if (key === undefined && ts.isElementAccessExpression(node)) {
        const wholes = bases.flatMap((thing) => (thing.kind === "read" && !thing.steps.length ? [thing.target] : []));
        const modules = flow.namesOf(base).map((name) => ({ package: name.package }));
        return [...wholes, ...modules].map((target) => ({ ...target, span: spanOf(node), what: "a computed name" }));
    }
    if (typeof key !== "string" || !bases.includes(UNKNOWN) || !flow.thingsOf(node).includes(UNKNOWN)) return [];

    const types = typesOf(ts.isBindingElement(node) ? node.parent : base);
    const sdk = types.map((type) => sdkOf(type.getSymbol()?.declarations?.[0]?.getSourceFile().fileName || "/")).find(Boolean);
    if (sdk) return [{ package: sdk.package, span: spanOf(at), names: [key], what: "where a value comes from" }];
    const isAny = types.some((type) => type.flags & ts.TypeFlags.Any) && !isAmbient(base);
    return isAny ? [{ span: spanOf(at), names: [key], what: "a value of type any" }] : [];
}

/** Node's own declarations are not loaded, so its globals have no type. @param {TS.Node} node @returns {boolean} */
function isAmbient(node) {
    return ts.isPropertyAccessExpression(node) ? isAmbient(node.expression) : ["process", "module", "exports"].includes(node.getText());
}

/** @param {TS.Node} node @returns {Gap[]} */
function gapsAt(node) {
    if (ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node)) {
        if (!["transforms", "transformations"].includes(keyOf(node.name) || "")) return [];
        // Some resources have inputs of these names, which hold objects and no functions.
        const isInput = (/** @type {TS.Node} */ item) => ts.isObjectLiteralExpression(item) || ts.isStringLiteralLike(item);
        const value = valueOfMember(node);
        return ts.isArrayLiteralExpression(value) && value.elements.every(isInput) ? [] : transformGaps(value);
    }
    if (ts.isCallExpression(node) && /^pulumi\.runtime\.register\w+Transform(ation)?$/.test(flow.builtinOf(node))) {
        return node.arguments.flatMap((arg) => transformGaps(arg));
    }
    if (ts.isNewExpression(node) && flow.thingsOf(node.expression).includes(UNKNOWN)) {
        const isAny = typesOf(node.expression).some((type) => type.flags & ts.TypeFlags.Any);
        const keys = descendants(node).flatMap((part) => (ts.isObjectLiteralElement(part) && part.name ? keyOf(part.name) || [] : []));
        return isAny && keys.length ? [{ span: spanOf(node), names: keys, what: "a class of unknown type" }] : [];
    }
    if (ts.isLiteralTypeNode(node) && ts.isStringLiteralLike(node.literal)) {
        // As in Pick<Args, "name"> and Args["name"].
        const owner = ts.isUnionTypeNode(node.parent) ? node.parent.parent : node.parent;
        const isKey = ts.isIndexedAccessTypeNode(owner) || ts.isTypeReferenceNode(owner);
        const [name] = isKey ? descendants(owner).filter(ts.isTypeReferenceNode).flatMap((type) => flow.namesOf(type.typeName)) : [];
        return name ? [{ package: name.package, span: spanOf(node), names: [node.literal.text], what: "a name in a type" }] : [];
    }
    const access = accessOf(node);
    return access ? accessGaps(access) : [];
}

/** @returns {Gap[]} */
function findGaps() {
    const unparsed = files.flatMap((file) => program.getSyntacticDiagnostics(file).slice(0, 1).map(({ start }) => {
        return { span: spanIn(file, start, start), what: "a file that the project's TypeScript cannot parse" };
    }));
    const results = [...escaped].flatMap(([thing, where]) => {
        const isResult = thing.kind === "read" && !thing.steps.length && /^[a-z]/.test(thing.target.path.slice(-1).join());
        return isResult ? [{ ...thing.target, span: spanOf(where), what: "a function's whole result" }] : [];
    });
    return [...unparsed, ...results, ...links.nodes.flatMap(gapsAt)];
}

module.exports = { findGaps };
