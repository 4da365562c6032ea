import { expect, test } from "vitest";
import { addCoverage } from "../../../lib/features/watch/coverage";
import { openQuestions, withEvidence } from "../../../lib/features/watch/findings";
import { decideSuggestion } from "../../../lib/features/watch/links";
import { matchAll } from "../../../lib/features/watch/match";
import { type ForeignRecord, saveRecords } from "../../../lib/features/watch/records";
import { reportOf } from "../../../lib/features/watch/report";
import { createRig, HOUR, MINUTE, type Rig } from "../../support/rig";
import { coverAndMatch, DAY, eur, watchedCases } from "./support";

const STAY = { hotel: "Hotel Miradouro", checkIn: "2031-03-20", checkOut: "2031-03-22" };

async function questions({ db }: Rig) {
  const open = await openQuestions(db);
  const named = await withEvidence(db, open);
  return open.map(({ kind, records }, index) => `${named[index]?.orderNumber} ${kind} ${records}`).sort();
}

function recordsOn(rig: Rig) {
  const madeAt = rig.engine.now() - 3 * DAY;
  const save = (provider: string, record: ForeignRecord) => saveRecords(rig.db, provider, [record], rig.engine.now());
  return {
    madeAt,
    pay: (id: string, number: string | null, more = {}) =>
      save("stripe", {
        kind: "payment",
        id,
        number,
        madeAt,
        status: "captured",
        amount: eur(18_400),
        holdExpiresAt: null,
        ...more,
      }),
    book: (supplierReference: string, number: string | null, more = {}) =>
      save("hotelbeds", {
        kind: "booking",
        number,
        madeAt,
        booking: { supplierReference, reference: "", status: "confirmed", cost: eur(15_200), stay: STAY, ...more },
      }),
    refund: (id: string, paymentId: string) =>
      save("stripe", {
        kind: "refund",
        paymentId,
        refund: { id, operation: null, status: "succeeded", amount: eur(18_400) },
      }),
    shop(key: string, more = {}) {
      const said = {
        number: key,
        updatedAt: new Date(),
        createdAt: new Date(madeAt),
        amount: 18_400,
        currency: "EUR",
        due: "changed",
        ...more,
      };
      return rig.db.prisma.watchedOrder.upsert({ where: { key }, create: { key, ...said }, update: said });
    },
  };
}

test("faults become cases, which close when the shop puts them right, and a repeat writes nothing", async () => {
  const rig = await createRig();
  const { pay, book, refund } = recordsOn(rig);
  await Promise.all([
    ...[pay("pi_1", "#ok-1"), book("B1", "OK-1")],
    ...[pay("pi_2", "twice"), pay("pi_3", "twice"), book("B2", "TWICE")],
    ...[pay("pi_4", "rooms"), book("B3", "ROOMS"), book("B4", "ROOMS")],
    pay("pi_5", "unbooked"),
    book("B5", "UNPAID"),
    pay("pi_6", "young", { madeAt: rig.engine.now() - MINUTE }),
    pay("pi_7", null, { status: "held", holdExpiresAt: rig.engine.now() + 6 * HOUR }),
  ]);
  await matchAll(rig);
  expect(await watchedCases(rig)).toEqual(["hold_lapsing 18400", "rooms booked_twice 15200"]);

  await coverAndMatch(rig);
  expect((await watchedCases(rig)).toSorted()).toEqual([
    "UNPAID booked_unpaid 15200",
    "hold_lapsing 18400",
    "rooms booked_twice 15200",
    "twice charged_twice 18400",
    "unbooked paid_unbooked 18400",
  ]);
  expect(await reportOf(rig.db, [], "UTC")).toMatchObject({ ordersChecked: 6, waiting: 1 });
  const revisions = () => rig.db.prisma.order.findMany({ select: { revision: true }, orderBy: { id: "asc" } });
  const before = await revisions();
  await pay("pi_2", "twice");
  await coverAndMatch(rig);
  expect([before.length, await revisions()]).toEqual([7, before]);

  await Promise.all([
    refund("re_1", "pi_3"),
    book("B4", "ROOMS", { status: "cancelled", cost: eur(0) }),
    book("B6", "UNBOOKED"),
  ]);
  await rig.pass({ id: "ord_none" }, HOUR);
  await coverAndMatch(rig);
  expect((await watchedCases(rig)).toSorted()).toEqual([
    "UNPAID booked_unpaid 15200",
    "hold_lapsing 18400",
    "young paid_unbooked 18400",
  ]);
  expect(await rig.control.requests()).toEqual([]);
});

