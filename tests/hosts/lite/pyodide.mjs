// Runs stand_in.py in Pyodide: node pyodide.mjs PYODIDE_PACKAGE [WHEEL...]
// Each line in is a request, and each line out its answer. Values cross as JavaScript's own, as they do in Lite.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [folder, ...wheels] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`));
const pyodide = await loadPyodide({ stdout: console.error });
for (const wheel of wheels) {
  await pyodide.unpackArchive(new Uint8Array(readFileSync(wheel)), "wheel");
}
pyodide.FS.writeFile("stand_in.py", readFileSync(new URL("stand_in.py", import.meta.url)));
const answer = pyodide.runPython("import stand_in; lambda request: stand_in.answer(request.to_py())");

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(answer(JSON.parse(line)).toJs({ dict_converter: Object.fromEntries })));
}
