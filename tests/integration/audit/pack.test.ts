import { hash } from "node:crypto";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { type Checkpoint, signerFor } from "../../../lib/features/audit/checkpoint";
import { downloadPack, drawPack, pack, packs } from "../../../lib/features/audit/pack/handlers";
import { buildPack } from "../../../lib/features/audit/pack/pack";
import { drawSample } from "../../../lib/features/audit/pack/sample";
import { verifyPack } from "../../../lib/features/audit/pack/verify";
import { checkpoints, downloadCheckpoint, verifyAll } from "../../../lib/features/audit/run-handlers";
import { makeCheckpoint } from "../../../lib/features/audit/runs";
import { sealHistory } from "../../../lib/features/audit/sealing";
import type { Handler } from "../../../lib/features/feature";
import { ROLES } from "../../../lib/orders/roles";
import { temporaryFolder } from "../../support/folders";
import { type AuditRig, createAuditRig, DAY, dayOf } from "./support";

const guest = { firstName: "Zuleika", lastName: "Quillfeather", email: "zq@example.org" };
const period = () => ({ from: dayOf(Date.now() - DAY), to: dayOf(Date.now() + DAY), seed: "Q1", random: 3, manual: 1 });

async function populate(rig: AuditRig) {
  const orders = await Promise.all(Array.from({ length: 6 }, () => rig.place({ guest })));
  await rig.seal();
  const stuck = await rig.place(
    { guest, rateId: "sandbox-supplier-error", clientReference: "QUILLFEATHER/12" },
    "zuleika-7",
  );
  await rig.act(stuck, { action: "void" }, { reason: "Zuleika Quillfeather rang <script>alert(1)</script>" });
  return { orders: [...orders, stuck], stuck };
}

async function filesOf(rig: AuditRig, run: { id: string }) {
  const { bytes } = await rig.ask("auditor", downloadPack, run);
  return Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, file]) => [name, Buffer.from(file).toString()]),
  );
}

function saved(files: Record<string, string>) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, "pack", name)), { recursive: true });
    writeFileSync(join(folder, "pack", name), text);
  }
  return folder;
}

test("the same seed and cut-off give the same sample, which is the one that the documented rank gives", async () => {
  const rig = await createAuditRig();
  const { orders } = await populate(rig);
  const first = await rig.ask("auditor", pack, await rig.run("auditor", drawPack, period()));
  const rank = (id: string) => hash("sha256", `Q1\n${id}`);
  const ranked = orders.map(({ id }) => id).sort((left, right) => (rank(left) < rank(right) ? -1 : 1));
  expect(first.result?.random).toEqual(ranked.slice(0, 3));
  expect(first.result?.population).toEqual({
    orders: 7,
    manual: 1,
    totals: [{ currency: "EUR", orders: 7, amount: 7 * 18_400 }],
  });

  await rig.act(await rig.place(), { action: "cancel" });
  await rig.act({ id: ranked[0] ?? "" }, { action: "cancel" });
  const cutOff = new Date(first.input.cutOff).toISOString();
  const again = await rig.ask("auditor", pack, await rig.run("auditor", drawPack, { ...period(), cutOff }));
  expect(again.result).toEqual(first.result);
  for (const [label, wrong] of Object.entries({
    "Cut-off": { cutOff: "2999-01-01T00:00:00Z" },
    Seed: { seed: " " },
    "At random": { random: 101 },
    From: { from: "2999-01-01" },
  }))
    expect(await rig.attempt("auditor", drawPack, { ...period(), ...wrong })).toMatchObject({
      message: expect.stringMatching(`^“${label}” must`),
    });
});

test("a pack is masked and verifies, and any change to it or to the history behind it is named", async () => {
  const rig = await createAuditRig();
  const { stuck } = await populate(rig);
  const held = await rig.seal();
  const run = await rig.run("auditor", drawPack, period());
  const files = await filesOf(rig, run);
  expect(Object.values(files).join()).not.toMatch(/zuleika|quillfeather|zq@/i);
  expect(files["index.html"]).toContain("Z••• Q••• rang &lt;script&gt;");
  const messages = async (changed: Record<string, string>, given = held) =>
    (await verifyPack(saved({ ...files, ...changed }), [given])).findings.map(({ message }) => message);
  expect(await verifyPack(saved(files), [held])).toMatchObject({ ok: true, held: [held.number] });

  const name = `orders/${stuck.id}.json`;
  const order = JSON.parse(files[name] ?? "");
  expect(order.entries.find(({ kind }: { kind: string }) => kind === "action")).toMatchObject({
    masked: true,
    salt: null,
  });
  const last = order.entries.length;
  const cut = JSON.stringify({ ...order, entries: order.entries.slice(0, -1), head: order.entries.at(-2) });
  expect((await messages({ [name]: cut }))[0]).toContain(`Entry ${last} of ${stuck.id} was removed`);
  expect(await messages({ "index.html": "All is well" })).toEqual(["index.html was edited."]);
  expect(await messages({ "manifest.json": files["manifest.json"]?.replace('"Q1"', '"Q2"') ?? "" })).toEqual([
    "manifest.json does not match its signature.",
  ]);
  expect(await messages({}, { ...held, number: 99, publicKey: "0".repeat(64) })).toEqual([
    "The pack is not signed by the key of the checkpoint given.",
  ]);

  await rig.tamper(`DELETE FROM history WHERE stream = '${stuck.id}' AND seq = ${last};
    UPDATE orders SET history_seq = ${last - 1}, head_hash = '${order.entries.at(-2).hash}' WHERE id = '${stuck.id}'`);
  expect(await messages(await filesOf(rig, run))).toEqual([expect.stringContaining(`Entry ${last} of ${stuck.id}`)]);
});

