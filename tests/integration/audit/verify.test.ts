import { hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appendSystemEntry, entryHash } from "../../../lib/engine/store/history";
import { rootFrom, signerFor, treeOf } from "../../../lib/features/audit/checkpoint";
import { auditJobs, makeCheckpoint } from "../../../lib/features/audit/runs";
import { ENOUGH_ENTRIES, sealHistory } from "../../../lib/features/audit/sealing";
import { addNote } from "../../../lib/features/casework/notes";
import { temporaryFolder } from "../../support/folders";
import { runOnceover } from "../../support/onceover";
import { OLIVE } from "../../support/rig";
import { type AuditRig, createAuditRig } from "./support";

/** Changes entry 3, then makes every hash of the stream and the order's own row agree with it. */
async function rewriting(rig: AuditRig, id: string) {
  let previous = "";
  const updates = (await rig.history({ id })).map((row) => {
    const actor = row.seq === 3 ? "usr_else" : row.actor;
    previous = entryHash(previous, { ...row, actor, at: +row.at });
    return `UPDATE history SET actor = '${actor}', hash = '${previous}' WHERE stream = '${id}' AND seq = ${row.seq}`;
  });
  return `${updates.join(";")}; UPDATE orders SET head_hash = '${previous}' WHERE id = '${id}'`;
}

const at = (id: string, seq: string) => `WHERE stream = '${id}' AND seq ${seq}`;

const TAMPERINGS: [string, string, number, (id: string, rig: AuditRig) => string | Promise<string>][] = [
  ["an edited field", "edited", 3, (id) => `UPDATE history SET actor = 'usr_else' ${at(id, "= 3")}`],
  ["an edited text", "edited", 7, (id) => `UPDATE history SET text = 'All fine' ${at(id, "= 7")}`],
  ["a blanked text", "edited", 7, (id) => `UPDATE history SET text = NULL, salt = NULL ${at(id, "= 7")}`],
  ["a removed entry", "removed", 4, (id) => `DELETE FROM history ${at(id, "= 4")}`],
  [
    "two swapped entries",
    "reordered",
    2,
    (id) => `UPDATE history SET seq = -seq ${at(id, "IN (2, 5)")}; UPDATE history SET seq = 7 + seq ${at(id, "< 0")}`,
  ],
  [
    "a cut tail",
    "removed",
    6,
    (id) => `DELETE FROM history ${at(id, "> 5")};
      UPDATE orders SET (history_seq, head_hash) = (SELECT seq, hash FROM history ${at(id, "= 5")}) WHERE id = '${id}'`,
  ],
  ["a cut order", "removed", 1, (id) => `DELETE FROM history ${at(id, "> 0")}; DELETE FROM orders WHERE id = '${id}'`],
  ["a rehashed stream", "edited", 3, (id, rig) => rewriting(rig, id)],
  ["an edited answer", "edited", 2, (id) => `UPDATE calls SET answer = '{}' WHERE order_id = '${id}' AND seq = 1`],
  [
    "an edited answer beside a blank one",
    "edited",
    2,
    (id) => `UPDATE calls SET answer = '{}' WHERE order_id = '${id}' AND seq = 1;
      INSERT INTO calls (order_id, seq, late, step, provider, key, sent_at, ended_at, outcome)
      VALUES ('${id}', 1, true, '', '', '', now(), now(), 'unknown')`,
  ],
  [
    "an edited answer whose true one was moved to a late row",
    "edited",
    2,
    (
      id,
    ) => `INSERT INTO calls (order_id, seq, late, step, provider, key, sent_at, ended_at, outcome, request, answer, salt)
      SELECT order_id, seq, true, step, provider, key, sent_at, ended_at, outcome, request, answer, salt
      FROM calls WHERE order_id = '${id}' AND seq = 1;
      UPDATE calls SET answer = '{}' WHERE order_id = '${id}' AND seq = 1 AND NOT late`,
  ],
  ["a removed answer", "removed", 2, (id) => `DELETE FROM calls WHERE order_id = '${id}' AND seq = 1`],
];

test("verification names the first entry that a superuser edited, removed or reordered, in each order", async () => {
  const rig = await createAuditRig();
  const orders = await Promise.all([...TAMPERINGS, "untouched"].map(() => rig.place()));
  await rig.seal();
  for (const { id } of orders) await addNote(rig.engine, { orderId: id, key: id, staff: OLIVE }, "Rang the hotel");
  expect(await rig.verify()).toMatchObject({ ok: true, unsealed: orders.length, checkpoints: 1 });
  await rig.seal();
  expect(await rig.verify()).toMatchObject({
    ok: true,
    unsealed: 0,
    entries: await rig.db.prisma.historyEntry.count(),
  });

  for (const [index, [, , , sql]] of TAMPERINGS.entries()) await rig.tamper(await sql(orders[index]?.id ?? "", rig));
  // A later checkpoint must not make any of it good.
  await rig.place();
  await rig.seal();
  const { findings, problems } = await rig.verify();
  for (const [index, [name, problem, seq]] of TAMPERINGS.entries())
    expect(
      findings.find(({ stream }) => stream === orders[index]?.id),
      name,
    ).toMatchObject({ problem, seq });
  expect(problems).toBe(TAMPERINGS.length);
});