test("a twin that is newer than the list of refunds is found once that list has caught up", async () => {
  const rig = await createRig();
  const { pay, book } = recordsOn(rig);
  const madeAt = rig.engine.now() + MINUTE;
  await Promise.all([pay("pi_1", "twice", { madeAt: madeAt - HOUR }), pay("pi_2", "twice", { madeAt })]);
  await book("B1", "TWICE");
  await coverAndMatch(rig);
  expect(await watchedCases(rig)).toEqual([]);
  await addCoverage(rig.db, "stripe", "refunds", { from: madeAt - DAY, until: madeAt + MINUTE });
  await matchAll(rig);
  expect(await watchedCases(rig)).toEqual(["twice charged_twice 18400"]);
});

test("records are linked by the shop's ids, and by a suggestion only once a person accepts it", async () => {
  const rig = await createRig();
  const { pay, book, shop } = recordsOn(rig);
  await Promise.all([
    ...[shop("BY-ID", { paymentId: "pi_1", supplierReference: "B1" }), pay("pi_1", null), book("B1", "SOMETHING ELSE")],
    ...[shop("LIKELY", { amount: 9900 }), pay("pi_2", null, { amount: eur(9900) }), book("B2", "LIKELY")],
    pay("pi_3", null, { amount: eur(4200) }),
  ]);
  await coverAndMatch(rig, { orders: true });
  expect([await watchedCases(rig), await questions(rig)]).toEqual([
    ["no_order 4200"],
    ["LIKELY booked_unpaid B2,pi_2"],
  ]);

  const record = { provider: "stripe", kind: "payment", id: "pi_2" };
  expect(await decideSuggestion(rig.db.prisma, record, "BY-ID", true)).toBe(false);
  expect(await decideSuggestion(rig.db.prisma, record, "LIKELY", false)).toBe(true);
  await matchAll(rig);
  expect((await watchedCases(rig)).toSorted()).toEqual([
    "LIKELY booked_unpaid 15200",
    "no_order 4200",
    "no_order 9900",
  ]);
});

test("a record with no number makes a question of a fault only if it fits by name, time and amount", async () => {
  const rig = await createRig();
  const { pay, book, shop, madeAt } = recordsOn(rig);
  const ann = { firstName: "Ann", lastName: "O'Neil" };
  const inName = (lastName: string) => ({ holder: { firstName: "Bo", lastName } });
  await Promise.all([
    ...[book("B1", "FITS", { holder: ann }), pay("pi_1", null, { guest: { email: "ann.oneil84@example.com" } })],
    ...[book("B2", "STRANGER", inName("Lind")), pay("pi_2", null)],
    ...[book("B5", "DECLINED", { holder: ann }), pay("pi_5", "DECLINED", { status: "declined" })],
    ...[book("B3", "LATE", inName("Berg")), pay("pi_3", null, { guest: inName("Berg").holder, madeAt: madeAt + DAY })],
    ...[book("B4", "SMALL", inName("Ek")), pay("pi_4", null, { guest: inName("Ek").holder, amount: eur(900) })],
  ]);
  await coverAndMatch(rig);
  expect(await questions(rig)).toEqual(["FITS booked_unpaid B1,pi_1"]);
  expect(await watchedCases(rig)).toEqual(
    ["DECLINED", "LATE", "SMALL", "STRANGER"].map((name) => `${name} booked_unpaid 15200`),
  );

  // Two payments fit its amount, so no link is suggested, and the one in its guest's name is not called orderless.
  await shop("FITS");
  await coverAndMatch(rig, { orders: true });
  expect(await questions(rig)).toEqual(["FITS booked_unpaid B1,pi_1", "null no_order pi_1,B1"]);
  await shop("FITS", { paymentId: "pi_1" });
  await matchAll(rig);
  expect(await questions(rig)).toEqual([]);
});

