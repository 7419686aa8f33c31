// For vectors.py:  node race_modules.mjs MODULE...
// The modules take turns. Prints the microseconds of each one's fastest call, as JSON.
import { readFileSync } from "node:fs";

const TURNS = 40;
const CALLS = 10;

const modules = process.argv.slice(2).map((path) => {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)));
    exports.fill();
    return { run: exports.run, least: Infinity };
});
for (let turn = 0; turn < TURNS; turn++) {
    for (const each of modules) {
        for (let call = 0; call < CALLS; call++) {
            const start = performance.now();
            if (each.run() !== 0) throw new Error("the model returned an error");
            each.least = Math.min(each.least, performance.now() - start);
        }
    }
}
console.log(JSON.stringify(modules.map((each) => 1000 * each.least)));
