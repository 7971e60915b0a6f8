// What the checker knows of a value once Pulumi has resolved it.
"use strict";
/** @import * as TS from "typescript" */
const { ts } = require("./compiler");
const { checker, typeAt } = require("./project");

const Flags = ts.TypeFlags;

/** The members of a union, out of any outputs and promises. @param {TS.Type} type @returns {TS.Type[]} */
function alternatives(type, depth = 0) {
    if (depth > 8) return [type];
    if (type.isUnion()) return type.types.flatMap((member) => alternatives(member, depth + 1));
    const parts = type.isIntersection() ? type.types : [type];
    const box = parts.find((part) => ["OutputInstance", "Promise"].includes(part.getSymbol()?.name || ""));
    const inner = box && checker.getTypeArguments(/** @type {TS.TypeReference} */ (box))[0];
    return inner ? alternatives(inner, depth + 1) : [type];
}

/** @param {TS.Node} node */
const typesOf = (node) => alternatives(typeAt(node));

/** @param {TS.Type} type */
function formOf(type) {
    if (type.flags & (Flags.Undefined | Flags.Null | Flags.Void)) return "nothing";
    if (type.flags & Flags.StringLike) return "string";
    if (type.flags & Flags.NumberLike) return "number";
    if (type.flags & Flags.BooleanLike) return "bool";
    if (!(type.flags & Flags.Object)) return "";
    return type.getProperty("slice") && type.getNumberIndexType() ? "list" : "object";
}

/** The one form that an expression has, unless it is missing. @param {TS.Node} node */
function formAt(node) {
    const forms = new Set(typesOf(node).map(formOf).filter((form) => form !== "nothing"));
    return forms.size === 1 ? [...forms][0] : "";
}

module.exports = { alternatives, formAt, formOf, typesOf };
