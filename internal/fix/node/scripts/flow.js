// Follows each expression back to the things that it can be. A parameter can be what any caller passes, and an output
// or a promise stands for its value.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Access, Name, Thing } from "./model" */
const { ts } = require("./compiler");
const { aliasesOf, imported, nameOfType, targetOfType } = require("./imports");
const links = require("./links");
const { isOwn, spanOf } = require("./project");
const { accessOf, assignmentTo, constantOf, declarationOf, isFunction, isWrapper, keyOf, methodOf, resultsOf, valueOfMember } = require("./syntax");
const { NOTHING, PULUMI, UNKNOWN, intern, named, read, stepOf, written } = require("./things");
const { typesOf } = require("./types");

const Kind = ts.SyntaxKind;
const LITERALS = [
    Kind.ObjectLiteralExpression, Kind.ArrayLiteralExpression, Kind.StringLiteral, Kind.NoSubstitutionTemplateLiteral,
    Kind.NumericLiteral, Kind.TrueKeyword, Kind.FalseKeyword,
];
/** Methods that make a list of other lists' elements, or of their callback's results. */
const BUILDERS = ["map", "flatMap", "filter", "slice", "concat", "sort", "reverse"];

/** @type {Map<TS.Node, Thing[]>} */
const known = new Map();
/** @type {Set<TS.Node>} */
const fresh = new Set();
/** @type {Set<Thing>} The things that are being searched for a member, since an object can be spread into itself. */
const searching = new Set();
let hasChanged = false;

/** What an expression or a declaration can be. @param {TS.Node} node @returns {Thing[]} */
function thingsOf(node) {
    if (!fresh.has(node)) {
        fresh.add(node);
        const outer = [...searching];
        searching.clear();
        const things = [...new Set(evaluate(node).flatMap((thing) => (thing === UNKNOWN ? byType(node) : thing)))];
        outer.forEach((thing) => searching.add(thing));
        if (things.length !== known.get(node)?.length) hasChanged = true;
        known.set(node, things);
    }
    return known.get(node) || [];
}

/** Evaluates the program until it learns no more, since values can flow in circles. It reports whether it got there. */
function settle() {
    const subjects = links.nodes.filter((node) => accessOf(node) || ts.isCallExpression(node) || ts.isVariableDeclaration(node));
    for (let round = 0; round < 30; round++) {
        hasChanged = false;
        fresh.clear();
        subjects.forEach(thingsOf);
        if (!hasChanged) return true;
    }
    return false;
}

/** A value from elsewhere may still have the type of a resource. @param {TS.Node} node @returns {Thing[]} */
function byType(node) {
    if (!ts.isParameter(node) && !ts.isIdentifier(node) && !ts.isCallExpression(node) && !accessOf(node) && !isWrapper(node)) {
        if (!ts.isVariableDeclaration(node) && !ts.isPropertyDeclaration(node)) return [UNKNOWN];
    }
    const annotation = /** @type {{type?: TS.Node}} */ (node).type;
    if (annotation && ts.isTypeReferenceNode(annotation)) {
        const classes = namesOf(annotation.typeName).filter(({ path }) => path[0] !== "types" && !/(Args|State|Result)$/.test(path.join()));
        if (classes.length) return classes.map((name) => read(name));
    }
    const things = typesOf(node).flatMap((type) => {
        const target = targetOfType(type);
        return nameOfType(type) || (target ? read(target) : []);
    });
    return things.length ? things : [UNKNOWN];
}

/** @param {TS.Node} node @returns {Thing[]} */
function evaluate(node) {
    const module = imported(node);
    if (module) return [module];
    if (LITERALS.includes(node.kind) || (isFunction(node) && !ts.isGetAccessor(node))) return [written(node)];
    if (node.kind === Kind.NullKeyword || (ts.isIdentifier(node) && node.text === "undefined")) return [NOTHING];
    if (isWrapper(node) || ts.isExportAssignment(node)) return thingsOf(node.expression);
    if (ts.isIdentifier(node)) return ofName(node);
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap(thingsOf);
    if (ts.isBinaryExpression(node)) return ofOperator(node);
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) return ofCall(node);
    if (ts.isGetAccessor(node)) return resultsOf(node).flatMap(thingsOf);
    if (ts.isImportEqualsDeclaration(node)) return thingsOf(node.moduleReference);
    if (ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node)) return thingsOf(valueOfMember(node));
    if (ts.isVariableDeclaration(node) || ts.isParameter(node) || ts.isBindingElement(node) || ts.isPropertyDeclaration(node)) {
        return ofVariable(node);
    }
    if (node.kind === Kind.ThisKeyword) return ofInstance(node);
    const access = accessOf(node);
    return access ? ofAccess(access) : [UNKNOWN];
}

