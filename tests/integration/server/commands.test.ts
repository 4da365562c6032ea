import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runningPostmaster } from "../../../lib/cli/cluster/postmaster";
import { openInstallation } from "../../../lib/engine/store/installation";
import { createAuthenticator } from "../../../lib/features/partners/partners";
import { signIn } from "../../../lib/features/staff/sign-ins";
import { freePort } from "../../../lib/platform/http/ports";
import { fileDatabase } from "../../support/file-database";
import { temporaryFolder } from "../../support/folders";
import { type Ended, runOnceover } from "../../support/onceover";

const db = await fileDatabase();
const env = { DATABASE_URL: db.url };

function expectOneLine({ code, stdout, stderr }: Ended, message: string) {
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^onceover: .+\n$/);
  expect(stderr).toContain(message);
}

test("partner add prints a key that works, and partner limit its limits, with settings from .env", async () => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, ".env"), `DATABASE_URL="${db.url}"\r\n`);
  const printed = JSON.parse((await runOnceover(["partner", "add", "Sun & Sea", "--json"], { cwd })).stdout);
  expect(Object.keys(printed)).toEqual(["id", "apiKey"]);
  expect(await createAuthenticator(db)(printed.apiKey)).toMatchObject({ id: printed.id, name: "Sun & Sea" });
  const limited = await runOnceover(["partner", "limit", "Sun & Sea", "EUR", "5000", "--json"], { cwd });
  expect(JSON.parse(limited.stdout)).toEqual({ id: printed.id, limits: [{ amount: 500_000, currency: "EUR" }] });
});

test.each([
  [["--allow", "refunds"], { mayUseAccount: false, trustedMaxCost: false, mayRefund: true }],
  [["--allow", "account, max-cost"], { mayUseAccount: true, trustedMaxCost: true, mayRefund: false }],
  [["--allow", "account", "--allow", "refunds"], { mayUseAccount: true, trustedMaxCost: false, mayRefund: true }],
])("partner add %j gives those permissions alone, and history says so", async (flags, permissions) => {
  const name = `With ${flags.join(" ")}`;
  const { stdout } = await runOnceover(["partner", "add", name, ...flags, "--json"], { env });
  const { id, apiKey } = JSON.parse(stdout);
  expect(await createAuthenticator(db)(apiKey)).toMatchObject(permissions);
  const added = await db.prisma.historyEntry.findFirstOrThrow({ where: { text: name } });
  expect(JSON.parse(added.facts)).toMatchObject({ partnerId: id, ...permissions });
});

test("user add prints a password that works", async () => {
  const { stdout } = await runOnceover(["user", "add", "Ana@Example.com", "--role", "auditor", "--json"], { env });
  const printed = JSON.parse(stdout);
  expect(printed).toEqual({ email: "ana@example.com", password: expect.any(String) });
  expect(await signIn(db, printed.email, printed.password)).not.toBeNull();
});

test("with no server running, a command starts the private cluster and stops it again", async () => {
  const cwd = temporaryFolder();
  expect((await runOnceover(["partner", "add", "Early"], { cwd })).code).toBe(0);
  expectOneLine(await runOnceover(["partner", "add", "Early"], { cwd }), "already a partner named Early");
  expect(runningPostmaster(join(cwd, ".onceover/postgres"))).toBeNull();
});

describe("a failure is one line", () => {
  test.each([
    ["--role", ["user", "add", "a@example.com"]],
    ["support, ops, finance, auditor, admin", ["user", "add", "a@example.com", "--role", "boss"]],
    ["email address", ["user", "add", "nobody", "--role", "ops"]],
    ["account, max-cost, refunds", ["partner", "add", "Inn", "--allow", "account,refund"]],
    ["unknown command", ["strat"]],
    ["no provider", ["start"]],
  ])("that mentions %s", async (message, args) => {
    expectOneLine(await runOnceover(args, { env }), message);
  });

  test("for a busy port, before anything is created", async () => {
    const other = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void other.close());
    await once(other, "listening");
    const PORT = String((other.address() as AddressInfo).port);
    const cwd = temporaryFolder();
    expectOneLine(await runOnceover(["start"], { cwd, env: { PORT } }), `PORT ${PORT} is already in use`);
    expect(existsSync(join(cwd, ".onceover"))).toBe(false);
  });

  test("for a database that is away or refuses the password, which it does not repeat", async () => {
    const wrongPassword = db.url.replace(/:[^:]+@/, ":hush@");
    const comeBack = await db.goAway();
    onTestFinished(comeBack);
    for (const DATABASE_URL of [db.url, wrongPassword]) {
      const PORT = String(await freePort());
      const ended = await runOnceover(["start", "--sandbox"], { env: { DATABASE_URL, PORT } });
      expectOneLine(ended, "Cannot use the database at DATABASE_URL: ");
      expect(ended.stderr).not.toContain(new URL(DATABASE_URL).password);
    }
  });

  test("for a database of another mode", async () => {
    await openInstallation(db, "live");
    const ended = await runOnceover(["start", "--sandbox", "--role", "worker"], { env });
    expectOneLine(ended, "belongs to a live installation");
  });
});
