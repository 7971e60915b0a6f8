// Describes the values that reach a provider. The styles are those of fields.go and syntax.go.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Field, Thing, Value } from "./model" */
const { ts } = require("./compiler");
const flow = require("./flow");
const links = require("./links");
const { exposed, isNamePinned, passed, pinned } = require("./pins");
const { spanOf } = require("./project");
const { bare, keyOf, methodOf, valueOfMember } = require("./syntax");
const { NOTHING, UNKNOWN, written } = require("./things");
const { formAt, formOf, typesOf } = require("./types");

/** @type {Set<TS.Node>} The literals that are being described, since one can hold itself. */
const open = new Set();
const merges = links.calls.filter((call) => call.expression.getText() === "Object.assign");

/** @param {TS.Node} node @returns {Value} */
function valueOf(node) {
    const things = flow.thingsOf(node);
    if (things[0] === written(node)) return literalOf(node);
    if (things.length === 1 && things[0] === NOTHING && /^(null|undefined)$/.test(bare(node).getText())) return { span: spanOf(node), form: "nothing" };

    const isForeign = things.some((thing) => thing.kind !== "written");
    const mayBeMissing = isForeign && typesOf(node).some((type) => formOf(type) === "nothing");
    return { ...oneOf(node, mayBeMissing ? [...things, NOTHING] : things), type: formAt(bare(node)) };
}

/** @param {TS.Node} node @param {Thing[]} things @returns {Value} */
function oneOf(node, things) {
    const span = spanOf(node);
    things.forEach((thing) => passed.add(thing));
    const sources = things.flatMap((thing) => (thing.kind === "written" && !open.has(thing.node) ? [literalOf(thing.node)] : []));
    if (things.includes(NOTHING)) sources.push({ span, form: "nothing", pinned: true });

    const isRead = things.some((thing) => thing.kind === "read");
    const opaque = !things.length || things.some((thing) => thing === UNKNOWN || thing.kind === "name" || thing.kind === "config");
    return { span, form: "other", sources, opaque: opaque || (isRead && sources.length > 0), isRead };
}

/** @param {TS.Node} node @returns {Value} */
function literalOf(node) {
    const value = { span: spanOf(node), pinned: pinned.has(node) };
    if (ts.isStringLiteralLike(node)) return { ...value, form: "string", text: node.text };
    if (ts.isNumericLiteral(node)) return { ...value, form: "number", text: node.text };
    if (node.kind === ts.SyntaxKind.TrueKeyword || node.kind === ts.SyntaxKind.FalseKeyword) return { ...value, form: "bool", text: node.getText() };
    if (ts.isFunctionLike(node)) return { ...value, form: "other", opaque: true };

    open.add(node);
    const isObject = ts.isObjectLiteralExpression(node) || methodOf(node)?.name === "assign";
    const collection = isObject ? objectOf(node) : listOf(node);
    open.delete(node);
    return { ...value, ...collection, opaque: collection.opaque || exposed.has(node) };
}

/** @param {TS.Node} node @returns {Omit<Value, "span">} */
function listOf(node) {
    const { own, spread } = flow.partsOf(node);
    const stored = flow.storesIn(written(node)).map((store) => store.assignment.right);
    const list = { form: "list", items: [...own, ...stored].map(valueOf), sources: spread.map(valueOf) };
    if (!ts.isArrayLiteralExpression(node) || flow.additionsTo(written(node)).length) return { ...list, pinned: true, style: "built" };

    const parent = node.parent;
    const standsAlone = ts.isPropertyAssignment(parent) || ts.isVariableDeclaration(parent) || ts.isCallExpression(parent) || ts.isConditionalExpression(parent);
    return { ...list, style: standsAlone ? "literal" : "operand" };
}

/** @param {TS.Node} node @returns {Omit<Value, "span">} */
function objectOf(node) {
    const members = ts.isObjectLiteralExpression(node) ? node.properties : [];
    const stores = flow.storesIn(written(node));
    const merged = merges.filter(({ arguments: args }) => args?.length && flow.thingsOf(args[0]).includes(written(node)));
    const later = merged.filter((call) => !open.has(call)).flatMap((call) => call.arguments?.slice(1) || []);
    const sources = [...flow.partsOf(node).spread, ...later].map(valueOf);

    /** @type {Field[]} */
    const fields = [];
    let opaque = false;
    for (const member of members) {
        if (!member.name) continue;
        const name = keyOf(member.name);
        if (name === undefined) {
            opaque = true;
            continue;
        }
        const isPlain = ts.isPropertyAssignment(member) && !ts.isComputedPropertyName(member.name);
        const style = isPlain ? "key" : ts.isShorthandPropertyAssignment(member) ? "shorthand" : "fixed";
        const value = valueOf(valueOfMember(member));
        fields.push({ name, key: spanOf(member.name), span: spanOf(member), value, pinned: isNamePinned(node, name), style });
    }

    // A later assignment is given as an object of one field that is spread into this one.
    for (const { node: left, base, key, at, assignment } of stores) {
        if (typeof key !== "string") {
            opaque = true;
            continue;
        }
        const bases = flow.thingsOf(base).filter((thing) => thing !== NOTHING);
        const isPinned = bases.some((thing) => thing.kind !== "written" || isNamePinned(thing.node, key));
        const isPlain = assignment.operatorToken.getText() === "=" && (ts.isPropertyAccessExpression(left) || ts.isStringLiteralLike(at));
        const span = spanOf(assignment);
        const field = { name: key, key: spanOf(at), span, value: valueOf(assignment.right), pinned: isPinned, style: isPlain ? "assigned" : "fixed" };
        sources.push({ span, form: "object", fields: [field], style: "built" });
        if (isPinned || !isPlain) fields.filter(({ name }) => name === key).forEach((first) => (first.pinned = true));
    }
    return { form: "object", fields, sources, opaque, style: ts.isObjectLiteralExpression(node) ? "literal" : "built" };
}

module.exports = { oneOf, valueOf };
