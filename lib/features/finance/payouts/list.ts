import type { ReadPage } from "../../../connectors/contract";
import { HOUR_MS } from "../../../orders/durations";
import { providerLabel, sentence } from "../../../orders/wording";
import { RequestError } from "../../../platform/calls/outcome";
import type { EngineContext } from "../../context";
import { ListReader } from "../../list-reader";
import type { Told } from "./merge";
import { endReading, payoutsAt, type Reading } from "./readings";
import { storedRow } from "./rows";
import { savePayout } from "./save";

interface Options {
  since: number;
  /** Leaves the rows of payouts that already add up, which never change. */
  onlyNew?: boolean;
}

/** Reads the provider's payouts from its API. Each is stored as soon as it is read. */
export async function reconcilePayouts(
  context: EngineContext,
  provider: string,
  { since, onlyNew }: Options,
): Promise<Reading> {
  const { db, engine } = context;
  const { api } = payoutsAt(context, provider);
  const name = providerLabel(provider);
  if (!api)
    throw new RequestError(
      "invalid",
      `${name} has no list of payouts. Import its report with onceover payouts import.`,
    );
  const reader = new ListReader(engine.traffic, provider);
  const { signal } = new AbortController();
  const notes: string[] = [];

  const readAll = async <Row>(first: ReadPage<Row>, what: string): Promise<{ rows: Row[]; isWhole: boolean }> => {
    const rows: Row[] = [];
    const earlier = notes.length;
    for await (const page of reader.pages(first, signal)) {
      if (page.outcome === "succeeded") {
        rows.push(...page.value.rows);
        if (page.value.unreadable) notes.push(`${what} is incomplete: some of it could not be understood.`);
      } else {
        const forbidden = `The ${name} key needs read access to ${api.needs}.`;
        notes.push(`${what} is incomplete. ${page.evidence?.status === 403 ? forbidden : sentence(page.detail)}`);
      }
    }
    return { rows, isWhole: notes.length === earlier };
  };

  const at = engine.now();
  // The provider's clock can be ahead of ours.
  const listed = await readAll(api.list({ since, until: at + HOUR_MS }), "The list of payouts");
  const payouts = [...new Map(listed.rows.map((payout) => [payout.id, payout])).values()].reverse();
  payouts.sort((left, right) => left.madeAt - right.madeAt);
  const where = {
    provider,
    itemised: "complete",
    net: { equals: db.prisma.payout.fields.amount },
    madeAt: { gte: new Date(since) },
  };
  const settled = new Set(onlyNew ? (await db.prisma.payout.findMany({ where })).map(({ id }) => id) : []);
  for (const { rows: first, ...payout } of payouts) {
    const told: Told = { ...payout, stated: true, rows: [], extent: typeof first === "string" ? first : "unread" };
    if (typeof first !== "string" && !settled.has(payout.id)) {
      const { rows, isWhole } = await readAll(first, "A payout's list of rows");
      const own = rows.filter(({ gross }) => gross.currency === payout.amount.currency);
      told.rows = own.map((row) => storedRow(provider, payout.id, row));
      told.extent = isWhole && own.length === rows.length ? "whole" : "incomplete";
    }
    await savePayout(context, provider, told);
  }
  const complete = notes.length === 0;
  if (payouts.some(({ rows }) => rows === "manual"))
    notes.push(
      `${name} does not itemise a payout that was made by hand, so no capture from before one is called missing.`,
    );
  if (payouts.some(({ rows }) => rows === "waiting")) notes.push(`${name} has yet to itemise a payout.`);
  return endReading(context, provider, payouts, {
    complete,
    notes,
    at: new Date(at),
    since: listed.isWhole ? new Date(since) : undefined,
  });
}
