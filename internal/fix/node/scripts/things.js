// Makes the things that an expression can be.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Access, Step, Target, Thing } from "./model" */
const { ts } = require("./compiler");
const { spanIn, spanOf, typeAt } = require("./project");
const { assignmentTo } = require("./syntax");

/** @type {Thing} */
const UNKNOWN = { kind: "unknown" };
/** @type {Thing} */
const NOTHING = { kind: "nothing" };
/** The package of the names in Pulumi's own SDK. */
const PULUMI = "@pulumi/pulumi";
/** It ends a path that a loop or a recursion would lengthen for ever. */
const LONGEST = 12;

/** @type {Map<string | TS.Node, Thing>} */
const made = new Map();

/** @param {Thing} thing */
function intern(thing) {
    const key = thing.kind === "written" ? thing.node : JSON.stringify(thing);
    const known = made.get(key) || thing;
    made.set(key, known);
    return known;
}

/** @param {TS.Node} node */
const written = (node) => intern({ kind: "written", node });

/** @param {string} pkg @param {string[]} path */
const named = (pkg, path) => (path.length > LONGEST ? UNKNOWN : intern({ kind: "name", package: pkg, path }));

/** @param {Target} target @param {Step[]} steps */
function read(target, steps = []) {
    return steps.length > LONGEST ? UNKNOWN : intern({ kind: "read", target: { package: target.package, path: target.path }, steps });
}

/** How to take the first element of a property that becomes a list, so that a missing one still throws no error.
 * @param {TS.PropertyAccessExpression | TS.ElementAccessExpression} node */
function firstElement(node) {
    const parent = node.parent;
    if (ts.isNonNullExpression(parent)) return "![0]";
    if (ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent)) {
        if (parent.expression === node) return parent.questionDotToken ? "?.[0]" : "[0]";
    }
    const isOutput = typeAt(node.expression).getProperties().some((p) => p.name.startsWith("__pulumi"));
    return isOutput ? "[0]" : "?.[0]";
}

/** The styles are those of steps.go. @param {Access} access @returns {Step} */
function stepOf({ node, key, at }) {
    const isExpression = ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);
    if (typeof key !== "string") {
        if (!ts.isElementAccessExpression(node)) return { index: key, span: spanOf(at), style: "fixed" };
        const start = (node.questionDotToken || node.getChildAt(1)).getStart();
        return { index: key, span: spanIn(node.getSourceFile(), start, node.end), style: "index" };
    }

    let style = "fixed";
    if (isExpression && !assignmentTo(node)) {
        if (ts.isPropertyAccessExpression(node)) style = "dot " + firstElement(node);
        else if (ts.isStringLiteralLike(at)) style = "bracket " + firstElement(node);
    } else if (ts.isBindingElement(node) && !ts.isComputedPropertyName(at)) {
        style = node.propertyName ? "key" : "shorthand";
    }
    return { name: key, span: spanOf(at), style };
}

module.exports = { NOTHING, PULUMI, UNKNOWN, intern, named, read, stepOf, written };
