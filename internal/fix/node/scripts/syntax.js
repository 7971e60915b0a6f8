// Small questions about nodes and their symbols.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Access } from "./model" */
const { ts } = require("./compiler");
const { checker, typeAt } = require("./project");

const Kind = ts.SyntaxKind;
const WRAPPERS = [
    Kind.ParenthesizedExpression, Kind.AsExpression, Kind.TypeAssertionExpression,
    Kind.SatisfiesExpression, Kind.NonNullExpression, Kind.AwaitExpression,
];

/** @param {TS.Node} node @returns {node is TS.ParenthesizedExpression} */
function isWrapper(node) {
    return WRAPPERS.includes(node.kind);
}

/** Strips what leaves a value as it is. @param {TS.Node} node @returns {TS.Node} */
function bare(node) {
    return isWrapper(node) ? bare(node.expression) : node;
}

/** @param {TS.Node} node @returns {TS.Node[]} */
function descendants(node) {
    /** @type {TS.Node[]} */
    const all = [];
    /** @param {TS.Node} next */
    const visit = (next) => {
        all.push(next);
        ts.forEachChild(next, visit);
    };
    visit(node);
    return all;
}

/** The symbol that a name stands for, through imports. @param {TS.Node} node */
function symbolOf(node) {
    const isShorthand = ts.isShorthandPropertyAssignment(node.parent) && node.parent.name === node;
    const symbol = isShorthand ? checker.getShorthandAssignmentValueSymbol(node.parent) : checker.getSymbolAtLocation(node);
    return symbol && checker.getExportSymbolOfSymbol(symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
}

/** @param {TS.Node} node @returns {TS.Node | undefined} */
function declarationOf(node) {
    return symbolOf(node)?.valueDeclaration;
}

/** The value of an expression that can be only one string or number. @param {TS.Node} node */
function constantOf(node) {
    if (ts.isStringLiteralLike(node)) return node.text;
    const type = typeAt(node);
    return type.isStringLiteral() || type.isNumberLiteral() ? type.value : undefined;
}

/** The name of a property where it is declared. @param {TS.Node} name */
function keyOf(name) {
    if (ts.isComputedPropertyName(name)) return constantOf(name.expression)?.toString();
    return ts.isStringLiteralLike(name) ? name.text : name.getText();
}

/** @param {TS.Node} node @returns {Access | undefined} */
function accessOf(node) {
    if (ts.isPropertyAccessExpression(node)) return { node, base: node.expression, key: node.name.text, at: node.name };
    if (ts.isQualifiedName(node)) return { node, base: node.left, key: node.right.text, at: node.right };
    if (ts.isElementAccessExpression(node)) {
        return { node, base: node.expression, key: constantOf(node.argumentExpression), at: node.argumentExpression };
    }
    if (ts.isForOfStatement(node) || ts.isSpreadElement(node)) return { node, base: node.expression, at: node.expression };
    if (!ts.isBindingElement(node) || node.dotDotDotToken) return undefined;

    const at = node.propertyName || node.name;
    const key = ts.isArrayBindingPattern(node.parent) ? node.parent.elements.indexOf(node) : keyOf(at);
    return { node, base: node.parent.parent, key, at };
}

/** The assignment that a node is the left side of. @param {TS.Node} node */
function assignmentTo(node) {
    const parent = node.parent;
    if (!ts.isBinaryExpression(parent) || parent.left !== node) return undefined;
    const operator = parent.operatorToken.kind;
    return operator >= Kind.FirstAssignment && operator <= Kind.LastAssignment ? parent : undefined;
}

/** @param {TS.Node} node */
function isCallee(node) {
    return (ts.isCallExpression(node.parent) || ts.isNewExpression(node.parent)) && node.parent.expression === node;
}

/** Splits a call of the form `receiver.name(…)`. @param {TS.Node} node */
function methodOf(node) {
    if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return undefined;
    return { receiver: node.expression.expression, name: node.expression.name.text, args: node.arguments };
}

/** @param {TS.Node} node @returns {node is TS.FunctionLikeDeclaration} */
function isFunction(node) {
    return ts.isFunctionLike(node) && "body" in node && Boolean(node.body);
}

/** @param {TS.FunctionLikeDeclaration} fn @returns {TS.Node[]} */
function resultsOf(fn) {
    if (!fn.body || !ts.isBlock(fn.body)) return fn.body ? [fn.body] : [];
    /** @type {TS.Node[]} */
    const results = [];
    /** @param {TS.Node} node */
    const visit = (node) => {
        if (ts.isReturnStatement(node) && node.expression) results.push(node.expression);
        if (!ts.isFunctionLike(node)) ts.forEachChild(node, visit);
    };
    visit(fn.body);
    return results;
}

/** The expression that a member of an object literal has or spreads. @param {TS.ObjectLiteralElementLike} member */
function valueOfMember(member) {
    if (ts.isPropertyAssignment(member)) return member.initializer;
    if (ts.isSpreadAssignment(member)) return member.expression;
    return ts.isShorthandPropertyAssignment(member) ? member.name : member;
}

/** Whether an identifier uses a variable, and does not declare one or name a property. @param {TS.Node} node */
function isReference(node) {
    if (!ts.isIdentifier(node)) return false;
    const parent = /** @type {TS.Node & {name?: TS.Node, propertyName?: TS.Node}} */ (node.parent);
    if (ts.isQualifiedName(parent)) return parent.left === node;
    return ts.isShorthandPropertyAssignment(parent) || (parent.name !== node && parent.propertyName !== node);
}

module.exports = {
    accessOf, assignmentTo, bare, constantOf, declarationOf, descendants, isCallee, isFunction, isReference,
    isWrapper, keyOf, methodOf, resultsOf, symbolOf, valueOfMember,
};
