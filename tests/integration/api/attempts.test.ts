import { expect, test } from "vitest";
import { createKeyStore } from "../../../lib/engine/store/keys";
import { key } from "../../../lib/features/keys/key-view";
import { newId } from "../../../lib/orders/ids";
import { createAuditRig } from "../audit/support";

test.each([
  ["small", 10, 10],
  ["large", 60_000, 1],
])("a storm of replays and %s refused bodies is counted in full, and takes little room", async (_, size, kept) => {
  const rig = await createAuditRig();
  const { keyId } = await rig.place({}, "k");
  const refuse = (n: number) => rig.book({ key: "k", body: { remark: String(n).padEnd(size, "x") } });
  for (let n = 0; n < 12; n++)
    expect([(await refuse(n)).status, (await rig.book({ key: "k" })).status]).toEqual([409, 201]);
  const storm = Array.from({ length: 20 }, (_, n) => [refuse(n), rig.book({ key: "k" })]);
  const [refused] = await Promise.all(storm.flat());
  expect(await refused?.json()).toMatchObject({ fields: ["remark"] });

  const rows = await rig.db.prisma.keyAttempt.findMany();
  expect([rows.length, rows.filter(({ request }) => request).length]).toEqual([kept + 2, kept]);
  const page = await rig.ask("ops", key, { id: keyId });
  expect(page.repeats).toEqual({ total: 64, refused: 32, more: false });
  const lines = page.attempts.rows.map(({ verdict, fingerprint, times }) => [verdict, fingerprint !== "", times]);
  expect(lines).toContainEqual(["replayed", true, 32]);
  expect(lines).toContainEqual(["refused", false, 32 - 2 * kept]);
});

test("refused bodies that are recorded together are bounded too", async () => {
  const rig = await createAuditRig();
  const { keyId } = await rig.place({}, "k");
  const record = createKeyStore(rig.db).recordAttempt;
  const attempt = { keyId, at: Date.now(), verdict: "refused", request: Buffer.from("{}") } as const;
  await Promise.all(
    Array.from({ length: 100 }, (_, n) => record({ ...attempt, id: newId("att"), fingerprint: `${n}` })),
  );

  const { _count, _sum } = await rig.db.prisma.keyAttempt.aggregate({ _count: true, _sum: { times: true } });
  expect([_count, _sum.times]).toEqual([11, 100n]);
});
