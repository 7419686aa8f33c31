// Starts a harness that was built for WebAssembly:  node wasi.mjs PROGRAM FILE...
// The files lie beside the program, in the only folder that it can reach.
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { WASI } from "node:wasi";

const paths = process.argv.slice(2);
const wasi = new WASI({
    version: "preview1",
    args: paths.map((path) => basename(path)),
    preopens: { ".": dirname(paths[0]) },
    returnOnExit: true,
});
const { instance } = await WebAssembly.instantiate(readFileSync(paths[0]), {
    wasi_snapshot_preview1: wasi.wasiImport,
});
process.exitCode = wasi.start(instance);
