import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { runningPostmaster } from "../../../lib/cli/cluster/postmaster";
import { signIn } from "../../../lib/features/staff/sign-ins";
import { freePort, isListening } from "../../../lib/platform/http/ports";
import { sandboxControl } from "../../../lib/sandbox/control";
import { createDatabase } from "../../support/database";
import { temporaryFolder } from "../../support/folders";
import { runOnceover, type StartOptions, spawnOnceover, startOnceover } from "../../support/onceover";
import { book, createStack } from "../../support/stack";

const postmasterIn = (cwd: string) => runningPostmaster(join(cwd, ".onceover/postgres"));

async function start(options: StartOptions) {
  const server = await startOnceover(options);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

async function newStack() {
  const stack = await createStack();
  onTestFinished(stack.close);
  return stack;
}

function sandboxIn(cwd: string) {
  const [installation = ""] = readdirSync(join(cwd, ".onceover/sandbox"));
  const home = join(cwd, ".onceover/sandbox", installation);
  const { url, token } = JSON.parse(readFileSync(join(home, "host.json"), "utf8"));
  return { home, url, control: sandboxControl(url, token) };
}

async function bookedReference(response: Response): Promise<string> {
  expect(response.status).toBe(201);
  return (await response.json()).reference;
}

describe("with no settings", () => {
  test("the printed curl line books one room however often it is run, and Ctrl-C stops everything", async () => {
    const cwd = temporaryFolder();
    const env = { PORT: String(await freePort()) };
    const { child, ended } = spawnOnceover(["start", "--no-dashboard", "--no-samples"], { cwd, env, asShipped: true });
    onTestFinished(() => void child.kill());
    let curl = "";
    for await (curl of createInterface(child.stdout)) if (curl.includes("curl ")) break;
    child.stdout.resume();

    const paste = async () =>
      (await promisify(execFile)("sh", ["-c", curl], { env: { PATH: process.env.PATH } as never })).stdout;
    const answer = await paste();
    expect(await paste()).toBe(answer);
    const { totals } = await sandboxIn(cwd).control.books(JSON.parse(answer).reference);
    expect(totals).toMatchObject({ liveBookings: 1, captures: 1, money: { EUR: { captured: 18_400 } } });

    child.kill("SIGINT");
    child.kill("SIGINT");
    expect((await ended).code).toBe(0);
    expect(postmasterIn(cwd)).toBeNull();
  });

  test("a start after kill -9 adopts the cluster and prints the same private sign-ins", async () => {
    const cwd = temporaryFolder();
    const first = await start({ cwd });
    const postmaster = postmasterIn(cwd);
    await first.kill();

    const second = await start({ cwd });
    expect(postmasterIn(cwd)).toEqual(postmaster);
    expect(second.welcome).toEqual({ ...first.welcome, url: second.url });
    expect(statSync(join(sandboxIn(cwd).home, "access.json")).mode & 0o777).toBe(0o600);

    const { apiKey } = JSON.parse((await runOnceover(["partner", "add", "Late", "--json"], { cwd })).stdout);
    expect((await book(second, apiKey)).status).toBe(201);
    expect((await second.stop()).code).toBe(0);
    expect(postmasterIn(cwd)).toBeNull();
  });
});

test("processes with their own data folders share one sandbox, which outlives its host", async () => {
  const db = await createDatabase({ empty: true });
  onTestFinished(db.drop);
  const options = { args: ["--sandbox"], env: { DATABASE_URL: db.url } };
  const cwd = temporaryFolder();
  const host = await start({ ...options, cwd });
  const [second, third] = await Promise.all([start(options), start(options)]);
  const { apiKey = "", signIns = [] } = host.welcome;
  expect(second.welcome).toMatchObject({ apiKey, signIns });
  expect(signIns.map(({ role }) => role)).toEqual(["support", "ops", "finance", "auditor", "admin"]);
  for (const { email, password } of signIns) expect(await signIn(db, email, password)).not.toBeNull();

  const { control } = sandboxIn(cwd);
  const references = [await bookedReference(await book(second, apiKey))];
  await host.kill();
  for (const server of [second, third]) references.push(await bookedReference(await book(server, apiKey)));
  for (const reference of references) {
    expect((await control.books(reference)).totals).toMatchObject({ bookings: 1, captures: 1 });
  }
});

describe("with providers set", () => {
  test("there is no account until one is added", async () => {
    const stack = await newStack();
    const server = await stack.start();
    expect(server.welcome).toEqual({ mode: "test", url: server.url, hasUsers: false });
  });

  test("SIGTERM refuses new connections but finishes the checkout in flight", async () => {
    const stack = await newStack();
    const server = await stack.start();
    const { control } = stack.sandbox;
    await control.setFault({ operation: "book", kind: "hang_after" });
    const answer = book(server, stack.partner.apiKey);
    await control.waitForHeld();

    const ended = server.stop();
    await expect.poll(() => isListening(Number(new URL(server.url).port))).toBe(false);
    await control.clearFaults();
    expect([201, 503]).toContain((await answer).status);
    expect((await ended).code).toBe(0);
    expect(await stack.db.prisma.call.findMany({ where: { step: "book" } })).toMatchObject([{ outcome: "succeeded" }]);
  });

  test("with a drain time, SIGTERM fails /readyz while requests are still served", async () => {
    const stack = await newStack();
    const server = await stack.start({ env: { ONCEOVER_DRAIN_MS: "30000" } });
    process.kill(server.pid, "SIGTERM");
    await expect.poll(async () => (await fetch(`${server.url}/readyz`)).status).toBe(503);
    expect((await book(server, stack.partner.apiKey)).status).toBe(201);
  });

  test("a web process runs no jobs, and a worker takes no port", async () => {
    const stack = await newStack();
    const web = await stack.start({ args: ["--role", "web"] });
    const workers = () => stack.db.prisma.process.count({ where: { workerPool: { not: null } } });
    expect((await book(web, stack.partner.apiKey)).status).toBe(201);
    expect(await workers()).toBe(0);
    const worker = await stack.start({ args: ["--role", "worker"], env: { PORT: new URL(web.url).port } });
    expect(worker.welcome.url).toBeNull();
    await expect.poll(workers).toBe(1);
  });

  test("SIGTERM still stops a server whose database is away", async () => {
    const stack = await newStack();
    const server = await stack.start();
    await stack.db.goAway();
    expect((await server.stop()).code).toBe(0);
  });

  test("the server outlasts its database's absence", async () => {
    const stack = await newStack();
    const server = await stack.start();
    const status = async (path: string) => (await fetch(server.url + path)).status;
    const comeBack = await stack.db.goAway();
    expect([await status("/healthz"), await status("/readyz")]).toEqual([200, 503]);
    await comeBack();
    await expect.poll(async () => (await book(server, stack.partner.apiKey, { key: "after" })).status).toBe(201);
    expect((await stack.sandbox.control.books()).totals).toMatchObject({ bookings: 1, captures: 1 });
  });
});