test("every file of a pack, zipped or unpacked, is checked or named in a failure", async () => {
  const rig = await createAuditRig();
  await rig.place();
  const files = await filesOf(rig, await rig.run("auditor", drawPack, period()));
  const within = (folder: string) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [folder + name, text]));
  const zipped = (all: Record<string, string>, alter = (bytes: string) => bytes) => {
    const path = join(temporaryFolder(), "pack.zip");
    const bytes = zipSync(Object.fromEntries(Object.entries(all).map(([name, text]) => [name, Buffer.from(text)])));
    writeFileSync(path, alter(Buffer.from(bytes).toString("latin1")), "latin1");
    return path;
  };
  const messages = async (path: string) => (await verifyPack(path, [])).findings.map(({ message }) => message);

  for (const save of [saved, zipped]) {
    expect(await messages(save(within("unpacked/")))).toEqual([]);
    expect(await messages(save({ ...within("a/"), ...files, "index.html": "All is well" }))).toEqual(
      expect.arrayContaining(["index.html was edited.", expect.stringMatching(/a\/index.html was added/)]),
    );
    for (const name of ["orders/ord_1.json", "constructor", "README.html"])
      expect(await messages(save({ ...files, [name]: "{}" }))).toEqual([expect.stringContaining(`${name} was added`)]);
    expect(await messages(save({ ...within("unpacked/"), "index.html": "All is well" }))).toEqual([
      expect.stringContaining("index.html was added"),
    ]);
    expect(await messages(save({ ...files, ".DS_Store": "" }))).toEqual([expect.stringMatching(/DS_Store.*macOS/)]);
    expect(await messages(save({ ...files, "manifest.sig": `${files["manifest.sig"]} Approved` }))).toEqual([
      "manifest.json does not match its signature.",
    ]);
  }
  expect(await messages(zipped({ "orders/": "", ...files }))).toEqual([]);
  const twice = zipped({ "index.htmX": "All is well", ...files }, (bytes) => bytes.replaceAll(".htmX", ".html"));
  expect(await messages(twice)).toEqual([expect.stringContaining("index.html is in the ZIP file more than once")]);
  const linked = saved(files);
  symlinkSync(temporaryFolder(), join(linked, "pack", "more"));
  expect(await messages(linked)).toEqual([expect.stringContaining("more was added")]);
});

test("a pack verifies after the secret has changed, but not over a checkpoint that a stranger signed", async () => {
  const rig = await createAuditRig();
  await rig.place();
  await makeCheckpoint(rig.auditContext);
  const auditContext = { ...rig.auditContext, signer: signerFor("the next secret") };
  const draw = { from: 0, cutOff: Date.now() + DAY, seed: "", random: 1, manual: 0 };
  const sample = await drawSample(rig.db, draw, async () => {});
  const verified = async () => {
    await rig.place();
    const held = (await sealHistory(auditContext)) as Checkpoint;
    const path = join(temporaryFolder(), "pack.zip");
    writeFileSync(path, await buildPack(auditContext, draw, sample, "Audrey"));
    return verifyPack(path, [held]);
  };
  expect(await verified()).toMatchObject({ ok: true, findings: [], checkpoints: 2 });

  await rig.place();
  await sealHistory({ ...auditContext, signer: signerFor("someone else's secret") });
  expect((await verified()).findings).toMatchObject([{ message: expect.stringContaining("signed by an unknown key") }]);
});

test("only auditors and admins draw packs, sign checkpoints and verify", async () => {
  const rig = await createAuditRig();
  const entries = { packs, pack, drawPack, downloadPack, checkpoints, downloadCheckpoint, verifyAll };
  for (const [name, entry] of Object.entries<Handler<unknown, unknown>>(entries)) {
    const allowed = [];
    for (const role of ROLES) {
      const outcome = await rig.attempt(role, entry);
      if (outcome.ok || outcome.problem !== "forbidden") allowed.push(role);
    }
    expect(allowed, name).toEqual(["auditor", "admin"]);
  }
});

test("a file that is no pack is refused by name", async () => {
  const [text, zip] = [join(temporaryFolder(), "notes.txt"), join(temporaryFolder(), "other.zip")];
  writeFileSync(text, "Not a pack");
  writeFileSync(zip, zipSync({ "a.txt": Buffer.from("a") }));
  await expect(verifyPack(text, [])).rejects.toThrow(`Cannot read ${text} as an audit pack`);
  await expect(verifyPack(zip, [])).rejects.toThrow("manifest.json is missing");
});
