// Names things in an SDK by how they are imported. An old name has no symbol, since only the new SDK is installed.
"use strict";
/** @import * as TS from "typescript" */
/** @import { Thing } from "./model" */
const { ts, request } = require("./compiler");
const { checker, isOwn, relative, sdkOf } = require("./project");
const { PULUMI, named } = require("./things");

const modules = [...request.sdks, { package: PULUMI, module: PULUMI }];

/** @param {TS.Node | undefined} specifier @param {string[]} members @returns {Thing | undefined} */
function inModule(specifier, ...members) {
    if (!specifier || !ts.isStringLiteralLike(specifier)) return undefined;
    const sdk = modules.find(({ module }) => `${specifier.text}/`.startsWith(`${module}/`));
    if (!sdk) return undefined;

    const path = specifier.text.slice(sdk.module.length).replace(/\.js$/, "").split("/").filter((name) => name && name !== "index");
    // A member's own file, such as s3/bucket, is not a module of the schema.
    const file = checker.getSymbolAtLocation(specifier)?.valueDeclaration?.getSourceFile().fileName;
    const isMemberFile = file ? !/\/index\.[^/]+$/.test(file) : path.length > 1;
    if (isMemberFile && path[0] !== "types") path.pop();
    return named(sdk.package, [...path, ...members]);
}

/** What a declaration imports or exports from an SDK, or a call loads. @param {TS.Node} node @returns {Thing | undefined} */
function imported(node) {
    if (ts.isImportClause(node)) return inModule(node.parent.moduleSpecifier);
    if (ts.isNamespaceImport(node)) return inModule(node.parent.parent.moduleSpecifier);
    if (ts.isNamespaceExport(node)) return inModule(node.parent.moduleSpecifier);
    if (ts.isImportSpecifier(node)) return inModule(node.parent.parent.parent.moduleSpecifier, (node.propertyName || node.name).text);
    if (ts.isExportSpecifier(node)) return inModule(node.parent.parent.moduleSpecifier, (node.propertyName || node.name).text);
    if (ts.isExternalModuleReference(node)) return inModule(node.expression);
    if (ts.isCallExpression(node) && ["require", "import"].includes(node.expression.getText())) return inModule(node.arguments[0]);
    return undefined;
}

/** The program's own declarations of a name, through its imports and exports of its own files. @param {TS.Node} name */
function aliasesOf(name) {
    /** @type {TS.Node[]} */
    const found = [];
    const internal = /** @type {{getImmediateAliasedSymbol?: (symbol: TS.Symbol) => TS.Symbol | undefined}} */ (checker);
    let symbol = checker.getSymbolAtLocation(name);
    while (symbol && symbol.flags & ts.SymbolFlags.Alias) {
        const declaration = symbol.declarations?.[0];
        if (!declaration || !isOwn(declaration) || found.includes(declaration)) break;
        found.push(declaration);
        symbol = internal.getImmediateAliasedSymbol?.(symbol);
    }
    return found;
}

/** The module, class or function of an SDK that a value of some type is. @param {TS.Type} type @returns {Thing | undefined} */
function nameOfType(type) {
    const declaration = type.getSymbol()?.declarations?.[0];
    const sdk = declaration && sdkOf(declaration.getSourceFile().fileName);
    if (!declaration || !sdk) return undefined;

    const folders = foldersOf(sdk.dir, declaration);
    if (ts.isSourceFile(declaration)) return named(sdk.package, folders);
    const isMember = ts.isFunctionDeclaration(declaration) || (ts.isClassDeclaration(declaration) && type.getConstructSignatures().length);
    return isMember ? named(sdk.package, [...folders, type.symbol.name]) : undefined;
}

/** A local SDK is compiled into bin. @param {string} dir @param {TS.Node} declaration */
function foldersOf(dir, declaration) {
    return relative(dir, declaration.getSourceFile().fileName).split("/").slice(0, -1).filter((name) => name !== "bin");
}

/** The resource class or the function's result that a type is. @param {TS.Type} type @returns {import("./model").Target | undefined} */
function targetOfType(type) {
    const declaration = type.getSymbol()?.declarations?.[0];
    const sdk = declaration && sdkOf(declaration.getSourceFile().fileName);
    if (!declaration || !sdk) return undefined;

    const folders = foldersOf(sdk.dir, declaration);
    const name = type.symbol.name;
    if (ts.isClassDeclaration(declaration)) return { package: sdk.package, path: [...folders, name] };
    const isResult = /^Get.*Result$/.test(name) && folders[0] !== "types";
    return isResult ? { package: sdk.package, path: [...folders, "g" + name.slice(1, -"Result".length)] } : undefined;
}

module.exports = { aliasesOf, imported, nameOfType, targetOfType };