/** @param {TS.Node} name @returns {Thing[]} */
function ofName(name) {
    const alias = aliasesOf(name).find((node) => imported(node) || ts.isImportEqualsDeclaration(node) || isRequired(node));
    const declaration = alias || declarationOf(name);
    if (!declaration || !isOwn(declaration)) return [UNKNOWN];
    // JavaScript declares a field or an export by assigning it.
    const assignment = ts.isBinaryExpression(declaration) ? declaration : declaration.parent && assignmentTo(declaration);
    return assignment ? [assignment.right, ...(links.assigned.get(declaration) || [])].flatMap(thingsOf) : thingsOf(declaration);
}

/** @param {TS.Node} node */
function isRequired(node) {
    return (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) && thingsOf(node).some((thing) => thing.kind === "name");
}

/** @param {TS.BinaryExpression} node @returns {Thing[]} */
function ofOperator({ left, operatorToken, right }) {
    const operator = operatorToken.getText();
    if (operator === "&&") return [NOTHING, ...thingsOf(right)];
    if (operator === "||" || operator === "??") return [...thingsOf(left).filter((thing) => thing !== NOTHING), ...thingsOf(right)];
    return operator === "=" || operator === "," ? thingsOf(right) : [UNKNOWN];
}

/** @param {TS.VariableDeclaration | TS.ParameterDeclaration | TS.BindingElement | TS.PropertyDeclaration} node */
function ofVariable(node) {
    /** @type {Thing[]} */
    let given = [];
    if (ts.isParameter(node)) {
        given = ofParameter(node);
    } else if (ts.isBindingElement(node)) {
        const access = accessOf(node);
        given = access ? ofAccess(access) : thingsOf(node.parent.parent);
    } else if (ts.isForOfStatement(node.parent.parent)) {
        given = thingsOf(node.parent.parent);
    } else if (!node.initializer && !links.assigned.has(node)) {
        given = [UNKNOWN];
    }
    if (node.initializer) given = [...given.filter((thing) => thing !== NOTHING), ...thingsOf(node.initializer)];
    return [...given, ...(links.assigned.get(node) || []).flatMap(thingsOf)];
}

/** @param {TS.ParameterDeclaration} node @returns {Thing[]} */
function ofParameter(node) {
    const fn = node.parent;
    const position = fn.parameters.filter((parameter) => parameter.name.getText() !== "this").indexOf(node);
    if (node.dotDotDotToken) return [UNKNOWN];

    const passed = (links.callers.get(fn) || []).flatMap(({ arguments: args }) => {
        if (args?.slice(0, position + 1).some(ts.isSpreadElement)) return [UNKNOWN];
        return args?.[position] ? thingsOf(args[position]) : [NOTHING];
    });
    const received = (links.callbacks.get(fn) || []).flatMap((call) => {
        const method = methodOf(call);
        if (!method || position > 0) return [UNKNOWN];
        return links.WITH_VALUE.includes(method.name) ? thingsOf(method.receiver) : elementsOf(method.receiver);
    });
    return [...passed, ...received, ...(links.hasUnseenCallers(fn) ? [UNKNOWN] : [])];
}

/** @param {TS.Node} list */
function elementsOf(list) {
    return ofAccess({ node: list.parent.parent, base: list, at: list });
}

/** @param {Access} access @returns {Thing[]} */
function ofAccess(access) {
    return thingsOf(access.base).flatMap((thing) => {
        const isDeclared = thing === UNKNOWN || (thing.kind === "read" && !thing.steps.length);
        const declaration = isDeclared && declarationAt(access);
        if (!declaration || !isOwn(declaration) || ts.isPropertySignature(declaration)) return memberOf(thing, access);
        return ts.isBindingElement(access.node) ? thingsOf(declaration) : ofName(access.at);
    });
}

/** The declaration of the property that an access takes. @param {Access} access @returns {TS.Node | undefined} */
function declarationAt({ node, key, at }) {
    if (typeof key !== "string") return undefined;
    if (ts.isBindingElement(node)) return typesOf(node.parent).map((type) => type.getProperty(key)?.valueDeclaration).find(Boolean);
    if (ts.isElementAccessExpression(node) && !ts.isStringLiteralLike(at)) return undefined;
    return aliasesOf(at)[0] || declarationOf(at);
}

