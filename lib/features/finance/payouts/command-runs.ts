import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import { DAY_MS } from "../../../orders/durations";
import { formatMoney } from "../../../orders/money";
import { flags } from "../../../platform/calls/inputs";
import { openFile } from "../../../platform/tables/files";
import type { Terminal } from "../../command";
import type { EngineContext } from "../../context";
import { reconcilePayouts } from "./list";
import { resultOf } from "./queries";
import type { Reading } from "./readings";
import { importPayouts } from "./report";
import { FINDINGS } from "./shared";

interface Options {
  provider: string;
  sandbox: boolean;
  json: boolean;
}

const MOST_LISTED = 50;

async function print({ db }: EngineContext, reading: Reading, json: boolean): Promise<void> {
  const result = await resultOf(db, reading);
  const { payouts, findings, notes } = result;
  const lines = [
    `Payouts read: ${payouts.length}. Open findings: ${findings.length}.`,
    ...payouts.map(
      ({ id, arrivalDate, status, amount, fees, remainder }) =>
        `  ${arrivalDate}  ${id}  ${formatMoney(amount)}  ${status}, fees ${formatMoney(fees)}, remainder ${formatMoney(remainder)}`,
    ),
    ...findings
      .slice(0, MOST_LISTED)
      .map(
        ({ kind, orderId, paymentId, payoutId, detail }) =>
          `${FINDINGS[kind].label}: ${orderId ?? paymentId ?? payoutId}. ${detail}`,
      ),
    ...(findings.length > MOST_LISTED ? ["The rest are at /finance/payouts."] : []),
    ...notes,
  ];
  const text = json ? JSON.stringify(result) : lines.join("\n");
  await new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  if (!reading.complete) process.exitCode = 1;
}

export async function reconcile(options: Options & { days: string }, { openContext }: Terminal): Promise<void> {
  const count = "must be a whole number from 1 to 3660";
  const { days } = flags(z.object({ days: z.coerce.number(count).int(count).min(1, count).max(3660, count) }), options);
  const context = await openContext(options);
  const since = context.engine.now() - days * DAY_MS;
  await print(context, await reconcilePayouts(context, options.provider.toLowerCase(), { since }), options.json);
}

export async function importReport(path: string, options: Options, { openContext, lifetime }: Terminal): Promise<void> {
  const file = await openFile(path);
  lifetime.onEnd(file.close);
  const context = await openContext(options);
  const reading = await importPayouts(context, options.provider.toLowerCase(), file);
  const facts = { provider: reading.provider, payouts: reading.payoutIds.length };
  await appendSystemEntry(context.db.prisma, { kind: "payouts_imported", actor: { type: "system" }, facts });
  await print(context, reading, options.json);
}
