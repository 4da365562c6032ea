import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

/**
 * Runs one module, in a thread of its own. It is plain JavaScript with no import of ours, since a thread starts from a
 * file. `host.ts` is the other end.
 * @import { FromThread, Members, Slip, ThreadCall, ThreadData, ToThread } from "./host"
 */

const port = /** @type {import("node:worker_threads").MessagePort} */ (parentPort);
const { url, members, startWithinMs } = /** @type {ThreadData} */ (workerData);

/** @type {(message: FromThread) => void} */
const post = (message) => port.postMessage(message);

/** @type {AsyncLocalStorage<number>} */
const currentCall = new AsyncLocalStorage();
/** @type {Map<number, AbortController>} */
const running = new Map();

/**
 * Anything can be thrown, even what has no text.
 * @param {unknown} error
 * @returns {Slip}
 */
function describe(error) {
  try {
    const { name, stack } = error instanceof Error ? error : { name: typeof error, stack: "" };
    // The name is logged, and some libraries put a provider's own words there.
    return { text: String(error), name: /^\w+$/.test(name) ? String(name) : "Error", stack: String(stack) };
  } catch {
    return { text: "something that has no text", name: typeof error, stack: "" };
  }
}

/**
 * Fails the call that set it going, if that is still running. The others carry on.
 * @param {unknown} error
 */
function stray(error) {
  const id = currentCall.getStore();
  const call = id === undefined ? undefined : running.get(id);
  const slip = describe(error);
  post({ type: "stray", error: slip });
  if (id === undefined || !call) return;
  running.delete(id);
  post({ type: "threw", id, error: slip });
  call.abort();
}

process.on("uncaughtException", stray);
process.on("unhandledRejection", stray);
// It would end the thread, and with it other orders' calls.
process.exit = (code) => {
  throw new Error(`process.exit(${code ?? ""}) was called`);
};

/**
 * @param {Record<string, unknown> | undefined} holder
 * @returns {Members}
 */
function membersOf(holder) {
  const given = members.map((name) => /** @type {const} */ ([name, holder?.[name]]));
  return {
    functions: given.filter(([, value]) => typeof value === "function").map(([name]) => name),
    // No member may be an object, and an empty one is refused as well as any.
    values: Object.fromEntries(
      given.flatMap(([name, value]) =>
        typeof value === "function" ? [] : [[name, Object(value) === value ? {} : value]],
      ),
    ),
  };
}

/**
 * @param {Record<string, any>} exported
 * @param {ThreadCall} call
 * @returns {Promise<void>}
 */
async function run(exported, { id, name, onDefault, request, key, apiKey, sentAt, claim }) {
  // After a busy loop or a pause, the request may be stale. Whoever takes the claim first settles whether it ever ran.
  if (Math.abs(Date.now() - sentAt) > startWithinMs || Atomics.exchange(claim, 0, 1) !== 0)
    return post({ type: "unstarted", id });
  const call = new AbortController();
  running.set(id, call);
  try {
    const result = await (onDefault ? exported.default : exported)[name](request, { key, signal: call.signal, apiKey });
    // Node reports a rejection that nothing awaits only once the turn is over.
    await nextTurn();
    if (running.has(id)) post({ type: "returned", id, result });
  } catch (error) {
    if (running.has(id)) post({ type: "threw", id, error: describe(error) });
  } finally {
    running.delete(id);
  }
}

try {
  const exported = await import(url);
  port.on("message", (/** @type {ToThread} */ message) => {
    if (message.type === "ping") post({ type: "pong" });
    else if (message.type === "call") currentCall.run(message.id, run, exported, message);
    else currentCall.run(message.id, () => running.get(message.id)?.abort());
  });
  post({
    type: "loaded",
    named: membersOf(exported),
    onDefault: exported.default ? membersOf(exported.default) : null,
  });
} catch (error) {
  post({ type: "unloadable", error: describe(error) });
}