/** @param {Thing} thing @param {Access} access @returns {Thing[]} */
function memberOf(thing, access) {
    if (thing.kind === "nothing") return [NOTHING];
    if (thing.kind === "read") return [read(thing.target, [...thing.steps, stepOf(access)])];
    if (thing.kind === "name" && typeof access.key === "string") {
        const isConfig = thing.path.join() === "config";
        return [isConfig ? read({ package: thing.package, path: ["Provider"] }, [stepOf(access)]) : named(thing.package, [...thing.path, access.key])];
    }
    if (thing.kind !== "written") return [UNKNOWN];
    if (searching.has(thing)) return [];

    searching.add(thing);
    const { own, spread } = partsOf(thing.node, access.key);
    const stored = storesIn(thing).filter(({ key }) => key === undefined || access.key === undefined || key === access.key);
    const direct = [...own, ...stored.map((store) => store.assignment.right)].flatMap(thingsOf);
    const inner = { ...access, key: typeof access.key === "number" ? undefined : access.key };
    const inherited = spread.flatMap(thingsOf).flatMap((source) => memberOf(source, inner));
    searching.delete(thing);

    if (own.length) return [...direct, ...inherited.filter((other) => other !== NOTHING)];
    if (stored.length || spread.length) return [...direct, ...inherited];
    if (ts.isObjectLiteralExpression(thing.node)) return [NOTHING];
    return typeof access.key === "string" ? [UNKNOWN] : [];
}

/** The expressions that a collection holds under a key, or under any, and those that are spread into it.
 * @param {TS.Node} node @param {string | number} [key] @returns {{own: TS.Node[], spread: TS.Node[]}} */
function partsOf(node, key) {
    if (ts.isObjectLiteralExpression(node)) {
        const own = node.properties.filter(({ name }) => name && (key === undefined || [String(key), undefined].includes(keyOf(name))));
        return { own: own.map(valueOfMember), spread: node.properties.filter(ts.isSpreadAssignment).map(valueOfMember) };
    }
    const method = methodOf(node);
    if (method?.name === "assign") return { own: [], spread: [...method.args] };
    if (typeof key === "string") return { own: [], spread: [] };

    const pushed = additionsTo(written(node)).flatMap((call) => [...(methodOf(call)?.args || [])]);
    if (ts.isArrayLiteralExpression(node)) {
        const isExact = key !== undefined && key < node.elements.length && !node.elements.some(ts.isSpreadElement);
        const items = isExact ? [node.elements[key]] : [...node.elements, ...pushed];
        return { own: items.filter((item) => !ts.isSpreadElement(item)), spread: items.filter(ts.isSpreadElement).map((item) => item.expression) };
    }
    if (!method) return { own: [], spread: [] };

    const callback = method.name === "map" || method.name === "flatMap" ? links.functionOf(method.args[0]) : undefined;
    const parts = callback ? resultsOf(callback) : [method.receiver, ...(method.name === "concat" ? method.args : [])];
    // flatMap and concat take both lists and single items.
    const isItem = (/** @type {TS.Node} */ part) => {
        return method.name === "map" || thingsOf(part).some((thing) => thing.kind === "written" && ts.isObjectLiteralExpression(thing.node));
    };
    return { own: [...parts.filter(isItem), ...pushed], spread: parts.filter((part) => !isItem(part)) };
}

/** The assignments to a thing's properties. @param {Thing} thing */
function storesIn(thing) {
    return links.stores.filter((store) => thingsOf(store.base).includes(thing));
}

const additions = links.calls.filter((call) => ["push", "unshift"].includes(methodOf(call)?.name || ""));

/** The calls that add to a list. @param {Thing} thing */
function additionsTo(thing) {
    return additions.filter((call) => thingsOf(methodOf(call)?.receiver || call).includes(thing));
}

/** The members of providers' SDKs that an expression can name. @param {TS.Node} node @returns {Name[]} */
function namesOf(node) {
    return thingsOf(node).flatMap((thing) => (thing.kind === "name" && thing.package !== PULUMI ? [thing] : []));
}