test("a name that many orders share makes no question of a fault", async () => {
  const rig = await createRig();
  const { pay, book } = recordsOn(rig);
  const guest = { firstName: "Test", lastName: "Guest" };
  await Promise.all([
    ...["SOUND", "UNPAID-1", "UNPAID-2"].map((number) => book(number, number, { holder: guest })),
    ...[pay("pi_1", "SOUND", { guest }), pay("pi_2", null, { guest })],
    ...[pay("pi_3", "UNBOOKED", { guest }), book("B1", null, { holder: guest })],
  ]);
  await coverAndMatch(rig);
  expect([await watchedCases(rig), await questions(rig)]).toEqual([
    ["UNBOOKED paid_unbooked 18400", "UNPAID-1 booked_unpaid 15200", "UNPAID-2 booked_unpaid 15200"],
    [],
  ]);
});

test("the shop's other orders show what two rooms cost in another currency, and what is too much for one", async () => {
  const rig = await createRig();
  const { pay, book } = recordsOn(rig);
  const francs = (amount: number) => ({ amount: { amount, currency: "CHF" } });
  await Promise.all([
    ...Array.from({ length: 40 }, (_, n) => [
      pay(`pi_${n}`, `N${n}`, n % 2 ? francs(17_000) : {}),
      book(`B${n}`, `N${n}`),
    ]).flat(),
    ...[pay("pi_a", "ROOMS", francs(34_000)), book("Ba1", "ROOMS"), book("Ba2", "ROOMS")],
    ...[pay("pi_b", "TWICE", francs(17_000)), book("Bb1", "TWICE"), book("Bb2", "TWICE")],
    ...[pay("pi_c", "STAYS", { amount: eur(36_800) }), book("Bc", "STAYS")],
  ]);
  await coverAndMatch(rig);
  expect([await watchedCases(rig), await questions(rig)]).toEqual([
    ["TWICE booked_twice 15200"],
    ["STAYS paid_unbooked pi_c"],
  ]);
});

test("a guest who is charged once by each checkout is found", async () => {
  const rig = await createRig();
  await rig.place({ clientReference: "basket-9" });
  await recordsOn(rig).pay("pi_1", "basket-9");
  await coverAndMatch(rig);
  expect(await watchedCases(rig)).toEqual(["basket-9 charged_twice 18400"]);
});

test("an order that only looks at fault waits to be listed with the sound ones, and keeps its guest until then", async () => {
  const rig = await createRig();
  const { pay, book, refund, shop } = recordsOn(rig);
  await coverAndMatch(rig);
  const guest = { email: "ana@example.com" };
  await Promise.all([
    ...[pay("pi_1", "MENDED", { guest }), pay("pi_2", "MENDED"), book("B1", "MENDED")],
    ...[pay("pi_3", "TWICE"), pay("pi_4", "TWICE"), book("B2", "TWICE")],
    ...[pay("pi_5", "GONE"), book("B3", "GONE")],
  ]);
  await Promise.all([refund("re_1", "pi_2"), refund("re_2", "pi_5")]);
  await shop("TWICE", { paymentId: "pi_3", supplierReference: "B2" });
  await shop("GONE", { paymentId: "pi_5", supplierReference: "B3" });

  expect(await matchAll(rig, { listAtOnce: 0 })).toBe(1);
  expect(await watchedCases(rig)).toEqual([expect.stringMatching(/^GONE /), expect.stringMatching(/^TWICE /)]);
  expect(await matchAll(rig)).toBe(0);
  const listed = await rig.db.prisma.order.findFirstOrThrow({ where: { clientReference: "MENDED" } });
  expect(listed.terms).toMatchObject({ guest });
});
