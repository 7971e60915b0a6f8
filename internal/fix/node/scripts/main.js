// Reads a request on standard input, and prints the program's uses of the providers as package source describes them.
"use strict";
const { findCalls } = require("./calls");
const { settle } = require("./flow");
const { findGaps } = require("./gaps");
const { findMentions } = require("./mentions");
const { survey } = require("./pins");
const { files, program, relative, spanIn } = require("./project");
const { request } = require("./compiler");
const { findReads } = require("./reads");

const isSettled = settle();
survey();

// The calls come first, since they show which reads are passed on whole.
const calls = findCalls();
const gaps = findGaps();
if (!isSettled) gaps.push({ span: spanIn(files[0], 0, 0), what: "values that flow in long circles" });

const unparsed = files.filter((file) => program.getSyntacticDiagnostics(file).length).map((file) => relative(request.dir, file.fileName));
process.stdout.write(JSON.stringify({ calls, reads: findReads(), mentions: findMentions(), gaps, unparsed }));
