// Turns on V8's GC log in each Node process under `mmuscope record`, as NODE_OPTIONS may not.

const { fstatSync, writeFileSync } = require("fs");

const { MMUSCOPE_PIPES: pipes = "", MMUSCOPE_NODE_NOTE: note = "" } = process.env;
const PACKAGE_MANAGER = /\b(npm|npx|yarn|pnpm|corepack)(-cli|-prefix|-[\d.]+)?(\.c?js)?$/;

try {
  if (!PACKAGE_MANAGER.test(process.argv[1])) {
    // V8 writes only to standard output, which would spoil it for any other reader.
    const output = fstatSync(1, { bigint: true });
    if (output.isFIFO() && pipes.split(",").includes(String(output.ino))) {
      for (const flag of ["--trace-gc-nvp", "--trace-gc"]) require("v8").setFlagsFromString(flag);
    } else {
      writeFileSync(note, "a Node process was not recorded, because its output goes to a file or to another program");
    }
  }
} catch {
  // The program must run whether or not it can be recorded.
}
