// Finds the ways into outputs, results and the config.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Access, Reading, Thing } from "./model" */
const { ts, request } = require("./compiler");
const flow = require("./flow");
const links = require("./links");
const { escaped, passed } = require("./pins");
const { isOwn, spanOf } = require("./project");
const { accessOf, declarationOf, isCallee, methodOf } = require("./syntax");
const { NOTHING } = require("./things");

/** Whether an access also serves something that is no output, or a type of the program's own. An edit would break that.
 * @param {Access} access */
function isShared(access) {
    const declaration = flow.declarationAt(access);
    if (declaration && isOwn(declaration) && ts.isPropertySignature(declaration)) return true;

    const things = flow.thingsOf(access.base).filter((thing) => thing !== NOTHING);
    const holders = things.filter((thing) => {
        const isEmpty = thing.kind === "written" && ts.isObjectLiteralExpression(thing.node) && !thing.node.properties.length;
        return thing.kind !== "read" && !isEmpty;
    });
    const variable = declarationOf(access.base);
    const isDeclaredList = variable && isOwn(variable) && "type" in variable && variable.type;
    if (typeof access.key === "number") return holders.length > 0 || Boolean(isDeclaredList);
    return holders.some((thing) => thing.kind !== "name");
}

/** @returns {Reading[]} */
function findReads() {
    /** @type {Set<Thing>} */
    const found = new Set();
    /** @type {Set<string>} */
    const shared = new Set();
    for (const node of links.nodes) {
        const access = accessOf(node);
        const method = methodOf(node);
        if (access && !isCallee(node)) {
            flow.thingsOf(node).forEach((thing) => found.add(thing));
            if (isShared(access)) shared.add(endOf(spanOf(typeof access.key === "string" ? access.at : node)));
        } else if (method) {
            flow.thingsOf(node).forEach((thing) => found.add(thing));
            if (links.WITH_ELEMENT.includes(method.name)) flow.elementsOf(method.receiver).forEach((thing) => found.add(thing));
        }
    }

    return [...found].flatMap((thing) => {
        if (thing.kind !== "read" || !thing.steps.length || !request.sdks.some((sdk) => sdk.package === thing.target.package)) return [];
        const steps = thing.steps.map((step) => (shared.has(endOf(step.span)) ? { ...step, style: "fixed" } : step));
        return [{ ...thing.target, steps, followed: !escaped.has(thing) && !passed.has(thing) }];
    });
}

/** @param {import("./model").Span} span */
const endOf = (span) => `${span.file}:${span.end}`;

module.exports = { findReads };
