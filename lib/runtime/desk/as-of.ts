import { z } from "zod";
import { type Balances, balancesBetween, openOrdersAt, ordersAt, type PastOrder } from "../../audit/as-of";
import { DAY_MS } from "../../model/durations";
import { PAGE_SIZE } from "../../store/reads/paging";
import { amountColumn, type Column, textColumn, timeColumn } from "./csv";
import type { Entry } from "./entry";
import { type Export, inBatches, type Sheet, sheet } from "./export";
import { periodInput } from "./inputs";

export type { Balance } from "../../audit/as-of";

const input = z.object({ ...periodInput, time: z.iso.time("must be a time such as 18:30").optional() });
type Input = z.output<typeof input>;

export interface AsOf extends Balances {
  from: number;
  moment: number;
  /** The oldest of those that were open. */
  openOrders: (Omit<PastOrder, "since"> & { since: number })[];
}

/** The end of the day `to`, or a time in it, in UTC. The future is answered as now. */
function momentOf({ to, time }: Input, now: number): number {
  const end = to ?? (Math.floor(now / DAY_MS) + 1) * DAY_MS;
  return Math.min(Math.floor(now), time ? end - DAY_MS + Date.parse(`1970-01-01T${time}Z`) : end);
}

export const asOf: Entry<Input, AsOf> = {
  permission: "read",
  input,
  async handle({ db, engine }, _staff, asked): Promise<AsOf> {
    const moment = momentOf(asked, engine.now());
    const from = Math.min(
      moment,
      asked.from ?? Date.parse(new Date(moment - 1).toISOString().replace(/-\d\dT.*/, "-01")),
    );
    const [balances, open] = await Promise.all([
      balancesBetween(db, from, moment),
      openOrdersAt(db, moment, PAGE_SIZE),
    ]);
    return { ...balances, from, moment, openOrders: open.map((order) => ({ ...order, since: +order.since })) };
  },
};

export const asOfExport: Export<Input> = {
  permission: "read",
  input,
  async handle({ db, engine }, _staff, asked): Promise<Sheet> {
    const moment = momentOf(asked, engine.now());
    const columns: Column<PastOrder>[] = [
      timeColumn("As of", () => moment),
      textColumn("Order", (row) => row.id),
      textColumn("Reference", (row) => row.reference),
      textColumn("State", (row) => row.state),
      timeColumn("Since", (row) => row.since),
      amountColumn("Price", (row) => row),
      textColumn("Currency", (row) => row.currency),
      textColumn("State now", (row) => row.stateNow),
    ];
    return sheet(
      columns,
      inBatches(({ after = "", size = PAGE_SIZE }) => ordersAt(db, moment, after, size)),
    );
  },
};
