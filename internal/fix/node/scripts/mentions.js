// Finds the places that name a member of an SDK. The styles are those of mentions.go.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Mention, Span } from "./model" */
const { ts } = require("./compiler");
const flow = require("./flow");
const links = require("./links");
const { spanOf, typeAt } = require("./project");
const { accessOf, isCallee, symbolOf } = require("./syntax");

/** The names of a chain such as `a.b.c`, after the first that leads into an SDK. @param {TS.Node} node @returns {TS.Node[]} */
function chainOf(node) {
    const access = (ts.isPropertyAccessExpression(node) || ts.isQualifiedName(node)) && accessOf(node);
    return access && flow.namesOf(access.base).length ? [...chainOf(access.base), access.at] : [];
}

/** Whether the installed SDK lacks a name, although it has what the name is looked up in. @param {TS.Node} name */
function isMissing(name) {
    if (symbolOf(name)?.declarations?.length) return false;
    const owner = ts.isImportSpecifier(name.parent) ? name.parent.parent.parent.parent.moduleSpecifier : accessOf(name.parent)?.base;
    if (!owner) return false;
    const type = typeAt(owner);
    const isKnown = (symbolOf(owner)?.flags || 0) & ts.SymbolFlags.Module || !(type.flags & ts.TypeFlags.Any);
    return Boolean(isKnown) && !type.getProperty(name.getText());
}

/** @param {TS.Node} node @returns {{names: TS.Node[], style: string} | undefined} */
function siteOf(node) {
    if (ts.isImportSpecifier(node) || ts.isExportSpecifier(node)) {
        return { names: [node.propertyName || node.name], style: node.propertyName ? "chain" : "import" };
    }
    const access = accessOf(node);
    if (!access || typeof access.key !== "string" || !flow.namesOf(access.base).length) return undefined;
    if (accessOf(node.parent)?.base === node && flow.namesOf(node.parent).length) return undefined;
    if (ts.isBindingElement(node)) return { names: [access.at], style: node.propertyName ? "chain" : "shorthand" };
    return ts.isElementAccessExpression(node) ? { names: [access.at], style: "fixed" } : { names: chainOf(node), style: "chain" };
}

/** @param {TS.Node} node @returns {Mention[]} */
function mentionsAt(node) {
    const site = siteOf(node);
    if (!site) return [];
    const names = flow.namesOf(node);
    return names.flatMap((name) => {
        const isStatic = flow.isGet(name) || (isCallee(node) && name.path[name.path.length - 1] === "isInstance");
        const written = isStatic ? site.names.slice(0, -1) : site.names;
        const whole = isStatic ? name.path.slice(0, -1) : name.path;
        const path = whole[0] === "types" ? whole.slice(2) : whole;
        if (!path.length || !written.length) return [];

        const spans = path.map((_, at) => {
            const here = written[written.length - path.length + at];
            return here ? spanOf(here) : /** @type {Partial<Span>} */ ({});
        });
        const style = names.length > 1 ? "fixed" : site.names.length > 1 || site.style === "fixed" ? site.style : bindingStyle(node, site.style);
        return [{ package: name.package, path, spans, style, missing: written.some(isMissing) }];
    });
}

/** Only a chain that starts at a dot can grow or shrink. @param {TS.Node} node @param {string} style */
function bindingStyle(node, style) {
    return style === "chain" && !ts.isPropertyAccessExpression(node) && !ts.isQualifiedName(node) ? "key" : style;
}

module.exports = { findMentions: () => links.nodes.flatMap(mentionsAt) };