test("covering the tracks in the checkpoints is seen too", async () => {
  const rig = await createAuditRig();
  const messages = async (...held: Parameters<AuditRig["verify"]>) =>
    (await rig.verify(...held)).findings.map(({ message }) => message).join("\n");
  const [{ id }] = await Promise.all([rig.place(), rig.place()]);
  const held = await rig.seal();
  await expect(rig.db.pool.query("DELETE FROM seals")).rejects.toThrow("append-only");
  await expect(rig.db.pool.query("UPDATE checkpoints SET moves = '{}'")).rejects.toThrow("append-only");

  await rig.tamper(`DELETE FROM history ${at(id, "> 0")}; DELETE FROM seals WHERE stream = '${id}';
    DELETE FROM orders WHERE id = '${id}'`);
  expect(await messages()).toMatch(/^Checkpoint 1 signed 3 streams at .*, and 2 are left/);

  await rig.tamper("DELETE FROM checkpoints; DELETE FROM seals");
  expect(await messages(held)).toContain("Checkpoint 1 was removed");
  await sealHistory({ ...rig.auditContext, signer: signerFor("someone else's secret") });
  expect(await messages()).toContain("signed by an unknown key");

  await rig.tamper("DELETE FROM checkpoints; DELETE FROM seals");
  await rig.seal();
  expect(await messages(held)).toContain("history was rewritten and signed again");
});

test("a checkpoint waits for a commit in flight, holds up no other, and seals only what is new", async () => {
  const rig = await createAuditRig();
  await rig.place();
  await rig.seal();
  let sealing: ReturnType<AuditRig["seal"]> | undefined;
  await rig.db.prisma.$transaction(async (transaction) => {
    await appendSystemEntry(transaction, { kind: "notice", actor: OLIVE });
    await rig.place();
    sealing = rig.seal();
    expect((await rig.place()).state).toBe("confirmed");
    expect(await rig.db.prisma.checkpoint.count()).toBe(1);
  });
  expect(await sealing).toMatchObject({ number: 2, seals: 2 });
  expect(await rig.verify()).toMatchObject({ ok: true, unsealed: 6 });
  const [one, other] = await Promise.all([rig.seal(), rig.seal()]);
  expect([one.number, other.number]).toEqual([3, 3]);
});

test("the command fails with one line when checkpoints were deleted, by the copy outside the database", async () => {
  const rig = await createAuditRig();
  await rig.place();
  const { env } = rig;
  const file = join(temporaryFolder(), "held.json");
  writeFileSync(file, `\uFEFF${(await runOnceover(["audit", "checkpoint"], { env })).stdout}`);
  const outsider = { DATABASE_URL: env.DATABASE_URL };
  const sound = await runOnceover(["audit", "verify", "--checkpoint", file, "--json"], { env: outsider });
  expect([sound.code, JSON.parse(sound.stdout)]).toMatchObject([0, { ok: true, held: [1], streams: 2 }]);

  await rig.tamper("DELETE FROM checkpoints; DELETE FROM seals");
  await makeCheckpoint(rig.auditContext);
  const failed = await runOnceover(["audit", "verify"], { env });
  expect(failed.code).toBe(1);
  expect(failed.stderr).toMatch(/^onceover: Verification failed\. Checkpoint 1 is not the one that was kept.*\n$/);
});

test("workers sign one checkpoint as soon as enough is unsigned, and none before", async () => {
  const rig = await createAuditRig();
  const [loop] = auditJobs(rig.auditContext).loops ?? [];
  const signedAfterTurn = async () => {
    await Promise.all([loop?.work(), loop?.work()]);
    return rig.db.prisma.checkpoint.count();
  };
  // A database that is used again does not start its positions at one.
  await rig.place();
  await sealHistory(rig.auditContext);
  await rig.place();
  expect(await signedAfterTurn()).toBe(1);
  await rig.db.pool.query(
    `SELECT setval(pg_get_serial_sequence('history', 'position'), max(position) + ${ENOUGH_ENTRIES}) FROM history`,
  );
  await rig.place();
  expect(await signedAfterTurn()).toBe(2);
  await rig.place();
  expect(await signedAfterTurn()).toBe(2);
});

test("the tree is that of RFC 9162, and every leaf has a path to its root", () => {
  const defined = (leaves: string[]): Buffer => {
    if (leaves.length === 1) return hash("sha256", `\0${leaves[0]}`, "buffer");
    const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
    return hash(
      "sha256",
      Buffer.concat([Buffer.of(1), defined(leaves.slice(0, split)), defined(leaves.slice(split))]),
      "buffer",
    );
  };
  for (let size = 1; size <= 20; size++) {
    const leaves = Array.from({ length: size }, (_, index) => `leaf ${index}`);
    const { root, pathOf } = treeOf(leaves);
    expect(root).toBe(defined(leaves).toString("hex"));
    for (const [index, leaf] of leaves.entries()) expect(rootFrom(leaf, index, size, pathOf(index))).toBe(root);
  }
});
