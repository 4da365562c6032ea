import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { providerFileUpload } from "../../../lib/features/watch/file-upload";
import { takeProviderFile } from "../../../lib/features/watch/files";
import { matchAll } from "../../../lib/features/watch/match";
import { saveWatching } from "../../../lib/features/watch/settings";
import { textFile } from "../../../lib/platform/tables/files";
import { createDatabase } from "../../support/database";
import { placesHolding } from "../../support/everywhere";
import { runOnceover } from "../../support/onceover";
import { createRig, type Rig } from "../../support/rig";
import { attemptAs } from "../support/desk";
import { watchedCases } from "./support";

async function watching() {
  const rig = await createRig({ webhooks: true });
  await saveWatching(rig.db.prisma, { orderField: "order_id" });
  return rig;
}

/** As the shop's own checkout would charge. */
async function chargeAtStripe({ sandbox: { stripe } }: Rig, number: string) {
  const post = async (path: string, form = {}) => {
    const headers = { authorization: `Bearer ${stripe.secretKey}` };
    return (
      await fetch(`${stripe.baseUrl}/v1/payment_intents${path}`, {
        method: "POST",
        headers,
        body: new URLSearchParams(form),
      })
    ).json();
  };
  const { id } = await post("", {
    amount: "18400",
    currency: "eur",
    capture_method: "manual",
    "metadata[order_id]": number,
    "metadata[note]": "Zelda",
  });
  await post(`/${id}/confirm`, { payment_method: "pm_card_visa" });
  await post(`/${id}/capture`);
  return id;
}

async function chargeAtAdyen({ sandbox: { adyen } }: Rig, reference: string) {
  const amount = { value: 18_400, currency: "EUR" };
  const post = async (path: string, body: object) => {
    const json = JSON.stringify({ merchantAccount: adyen.merchantAccount, amount, ...body });
    return (
      await fetch(adyen.baseUrl + path, {
        method: "POST",
        headers: { "x-api-key": adyen.apiKey, "content-type": "application/json" },
        body: json,
      })
    ).json();
  };
  const { pspReference } = await post("/payments", {
    ...{ reference, returnUrl: "https://shop.example/", additionalData: { manualCapture: "true" } },
    ...{
      paymentMethod: { type: "scheme", storedPaymentMethodId: "adyen_visa" },
      shopperReference: "s-1",
      recurringProcessingModel: "CardOnFile",
    },
  });
  await post(`/payments/${pspReference}/captures`, { reference: "capture-1" });
  return pspReference;
}

describe("events", () => {
  test.each([
    ["Stripe", chargeAtStripe],
    ["Adyen", chargeAtAdyen],
  ])(
    "from %s show a double charge with no scan, in any order, and its refund closes the case",
    async (_name, charge) => {
      const rig = await watching();
      await rig.control.disturbEvents({ held: true });
      const [, second] = [await charge(rig, "web-7"), await charge(rig, "web-7"), await charge(rig, "web-8")];
      await rig.control.replayEvents();
      await rig.control.disturbEvents({ held: false });
      await expect.poll(() => watchedCases(rig)).toEqual(["web-7 charged_twice 18400"]);

      await rig.control.refundInDashboard(second, 18_400);
      await expect.poll(() => watchedCases(rig)).toEqual([]);
      // Only the evidence of an order's own look-up has it, where erasure reaches.
      expect((await placesHolding(rig.db, ["Zelda"])).filter((place) => place !== "calls.answer")).toEqual([]);
    },
  );

  test("that are applied side by side keep both charges, though the earlier reading reaches the order last", async () => {
    const rig = await watching();
    const watch = rig.engine.watch.bind(rig.engine);
    const readings: Parameters<typeof watch>[] = [];
    vi.spyOn(rig.engine, "watch").mockImplementation((...reading) => {
      readings.push(reading);
      return watch(...reading);
    });
    await chargeAtStripe(rig, "web-7");
    await expect.poll(() => readings.length).toBeGreaterThan(0);
    await chargeAtStripe(rig, "web-7");
    await expect.poll(() => watchedCases(rig)).toEqual(["web-7 charged_twice 18400"]);

    const order = await watch(...(readings[0] ?? expect.fail()));
    expect(order.watch?.payments).toHaveLength(2);
    expect(await watchedCases(rig)).toEqual(["web-7 charged_twice 18400"]);
  });

  test("leave nothing of another checkout's orders while none are watched", async () => {
    const rig = await createRig({ webhooks: true });
    await Promise.all([chargeAtStripe(rig, "web-7"), chargeAtAdyen(rig, "web-7")]);
    await expect.poll(async () => (await rig.control.events()).every(({ accepted }) => accepted > 0)).toBe(true);
    expect(await placesHolding(rig.db, ["web-7"])).toEqual([]);
  });
});

