// Loads the TypeScript that Pulumi would run the project with. The other scripts keep to the API of 3.8.
"use strict";
const fs = require("fs");
const path = require("path");

/** @type {import("./model").Request} */
const request = JSON.parse(fs.readFileSync(0, "utf8"));

/** @param {string} name @param {string} from */
function find(name, from) {
    try {
        return require.resolve(name, { paths: [from] });
    } catch {
        return undefined;
    }
}

/** @param {string} message @returns {never} */
function refuse(message) {
    fs.writeSync(2, message);
    process.exit(2);
}

/** @returns {typeof import("typescript")} */
function load() {
    const install = "Run `npm install --save-dev typescript@5`, and try again.";
    const own = find("typescript/package.json", request.main);
    if (own) {
        const version = JSON.parse(fs.readFileSync(own, "utf8")).version;
        if (parseInt(version, 10) >= 7) refuse(`TypeScript ${version} has no compiler API to read the program with. ${install}`);
        return require(path.dirname(own));
    }

    const pulumi = find("@pulumi/pulumi/package.json", request.main);
    const sdk = pulumi && path.dirname(pulumi);
    const fallback = sdk && (find("./vendor/typescript@3.8.3/typescript.js", sdk) || find("typescript", sdk));
    return fallback ? require(fallback) : refuse(`The project has no TypeScript to read the program with. ${install}`);
}

module.exports = { ts: load(), request };
