"use strict";
// The page's module as a command, for many conversions in a row. Each line of standard input is
// JSON: a source folder, a destination file, and flags. Each answer is the exit status and the errors.

const fs = require("fs");
const path = require("path");
const readline = require("readline");
const { startEngine } = require("../../web/engine.js");

async function main() {
  const engine = await startEngine(require("../../build-web/module.js"));
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [source, destination, ...flags] = JSON.parse(line);
    const read = (name) => ({ path: `in/${name}`, bytes: fs.readFileSync(path.join(source, name)) });
    engine.open(fs.readdirSync(source).map(read));
    const words = ["convert", "in", `out/${path.basename(destination)}`, ...flags];
    const { status, errors, files } = engine.run(words, "out");
    for (const { name, bytes } of files) {
      fs.writeFileSync(path.join(path.dirname(destination), name), bytes);
    }
    console.log(JSON.stringify([status, errors]));
  }
  process.exitCode = 0;
}

main();
