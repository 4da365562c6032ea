import { expect, test } from "vitest";
import { order as orderPage } from "../../../lib/features/orders/order-view";
import { overview } from "../../../lib/features/overview/views";
import { checkQuestion } from "../../../lib/features/watch/questions";
import { saveRecords } from "../../../lib/features/watch/records";
import { watchReport } from "../../../lib/features/watch/scan/views";
import { watchSetup } from "../../../lib/features/watch/setup";
import { decideLink, undoLink, watchSuggestions } from "../../../lib/features/watch/suggestions";
import { uncoverOrders } from "../../../lib/features/watch/uncover";
import { createRig, HOUR } from "../../support/rig";
import { attemptAs, readAs } from "../support/desk";
import { otherCheckout } from "./other-checkout";
import { coverAndMatch, eur, watchedCases } from "./support";

test.each([true, false])(
  "a suggested link is decided once, with its reason in history, and can be taken back (accepted: %s)",
  async (isRight) => {
    const rig = await createRig();
    const madeAt = rig.engine.now() - 5 * HOUR;
    const guest = { name: "Zuleika Dobson", email: "zuleika@example.org" };
    const said = { number: "A-1", updatedAt: new Date(), createdAt: new Date(madeAt), amount: 9900, currency: "EUR" };
    await rig.db.prisma.watchedOrder.create({ data: { key: "A-1", due: "changed", ...said, ...guest } });
    const payment = {
      kind: "payment",
      id: "pi_1",
      number: null,
      madeAt,
      status: "captured",
      holdExpiresAt: null,
    } as const;
    await saveRecords(rig.db, "stripe", [{ ...payment, amount: eur(9900) }], rig.engine.now());
    await coverAndMatch(rig, { orders: true });

    const { rows } = await readAs(rig, "auditor", watchSuggestions, {});
    expect(rows).toMatchObject([{ record: { id: "pi_1" }, order: { number: "A-1" } }]);
    const [{ record, order }] = rows;
    const form = { key: "form-1", orderId: order.id, record, isRight, reason: "Zuleika rang" };
    await readAs(rig, "ops", decideLink, form);
    await readAs(rig, "ops", decideLink, form);
    expect(await attemptAs(rig, "ops", decideLink, { ...form, key: "form-2", isRight: !isRight })).toMatchObject({
      ok: false,
      message: expect.stringContaining("decided"),
    });
    await coverAndMatch(rig, { orders: true });
    expect(await watchedCases(rig)).toEqual([isRight ? "A-1 paid_unbooked 9900" : "no_order 9900"]);

    const page = await readAs(rig, "ops", orderPage, { id: order.id });
    const reasons = page.timeline.items.filter((item) => "entry" in item && item.entry.text === form.reason);
    expect([reasons.length, page.actions]).toEqual([1, ["check", "resolve", "repair"]]);
    expect(page.recommendations.map(({ title }) => title)).toEqual(isRight ? ["Book the room, or refund €99.00"] : []);
    expect(JSON.stringify(await readAs(rig, "auditor", orderPage, { id: order.id }))).not.toMatch(/zuleika|dobson/i);

    const { volume, watch } = await readAs(rig, "ops", overview, {});
    expect([watch?.ordersAtFault, volume.bars.some(({ confirmed, ended }) => confirmed + ended > 0)]).toEqual([
      1,
      false,
    ]);

    const decided = async (q: string) => (await readAs(rig, "ops", watchSuggestions, { q })).decided;
    expect([await decided("#a-1"), await decided("A-2")]).toMatchObject([[{ isRight, record: { id: "pi_1" } }], []]);
    const undo = { ...form, key: "form-3", reason: "Wrong order" };
    expect(await attemptAs(rig, "ops", undoLink, { ...undo, key: "form-4", isRight: !isRight })).toMatchObject({
      ok: false,
    });
    for (const _ of [1, 2]) await readAs(rig, "ops", undoLink, undo);
    await coverAndMatch(rig, { orders: true });
    expect(await readAs(rig, "ops", watchSuggestions, {})).toMatchObject({ total: 1, decided: [] });
    expect(await readAs(rig, "ops", watchReport, {})).toMatchObject({
      report: { faults: 0 },
      questions: { total: 1, rows: [{ orderNumber: "A-1", settledBy: "Accept or reject the suggested link." }] },
    });
    expect(await rig.db.prisma.historyEntry.count({ where: { kind: "link_undone" } })).toBe(2);
  },
);

test("the overview's money at risk is the report's, and the time that an export covered can be taken back", async () => {
  const rig = await createRig();
  const shop = otherCheckout(rig);
  for (const _ of [1, 2]) await Promise.all([shop.pay("twice"), shop.book("twice")]);
  await coverAndMatch(rig, { orders: true });
  const atRisk = async () => {
    const [{ report }, { atRisk }] = [
      await readAs(rig, "ops", watchReport, {}),
      await readAs(rig, "ops", overview, {}),
    ];
    const sum = Object.values(report.money).reduce((total, one) => total + (one.atRisk[0]?.amount ?? 0), 0);
    expect(atRisk).toEqual([{ ...eur(sum), orders: 1 }]);
    return report.kinds.map(({ kind }) => kind);
  };
  expect(await atRisk()).toEqual(["charged_twice", "booked_twice", "no_order"]);

  await readAs(rig, "ops", uncoverOrders, { key: "form-1", reason: "It was filtered" });
  expect(await atRisk()).toEqual(["charged_twice", "booked_twice"]);
  expect((await readAs(rig, "ops", watchSetup, {})).ordersCovered).toEqual([]);
  expect(await attemptAs(rig, "ops", uncoverOrders, { key: "form-2", reason: "Again" })).toMatchObject({ ok: false });
});

test("a question opens no case, and leaves the report and its order once checked, until its records change", async () => {
  const rig = await createRig();
  const shop = otherCheckout(rig);
  const third = { kind: "payment", number: "A", madeAt: shop.madeAt, status: "captured", holdExpiresAt: null } as const;
  const pay = async (id: string) => {
    await shop.save("stripe", { ...third, id, amount: eur(6000) });
    await coverAndMatch(rig);
  };
  const report = () => readAs(rig, "ops", watchReport, {});
  await shop.book("A");
  for (const id of ["pi_1", "pi_2"]) await pay(id);
  const [{ orderId, finding }] = (await report()).questions.rows;
  expect([(await report()).report.faults, await watchedCases(rig)]).toEqual([0, []]);

  const form = { key: "form-1", orderId, finding, reason: "Two friends" };
  expect(await attemptAs(rig, "ops", checkQuestion, { ...form, finding: "other" })).toMatchObject({ ok: false });
  const page = async () => JSON.stringify(await readAs(rig, "support", orderPage, { id: orderId }));
  expect(await page()).toContain("charged again");
  for (const key of ["form-1", "form-1", "form-2"]) await readAs(rig, "ops", checkQuestion, { ...form, key });
  await coverAndMatch(rig);
  expect((await report()).questions.total).toBe(0);
  expect(await page()).not.toContain("charged again");
  await pay("pi_3");
  expect((await report()).questions.total).toBe(1);
});
