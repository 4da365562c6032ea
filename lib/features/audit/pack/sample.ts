import { hash } from "node:crypto";
import { idFloor } from "../../../orders/ids";
import type { Money } from "../../../orders/money";
import { ifPriced } from "../../../orders/money";
import type { State } from "../../../orders/states";
import type { Database } from "../../../platform/database/database";
import { priceAt } from "../as-of";

const ORDERS_AT_ONCE = 10_000;

/** The population is the orders placed from `from` until just before `cutOff`. It has a watched order only if that was known by then, so that a later scan changes no sample. */
export interface Draw {
  from: number;
  cutOff: number;
  seed: string;
  random: number;
  /** How many more, from the orders that a person acted on before the cut-off. */
  manual: number;
}

export interface Sample {
  population: { orders: number; manual: number; totals: (Money & { orders: number })[] };
  random: string[];
  manual: string[];
}

/** Orders are taken by lowest rank, so a larger sample with the same seed contains a smaller one. */
function rankOf(seed: string, orderId: string): string {
  return hash("sha256", `${seed}\n${orderId}`);
}

/** Keeps the ids with the lowest ranks. */
class Lowest {
  private kept: { id: string; rank: string }[] = [];

  constructor(private readonly size: number) {}

  offer(id: string, rank: string): void {
    if (this.kept.length === this.size && rank > (this.kept.at(-1)?.rank ?? "")) return;
    this.kept = [...this.kept, { id, rank }]
      .sort((left, right) => (left.rank < right.rank ? -1 : 1))
      .slice(0, this.size);
  }

  get ids(): string[] {
    return this.kept.map(({ id }) => id);
  }
}

type Member = Money & { id: string; at: Date };

async function actedOn({ prisma }: Database, members: Member[], cutOff: number): Promise<Set<string>> {
  const rows = await prisma.$queryRaw<{ stream: string }[]>`
    SELECT DISTINCT stream FROM history
    WHERE stream >= ${members[0]?.id} AND stream <= ${members.at(-1)?.id} AND kind = 'action' AND role <> 'partner'
      AND at < ${new Date(cutOff)} AND facts NOT LIKE '%"action":"check"%'`;
  return new Set(rows.map(({ stream }) => stream));
}

/** Reads the population a batch at a time. */
export async function drawSample(db: Database, draw: Draw, onProgress: (percent: number) => unknown): Promise<Sample> {
  const { from, cutOff, seed } = draw;
  const [random, manual] = [new Lowest(draw.random), new Lowest(draw.random + draw.manual)];
  const totals = new Map<string, Money & { orders: number }>();
  const counts = { orders: 0, manual: 0 };
  for (let after = idFloor("ord", from); ; ) {
    const members = await db.prisma.$queryRaw<Member[]>`
      SELECT id, ${priceAt(cutOff)} AS amount, currency, created_at AS at FROM orders o
      WHERE id > ${after} AND id < ${idFloor("ord", cutOff)} AND (state <> ${"watched" satisfies State} OR changed_at < ${new Date(cutOff)})
      ORDER BY id LIMIT ${ORDERS_AT_ONCE}`;
    const last = members.at(-1);
    if (!last) break;
    const byHand = await actedOn(db, members, cutOff);
    for (const { id, amount, currency } of members) {
      const rank = rankOf(seed, id);
      random.offer(id, rank);
      if (byHand.has(id)) manual.offer(id, rank);
      const total = totals.get(currency);
      totals.set(currency, { currency, amount: (total?.amount ?? 0) + amount, orders: (total?.orders ?? 0) + 1 });
    }
    counts.orders += members.length;
    counts.manual += byHand.size;
    after = last.id;
    await onProgress(Math.floor((100 * (+last.at - from)) / (cutOff - from)));
  }
  const byCurrency = [...totals.values()]
    .filter(ifPriced)
    .sort((left, right) => left.currency.localeCompare(right.currency));
  return {
    population: { ...counts, totals: byCurrency },
    random: random.ids,
    manual: manual.ids.filter((id) => !random.ids.includes(id)).slice(0, draw.manual),
  };
}
