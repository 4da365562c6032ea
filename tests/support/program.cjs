// Runs the bundle beside this file on the bytecode that earlier runs of the same command have compiled, which is a third
// of a start. Node 22's compile cache does the same, and Node 20 has none.
const { existsSync, readFileSync, renameSync, statSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { cachedDataVersionTag, deserialize, serialize } = require("node:v8");
const { Script } = require("node:vm");

const [command, ...rest] = process.argv.slice(2);
const kind = command !== "start" ? "command" : rest.includes("--no-dashboard") ? "api" : "dashboard";
const file = join(__dirname, `${kind}-${cachedDataVersionTag()}.cache`);
const saved = existsSync(file) ? deserialize(readFileSync(file)) : { cpu: 0, code: new Map() };
const scripts = new Map();

const compile = Module.prototype._compile;
Module.prototype._compile = function (source, filename, format) {
  // V8 compares only the source's length.
  const key = `${filename} ${statSync(filename).mtimeMs}`;
  const cachedData = saved.code.get(key);
  // A script of our own making cannot import.
  if (!cachedData && /^(import|export) |[^"'`]\bimport\([\w"'(]/m.test(source) && !filename.startsWith(__dirname))
    return compile.call(this, source, filename, format);
  const script = new Script(Module.wrap(source), { filename, cachedData });
  scripts.set(key, script);
  const load = Object.assign((id) => this.require(id), {
    cache: require.cache,
    extensions: require.extensions,
    main: require.main,
    resolve: (id, options) => Module._resolveFilename(id, this, false, options),
  });
  return script.runInThisContext().call(this.exports, this.exports, load, this, filename, dirname(filename));
};

process.on("exit", () => {
  // A run that did much more has compiled more.
  const cpu = process.cpuUsage().user;
  if (cpu < saved.cpu * 1.3) return;
  const code = new Map([...scripts].map(([key, script]) => [key, script.createCachedData()]));
  writeFileSync(`${file}.${process.pid}`, serialize({ cpu, code }));
  renameSync(`${file}.${process.pid}`, file);
});

require(join(__dirname, "bundle.cjs"));
