// The example provider's SDK as it is installed. Like a generated one, it drops the inputs that its version lacks.
"use strict";
const pulumi = require("@pulumi/pulumi");
const { version, inputs, outputs } = require("./package.json");

/** @param {string} member */
function resourceType(member) {
    const token = `acme:index/${member[0].toLowerCase()}${member.slice(1)}:${member}`;
    return class extends pulumi.CustomResource {
        /** @param {string} name @param {pulumi.Inputs} args */
        constructor(name, args) {
            const properties = [...outputs.map((key) => [key, undefined]), ...inputs.map((key) => [key, args[key]])];
            super(token, name, Object.fromEntries(properties), { version });
        }
    };
}

exports.Certificate = resourceType("Certificate");
exports.CustomDomain = resourceType("CustomDomain");
exports.DnsRecord = resourceType("DnsRecord");
exports.Gateway = resourceType("Gateway");
