import type { EngineContext } from "../../features/context";
import { reconcilePayouts } from "../../features/finance/payouts/list";
import { importPayouts } from "../../features/finance/payouts/report";
import type { Partner } from "../../features/partners/partners";
import { HOUR_MS } from "../../orders/durations";
import { textFile } from "../../platform/tables/files";
import { DAY_MS, HOTELS } from "../catalogue";
import type { SandboxControl } from "../control";
import { currencyPaidFor, HOME_CURRENCY } from "../payouts/movements";
import { pick } from "./guests";
import { Scene, type Stage } from "./scene";

/** A few orders from a finished month, all paid out, with four differences for finance to find. */

const AT_ADYEN = { paymentProvider: "adyen", paymentMethod: "adyen_visa", customer: "shopper-1" } as const;

/** So that one bank statement holds the whole month. */
const PAID_IN_EUROS = HOTELS.filter(({ nightly }) => currencyPaidFor(nightly) === HOME_CURRENCY);

/**
 * The month before last, so that it can be closed on any day. Last month can hold the stuck orders of the last two days,
 * and the faults of the other shop's four weeks.
 */
function startOfFinishedMonth(): number {
  const today = new Date();
  return Date.UTC(today.getUTCFullYear(), today.getUTCMonth() - 2);
}

export async function tellFinishedMonth(stage: Stage, partners: Partner[]): Promise<void> {
  const { clock, control } = stage;
  const start = startOfFinishedMonth();
  function goTo(day: number, hour: number): void {
    clock.now = start + (day - 1) * DAY_MS + hour * HOUR_MS;
  }
  // At the second supplier, so that the first's sample statement holds only recent bookings.
  async function sell(day: number, hour: number, more = {}): Promise<Scene> {
    goTo(day, hour);
    const scene = new Scene(stage, pick(partners), PAID_IN_EUROS);
    await scene.bookAtRapid("ok", more);
    return scene;
  }

  const [lost, short] = [await sell(2, 10), await sell(3, 13)];
  await sell(4, 9);
  await sell(5, 19, AT_ADYEN);
  goTo(8, 6);
  await control.payOut({
    provider: "stripe",
    slips: [
      { kind: "withheld", target: lost.reference },
      { kind: "short", target: short.reference, amount: 1250 },
    ],
  });

  await sell(9, 11);
  await sell(10, 20, AT_ADYEN);
  await sell(11, 15);
  goTo(15, 6);
  const [failed] = await control.payOut({ provider: "stripe" });
  await control.payOut({ provider: "adyen", slips: [{ kind: "fee", amount: 1500 }] });
  goTo(16, 6);
  if (failed) await control.failPayout(failed.id, { arrived: false });

  const cancelled = await sell(17, 12);
  await cancelled.wait(90);
  await cancelled.amend({ action: "cancel" });
  await sell(18, 18);
  goTo(22, 6);
  await control.payOut({ provider: "stripe", slips: [{ kind: "stray", amount: 8900 }] });
}

/** The bank's statement is left for a person to import. */
export async function readSamplePayouts(context: EngineContext, control: SandboxControl): Promise<void> {
  await reconcilePayouts(context, "stripe", { since: startOfFinishedMonth() });
  await importPayouts(
    context,
    "adyen",
    textFile("settlement_detail_report_batch_1.csv", await control.payoutReport("adyen")),
  );
}