describe("files", () => {
  const HEADINGS =
    "Merchant Account,Psp Reference,Merchant Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC)";
  const report = (rig: Rig, ...rows: string[]) =>
    textFile(
      "batch_4.csv",
      [HEADINGS, ...rows.map((row) => `${rig.sandbox.adyen.merchantAccount},${row}`), ""].join("\r\n"),
    );
  const settled = (n: number, number: string) =>
    `PSP000000000000${n},${number},2026-12-03 11:26:49,CET,Settled,MOD000000000000${n},EUR,,184`;

  test("Adyen's report shows a double charge, unless a later one refunds it", async () => {
    const rig = await createRig();
    const fee = ",,2026-12-03 11:26:49,CET,Fee,,,,";
    const first = report(
      rig,
      settled(1, "web-7"),
      settled(2, "web-7"),
      settled(3, "web-8"),
      settled(4, rig.referenceOf("ours")),
      fee,
    );
    expect(await takeProviderFile(rig, "adyen", first)).toMatchObject({ rows: 3 });
    await matchAll(rig);
    expect(await watchedCases(rig)).toEqual(["web-7 charged_twice 18400"]);

    await takeProviderFile(
      rig,
      "adyen",
      report(rig, "PSP0000000000002,web-7,2026-12-05 09:00:00,CET,Refunded,REF0000000000001,EUR,184.00,"),
    );
    await takeProviderFile(rig, "adyen", first);
    await matchAll(rig);
    expect(await watchedCases(rig)).toEqual([]);
  });

  test.each([
    [settled(2, "web-7").replace("Settled", "Mystery"), /Line 3 .* "Mystery" is not known/],
    [settled(2, "web-7").replace("PSP0000000000002", "8.81E+15"), /Line 3 .* spreadsheet/],
    [settled(2, "web-7").replace(/184$/, '"184,00"'), /Line 3 .* not an amount/],
    [settled(2, "web-7").slice(0, -9), /Line 3 .* columns/],
  ])("a report with the row %s is refused whole", async (row, message) => {
    const rig = await createRig();
    await expect(takeProviderFile(rig, "adyen", report(rig, settled(1, "web-7"), row))).rejects.toThrow(message);
    expect(await rig.db.prisma.watchedRecord.count()).toBe(0);
  });

  test("the scan command takes a report, with no other provider and no server", async () => {
    const [db, folder] = [await createDatabase(), await mkdtemp(join(tmpdir(), "report-"))];
    onTestFinished(() => Promise.all([db.drop(), rm(folder, { recursive: true })]).then(() => {}));
    const path = join(folder, "batch.csv");
    await writeFile(path, [HEADINGS, `Shop,${settled(1, "web-7")}`, `Shop,${settled(2, "web-7")}`, ""].join("\n"));
    const env = {
      DATABASE_URL: db.url,
      ONCEOVER_SECRET: "s".repeat(40),
      ADYEN_API_KEY: "k",
      ADYEN_MERCHANT_ACCOUNT: "Shop",
      ADYEN_HMAC_KEY: "00ff",
      ADYEN_BASE_URL: "http://127.0.0.1:1/v72",
    };
    const { stdout, stderr } = await runOnceover(["scan", "--file", `adyen=${path}`, "--json"], { env });
    expect(JSON.parse(stdout || "{}"), stderr).toMatchObject({
      complete: false,
      findings: [{ kind: "charged_twice", orderNumber: "web-7", atRisk: { amount: 18_400 } }],
    });
  });

  test("a credit on a later statement lowers a booking's cost, whichever file is uploaded first or again", async () => {
    const rig = await createRig();
    const upload = (...lines: string[]) => {
      const bytes = Buffer.from(
        ["Itinerary ID,Affiliate reference,Booking date,Amount,Currency", ...lines, ""].join("\n"),
      );
      const file = { name: "rapid.csv", size: bytes.length, body: Readable.from([bytes]) };
      return attemptAs(rig, "ops", providerFileUpload, { provider: "rapid", ...file });
    };
    const line = (id: number, amount: string) => `${id},web-${id},2026-12-03,${amount},EUR`;
    const december = [71, 72, 73, 74].map((id) => line(id, "152.00"));
    const january = [line(71, "-20.00"), line(72, "-152.00"), line(73, "-152.00"), line(73, "140.00")];
    for (const lines of [[line(74, "-2.00")], december, january, december, january])
      expect(await upload(...lines)).toMatchObject({ ok: true });
    const bookings = await rig.db.prisma.watchedRecord.findMany({ where: { kind: "booking" }, orderBy: { id: "asc" } });
    expect(bookings.map(({ status, amount }) => `${status} ${amount}`)).toEqual([
      "confirmed 13200",
      "cancelled 0",
      "confirmed 14000",
      "confirmed 15000",
    ]);
    expect(await rig.db.prisma.order.count()).toBe(4);
    expect(await upload("75,web-75,03/04/2026,152.00,EUR")).toMatchObject({
      message: expect.stringMatching(/^rapid.csv: .*day first.*--save/),
    });
  });

  test("a supplier's statement shows a double booking, and not one that was credited", async () => {
    const rig = await createRig();
    const line = (id: string, number: string, amount: string) =>
      `${id},${number},2026-12-03,2027-03-20,2027-03-22,${amount},EUR`;
    const lines = [
      line("71", "web-7", "152.00"),
      line("72", "web-7", "152.00"),
      line("73", "web-8", "152.00"),
      line("74", "web-8", "152.00"),
      line("74", "web-8", "-152.00"),
    ];
    const file = textFile(
      "december.csv",
      ["Itinerary ID,Affiliate reference,Booking date,Check-in,Check-out,Amount,Currency", ...lines, ""].join("\n"),
    );
    expect(await takeProviderFile(rig, "rapid", file)).toMatchObject({ rows: 4 });
    await matchAll(rig);
    expect(await watchedCases(rig)).toEqual(["web-7 booked_twice 15200"]);
  });
});
