// Parses the program's files, and as much of the SDKs as they can reach.
"use strict";
/** @import * as TS from "typescript" */
const fs = require("fs");
const path = require("path");
const { ts, request } = require("./compiler");

const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs"];

/** @param {string} dir @param {string} file */
const relative = (dir, file) => path.relative(dir, file).split(path.sep).join("/");

/** @param {string} dir @param {string} file */
const isWithin = (dir, file) => !/^\.\.(\/|$)/.test(relative(dir, file)) && !path.isAbsolute(path.relative(dir, file));

/** @param {string} file */
const sdkOf = (file) => request.sdks.find((sdk) => isWithin(sdk.dir, file));

/** @param {string} dir @returns {{main?: string, pulumi?: {resource?: boolean}}} */
function manifest(dir) {
    return ts.readConfigFile(path.join(dir, "package.json"), ts.sys.readFile).config || {};
}

/** @returns {TS.CompilerOptions} */
function readOptions() {
    const config = ts.readConfigFile(request.tsconfig, ts.sys.readFile).config || {};
    const host = { ...ts.sys, readDirectory: () => [] };
    return {
        module: ts.ModuleKind.CommonJS,
        moduleResolution: ts.ModuleResolutionKind.NodeJs,
        ...ts.parseJsonConfigFileContent(config, host, path.dirname(request.tsconfig)).options,
        target: ts.ScriptTarget.ESNext,
        lib: ["lib.es2020.d.ts"],
        types: [],
        allowJs: true,
        strictNullChecks: true,
        noEmit: true,
    };
}

const options = readOptions();

/** Lists source files, but not those of dependencies, generated SDKs, other projects or the compiler.
 * @param {string} dir @returns {string[]} */
function sourcesIn(dir) {
    return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
        const file = path.join(dir, entry.name);
        if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
        if (entry.isDirectory()) {
            const isOutput = options.outDir && !path.relative(options.outDir, file);
            const isProject = ["Pulumi.yaml", "Pulumi.yml"].some((name) => fs.existsSync(path.join(file, name)));
            return isOutput || isProject || manifest(file).pulumi?.resource ? [] : sourcesIn(file);
        }
        const isCompiled = /js$/.test(file) && fs.existsSync(file.replace(/js$/, "ts"));
        return entry.isFile() && EXTENSIONS.includes(path.extname(file)) && !isCompiled ? [file] : [];
    });
}

function findEntry() {
    const named = path.resolve(request.main, manifest(request.main).main || ".");
    const stems = [named.replace(/\.[cm]?[jt]s$/, ""), path.join(named, "index"), path.join(request.main, "index")];
    return stems.flatMap((stem) => EXTENSIONS.map((extension) => stem + extension)).find(ts.sys.fileExists);
}

const entry = findEntry();
const telltales = ["@pulumi/", ...request.sdks.map((sdk) => sdk.module)];
const roots = sourcesIn(request.dir).filter((file) => {
    const text = ts.sys.readFile(file) || "";
    return telltales.some((word) => text.includes(word));
});
if (entry) roots.push(entry);

/** @type {Map<string, TS.SourceFile | undefined>} */
const parsed = new Map();

/** @param {(file: string) => boolean} isWanted */
function compile(isWanted) {
    const host = ts.createCompilerHost(options);
    const parse = host.getSourceFile;
    host.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeInfo;
    host.getSourceFile = (file, version) => {
        if (!isWanted(file)) return undefined;
        if (!parsed.has(file)) parsed.set(file, parse(file, version));
        return parsed.get(file);
    };
    return ts.createProgram(roots, options, host);
}

// A large SDK has hundreds of modules. Those that no other file names are left out.
const outside = compile((file) => !sdkOf(file)).getSourceFiles();
const users = outside.filter((file) => !file.isDeclarationFile || request.sdks.some((sdk) => file.text.includes(sdk.module)));
const words = new Set(["types", ...users.flatMap((file) => file.text.match(/\w+/g) || [])]);
const program = compile((file) => {
    const sdk = sdkOf(file);
    const folder = sdk && /^(\w+)\//.exec(relative(sdk.dir, file));
    return !folder || words.has(folder[1]);
});

const files = program.getSourceFiles().filter((file) => {
    return !file.isDeclarationFile && !sdkOf(file.fileName) && !/\/node_modules\/|\.json$/.test(file.fileName);
});

/** @type {Map<TS.SourceFile, Uint32Array>} */
const byteOffsets = new Map();

/** @param {TS.SourceFile} file @param {number} start @param {number} end @returns {import("./model").Span} */
function spanIn(file, start, end) {
    let offsets = byteOffsets.get(file);
    if (!offsets) {
        offsets = new Uint32Array(file.text.length + 1);
        let at = 0;
        for (const character of file.text) {
            offsets[at + character.length] = offsets[at] + Buffer.byteLength(character);
            at += character.length;
        }
        byteOffsets.set(file, offsets);
    }
    return { file: relative(request.dir, file.fileName), start: offsets[start], end: offsets[end] };
}

const checker = program.getTypeChecker();

/** TypeScript 3.8 throws on an access in JavaScript that it takes for a declaration. @param {TS.Node} node */
function typeAt(node) {
    try {
        return checker.getTypeAtLocation(node);
    } catch {
        return checker.getAnyType();
    }
}

module.exports = {
    program,
    checker,
    typeAt,
    files,
    entry: entry && program.getSourceFile(entry),
    relative,
    sdkOf,
    spanIn,
    /** @param {TS.Node} node */
    spanOf: (node) => spanIn(node.getSourceFile(), node.getStart(), node.end),
    /** @param {TS.Node} node */
    isOwn: (node) => files.includes(node.getSourceFile()),
};