/** The name of the function that a call runs, as in "pulumi.all" or "Promise.all". @param {TS.CallExpression | TS.NewExpression} call */
function builtinOf(call) {
    const name = thingsOf(call.expression).find((thing) => thing.kind === "name" && thing.package === PULUMI);
    return name?.kind === "name" ? ["pulumi", ...name.path].join(".") : call.expression.getText();
}

/** Functions whose result stands for their arguments. */
const TRANSPARENT = /^(pulumi\.(output|secret|unsecret|all|mergeOptions|Output\.create)|Promise\.(resolve|all)|Object\.freeze|structuredClone)$/;

/** The SDK's resource classes that a node's class extends. @param {TS.Node} node @returns {Name[]} */
function basesAround(node) {
    if (!ts.isClassLike(node)) return node.parent ? basesAround(node.parent) : [];
    const base = node.heritageClauses?.find((clause) => clause.token === Kind.ExtendsKeyword)?.types[0];
    if (!base) return [];
    const parent = declarationOf(base.expression);
    return parent && parent !== node && ts.isClassLike(parent) && isOwn(parent) ? basesAround(parent) : namesOf(base.expression);
}

/** The members of an SDK that are given a call's arguments. @param {TS.CallExpression | TS.NewExpression} call */
function namesCalled(call) {
    if (links.calleeOf(call)) return [];
    if (call.expression.kind === Kind.SuperKeyword) return basesAround(call);
    const declaration = ts.isNewExpression(call) && declarationOf(call.expression);
    return declaration && ts.isClassLike(declaration) && isOwn(declaration) ? basesAround(declaration) : namesOf(call.expression);
}

/** @param {TS.Node | undefined} inClass @returns {Thing[]} */
function ofInstance(inClass) {
    const bases = inClass && isOwn(inClass) ? basesAround(inClass) : [];
    return bases.length ? bases.map((base) => read(base)) : [UNKNOWN];
}

/** @param {Name} name Whether it is the static `get` of a resource class. */
const isGet = ({ path }) => path[path.length - 1] === "get" && /^[A-Z]/.test(path[path.length - 2] || "");

/** @param {TS.CallExpression | TS.NewExpression} call @returns {Thing[]} */
function ofCall(call) {
    const names = namesOf(call.expression);
    if (names.length) return names.map((name) => read(isGet(name) ? { ...name, path: name.path.slice(0, -1) } : name));

    const args = [...(call.arguments || [])];
    const builtin = builtinOf(call);
    if (builtin === "pulumi.Config" && args.length) return [intern({ kind: "config", package: String(constantOf(args[0])) })];
    if (TRANSPARENT.test(builtin)) return args.flatMap(thingsOf);
    if (builtin === "Object.assign") return [written(call)];
    if (ts.isNewExpression(call)) return ofInstance(declarationOf(call.expression));

    const callee = links.calleeOf(call);
    return callee ? returnedBy(callee) : ofMethod(call);
}

/** @param {TS.FunctionLikeDeclaration | undefined} fn @returns {Thing[]} */
function returnedBy(fn) {
    return fn && !fn.asteriskToken ? resultsOf(fn).flatMap(thingsOf) : [UNKNOWN];
}

/** @param {TS.CallExpression} call @returns {Thing[]} */
function ofMethod(call) {
    const method = methodOf(call);
    if (!method) return [UNKNOWN];
    const { receiver, name, args } = method;

    const config = thingsOf(receiver).find((thing) => thing.kind === "config");
    const key = config && args.length ? constantOf(args[0]) : undefined;
    if (config && typeof key === "string") {
        const style = ts.isStringLiteralLike(args[0]) ? "setting" : "fixed";
        return [read({ package: config.package, path: ["Provider"] }, [{ name: key, span: spanOf(args[0]), style }])];
    }

    if (links.WITH_VALUE.includes(name)) return returnedBy(links.functionOf(args[0]));
    if (["find", "at", "pop", "shift"].includes(name)) return elementsOf(receiver);
    if (name === "get" && !args.length) return thingsOf(receiver);
    const hasCallback = (name !== "map" && name !== "flatMap") || links.functionOf(args[0]);
    const isText = typesOf(receiver).some((type) => type.flags & ts.TypeFlags.StringLike);
    return BUILDERS.includes(name) && hasCallback && !isText ? [written(call)] : [UNKNOWN];
}

module.exports = {
    TRANSPARENT, additionsTo, builtinOf, declarationAt, elementsOf, isGet, memberOf, namesCalled, namesOf, partsOf,
    settle, storesIn, thingsOf,
};
