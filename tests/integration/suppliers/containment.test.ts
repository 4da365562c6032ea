import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { hostModule } from "../../../lib/connectors/module/host";
import { asSupplierModule, createModuleSupplier, SUPPLIER_MEMBERS } from "../../../lib/connectors/module/supplier";
import { order as orderPage } from "../../../lib/features/orders/order-view";
import { createLog } from "../../../lib/platform/telemetry/log";
import { MODULE_THREAD_FILE } from "../../../lib/server/paths";
import { temporaryFolder } from "../../support/folders";
import { createRig, MINUTE } from "../../support/rig";
import { book, createStack } from "../../support/stack";
import { NAMED, uncaughtIn, withUncaughtErrors } from "../../support/uncaught";
import { readAs } from "../support/desk";
import { eur, STAY } from "./support";

/** A booking's remark says how it misbehaves. One that says `wait` is answered once another says `go`. */
const path = join(temporaryFolder(), "inn.mjs");
writeFileSync(
  path,
  `const never = new Promise(() => {});
  const waiting = [];
  const error = () => new Error("No room\\n    at the hotel of ${NAMED}");
  const ways = {
    rejection: () => void Promise.reject(error()),
    lateRejection: () => (setTimeout(() => Promise.reject(error())), never),
    timer: () => (setTimeout(() => { throw error(); }), never),
    named: () => void Promise.reject(Object.assign(error(), { name: "Fault of ${NAMED}" })),
    exit: () => process.exit(3),
    timedExit: () => (setTimeout(() => process.exit(3)), never),
    loop() { for (;;); },
    wait: () => new Promise((resolve) => waiting.push(resolve)),
    go: () => waiting.pop()(),
  };
  export default new (class {
    number = "INN-1";
    price() { return ${JSON.stringify({ cost: eur(15_200), stay: STAY })}; }
    async book({ remark }) {
      await ways[remark]?.();
      return { supplierReference: this.number };
    }
  })();`,
);

async function host(pingEveryMs?: number) {
  const lines: string[] = [];
  const log = createLog("info", { write: (line) => lines.push(line) });
  const thread = { threadFile: MODULE_THREAD_FILE, url: pathToFileURL(path).href, members: SUPPLIER_MEMBERS };
  const module = asSupplierModule(await hostModule({ ...thread, log, pingEveryMs }));
  const { operations } = createModuleSupplier(module, { name: "inn" });
  const request = { reference: "REF", cost: eur(15_200), stay: STAY };
  const send = (remark: string) =>
    operations.book({ ...request, remark } as never, { key: "key", maySend: () => true });
  return { lines, send };
}

test("a module's stray error or exit fails its own call and no other, and the log does not quote it", async () => {
  const { lines, send } = await host();
  const bystander = send("wait");
  for (const way of ["rejection", "lateRejection", "timer", "exit", "timedExit"]) {
    const detail = expect.stringMatching(/^The module's book threw Error: (No room|process.exit\(3\))/);
    expect(await send(way), way).toEqual({ outcome: "unknown", detail });
  }
  await send("named");
  await send("go");

  expect(await bystander).toMatchObject({ outcome: "succeeded", value: { supplierReference: "INN-1" } });
  expect(lines.map((line) => JSON.parse(line).stack)).toEqual(Array(5).fill(expect.stringContaining("inn.mjs")));
  expect(lines.join()).not.toContain(NAMED);
});

test("a module in a busy loop is stopped and loaded again, and a call that it never began is unsent", async () => {
  const { send } = await host(150);
  expect(await Promise.all([send("loop"), send("plain")])).toMatchObject([
    { outcome: "unknown", interrupted: true },
    { outcome: "unsent" },
  ]);
  await expect.poll(() => send("plain")).toMatchObject({ outcome: "succeeded" });
});

test("the page of a halted order promises no automatic check", async () => {
  const price = async () => ({ outcome: "unknown", detail: "It was stopped.", interrupted: true }) as const;
  const rig = await createRig({ supplier: (own) => ({ ...own, operations: { ...own.operations, price } }) });
  const { id } = await rig.pass(await rig.place(), 4 * MINUTE, 8);
  expect(await readAs(rig, "ops", orderPage, { id })).toMatchObject({ cases: [{ cause: "crash_loop" }], dueAt: null });
});

test("a server with no dashboard outlives a module's stray error and its own, and names no guest", async () => {
  const stack = await createStack({ SUPPLIER_INN_MODULE: path, ...withUncaughtErrors() });
  onTestFinished(() => stack.close());
  const server = await stack.start();
  const send = (remark: string, prefer: string) =>
    book(server, stack.partner.apiKey, { body: { supplier: "inn", remark }, headers: { prefer } });

  const { id, reference } = await (await send("timer", "respond-async")).json();
  const cases = () => stack.db.prisma.case.findMany({ where: { orderId: id } });
  await expect.poll(cases).toMatchObject([{ cause: "booking_unknown", needsPerson: true }]);
  expect((await stack.sandbox.control.books(reference)).totals).toMatchObject({ liveHolds: 1, captures: 0 });
  process.kill(server.pid, "SIGUSR2");
  await expect.poll(() => uncaughtIn(server.stderr())).toEqual(["string", "RangeError", "TypeError"]);

  expect((await send("plain", "wait=20")).status).toBe(201);
  expect(server.stderr()).not.toContain(NAMED);
});
