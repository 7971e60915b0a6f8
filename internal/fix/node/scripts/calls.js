// Finds the constructors and functions of the providers, with their inputs and options.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Call, Value } from "./model" */
const { ts } = require("./compiler");
const flow = require("./flow");
const links = require("./links");
const { spanOf } = require("./project");
const { oneOf, valueOf } = require("./values");

const OPTIONS = ["ignoreChanges", "replaceOnChanges", "hideDiffs", "additionalSecretOutputs"];

/** @param {TS.Node | undefined} node */
function optionsOf(node) {
    /** @type {Record<string, Value>} */
    const options = {};
    if (!node) return options;
    for (const key of OPTIONS) {
        const things = flow.thingsOf(node).flatMap((thing) => {
            return thing.kind === "written" ? flow.memberOf(thing, { node, base: node, key, at: node }) : [];
        });
        // Options from outside the program, such as a component's, were not written for this resource.
        const isNamed = flow.thingsOf(node).some((thing) => thing.kind === "written" && flow.partsOf(thing.node, key).own.length);
        const given = things.filter((thing) => isNamed || thing.kind === "written");
        if (given.length) options[key] = oneOf(node, given);
    }
    return options;
}

/** @param {TS.CallExpression | TS.NewExpression} node @returns {Call[]} */
function callsAt(node) {
    const isSuper = node.expression.kind === ts.SyntaxKind.SuperKeyword;
    return flow.namesCalled(node).map((name) => {
        const partial = flow.isGet(name);
        const position = partial ? 2 : isSuper || ts.isNewExpression(node) ? 1 : 0;
        const all = [...(node.arguments || [])];
        const spread = all.slice(0, position + 1).find(ts.isSpreadElement);
        const args = spread ? oneOf(spread, []) : all[position] && valueOf(all[position]);
        const path = partial ? name.path.slice(0, -1) : name.path;
        return { package: name.package, path, span: spanOf(node), args, partial, options: optionsOf(all[position + 1]) };
    });
}

module.exports = { findCalls: () => links.calls.flatMap(callsAt) };
