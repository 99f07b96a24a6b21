// Run a Python script in Pyodide: node pyodide.mjs <folder> <script> [arguments]
// The folder holds node_modules with pyodide, and site/ with the Python packages.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [folder, ...command] = process.argv.slice(2);
const { loadPyodide } = createRequire(resolve(folder, "index.js"))("pyodide");
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/site", resolve(folder, "site"));
pyodide.mountNodeFS("/project", process.cwd());
pyodide.globals.set("command", pyodide.toPy(command));
pyodide.runPython(`
import os, runpy, sys
os.chdir("/project")
sys.path.insert(0, "/site")
sys.argv, sys.dont_write_bytecode = command, True
runpy.run_path(command[0], run_name="__main__")
`);
