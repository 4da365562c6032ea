import { randomInt, randomUUID } from "node:crypto";
import { catchUp } from "../../lib/features/finance/ledger/catch-up";
import { type NewJournal, postJournals } from "../../lib/features/finance/ledger/post";
import { findJournals } from "../../lib/features/finance/ledger/queries";
import { readBalances, readMonthTotals } from "../../lib/features/finance/ledger/totals";
import { transfer } from "../../lib/orders/accounts";
import { DAY_MS } from "../../lib/orders/durations";
import { coalesce } from "../../lib/platform/database/coalesce";
import { type Database, withoutLimits } from "../../lib/platform/database/database";
import { createDatabase } from "../support/database";
import { startCluster } from "../support/global-setup";
import { median } from "./support/median";

const ACCOUNTS = 50;
const CLIENTS = 64;
const READS = 9;
/** As many as a read may find unfolded. */
const TAIL = 5000;

/** A cost and a sale for each order, a refund for one in 20 and a dispute for one in 500. */
const FILL = `
  INSERT INTO journals (kind, at, currency, accounts, amounts, order_id, supplier, partner_id)
  SELECT kind, now() - (1 - n::float8 / $1) * interval '365 days', (ARRAY['EUR', 'EUR', 'GBP', 'USD'])[n % 4 + 1],
    ARRAY[debit, credit], ARRAY[amount, -amount], 'ord_' || lpad(n::text, 24, '0'), supplier, partner
  FROM generate_series(1, $1::int) AS n,
    LATERAL (SELECT (ARRAY['hotelbeds', 'rapid', 'http'])[n % 3 + 1] AS supplier, 'ptn_' || n % 23 AS partner) AS parties,
    LATERAL (SELECT CASE n % 7 WHEN 0 THEN 'partner:' || partner WHEN 1 THEN 'provider:adyen' ELSE 'provider:stripe' END AS collector) AS paid,
    LATERAL (VALUES ('cost', 'cost', 'supplier:' || supplier, 15200, 1), ('sale', collector, 'sales', 18400, 1),
      ('refund', 'sales', collector, 5000, 20), ('dispute', 'disputes', collector, 18400, 500)) AS j (kind, debit, credit, amount, every)
  WHERE n % every = 0 ORDER BY n`;

/** The usual design: one call locks both accounts in order, moves their balances, and writes a transfer and two entries. */
const PLAIN_LEDGER = `
  CREATE TABLE plain_accounts (id int PRIMARY KEY, balance bigint NOT NULL DEFAULT 0);
  CREATE TABLE plain_transfers (id bigserial PRIMARY KEY, source text UNIQUE, at timestamptz NOT NULL DEFAULT now());
  CREATE TABLE plain_entries (id bigserial PRIMARY KEY, transfer_id bigint NOT NULL, account_id int NOT NULL, amount bigint NOT NULL);
  CREATE INDEX ON plain_entries (account_id);
  INSERT INTO plain_accounts SELECT generate_series(0, ${ACCOUNTS - 1});
  CREATE FUNCTION plain_transfer(key text, debit int, credit int, moved bigint) RETURNS void LANGUAGE plpgsql AS $$
  DECLARE made bigint;
  BEGIN
    PERFORM FROM plain_accounts WHERE id IN (debit, credit) ORDER BY id FOR UPDATE;
    UPDATE plain_accounts SET balance = balance + CASE id WHEN debit THEN moved ELSE -moved END WHERE id IN (debit, credit);
    INSERT INTO plain_transfers (source) VALUES (key) RETURNING id INTO made;
    INSERT INTO plain_entries (transfer_id, account_id, amount) VALUES (made, debit, moved), (made, credit, -moved);
  END $$`;

type Post = (debit: number, credit: number) => Promise<unknown>;

/** Each client waits until its transfer is on disk. The time includes `finish`. */
async function rate(post: Post, seconds: number, finish: () => Promise<unknown> = async () => {}) {
  const started = performance.now();
  let count = 0;
  const client = async () => {
    for (; performance.now() < started + seconds * 1000; count++) {
      const debit = randomInt(ACCOUNTS);
      await post(debit, (debit + randomInt(1, ACCOUNTS)) % ACCOUNTS);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  await finish();
  return count / ((performance.now() - started) / 1000);
}

function journal(debit: number, credit: number): NewJournal {
  const lines = transfer(`partner:${debit}`, `partner:${credit}`, 100);
  return { source: randomUUID(), kind: "adjustment", at: Date.now(), currency: "EUR", lines };
}

async function comparePosting(db: Database, rounds: number, seconds: number) {
  await db.pool.query(PLAIN_LEDGER);
  const plain: Post = (debit, credit) =>
    db.pool.query({
      name: "plain",
      text: "SELECT plain_transfer($1, $2, $3, 100)",
      values: [randomUUID(), debit, credit],
    });
  // Concurrent transfers share a write, as concurrent checkouts do.
  const post = coalesce(async (journals: NewJournal[]) => {
    await db.prisma.$transaction((transaction) => postJournals(transaction, journals));
    return journals.map(() => true);
  });
  const [theirs, ours]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    theirs.push(await rate(plain, seconds));
    ours.push(
      await rate(
        (debit, credit) => post(journal(debit, credit)),
        seconds,
        () => catchUp(db),
      ),
    );
  }
  console.log(`
Transfers a second, from ${CLIENTS} clients over ${ACCOUNTS} accounts (median of ${rounds})
One transaction each    ${median(theirs).toFixed(0)}
Onceover, with totals   ${median(ours).toFixed(0)}, ${(median(ours) / median(theirs)).toFixed(2)} times that (target: 2)`);
}

async function timeReads(db: Database) {
  const earlier = Date.now() - 100 * DAY_MS;
  const day = new Date(earlier).toISOString().slice(0, 10);
  const reads = {
    Balances: () => readBalances(db),
    "Balances at a date": () => readBalances(db, day),
    "A month's totals": () => readMonthTotals(db, day.slice(0, 7)),
    "A busy account's rows": () => findJournals(db, { account: "sales", currency: "EUR" }),
    "A rare account's rows": () => findJournals(db, { account: "disputes", until: earlier }),
  };
  for (const [name, read] of Object.entries(reads)) {
    const times: number[] = [];
    for (let round = 0; round < READS; round++) {
      const started = performance.now();
      if ((await read()).length === 0) throw new Error(`${name} found nothing`);
      times.push(performance.now() - started);
    }
    console.log(`${name.padEnd(24)}${median(times).toFixed(1)} ms`);
  }
}

export async function run({ orders, rounds, seconds }: { orders: number; rounds: number; seconds: number }) {
  const tearDown = await startCluster({ durable: true });
  const db = await createDatabase();
  try {
    console.error(`Posting ${orders} orders…`);
    await withoutLimits(db, async ({ pool }) => {
      await pool.query(FILL, [orders]);
      await pool.query("VACUUM ANALYZE journals");
    });
    await catchUp(db);
    await db.pool.query("VACUUM ANALYZE daily_totals, monthly_totals");
    const tail = Array.from({ length: TAIL }, (_, index) => journal(index % 7, 7));
    await db.prisma.$transaction((transaction) => postJournals(transaction, tail));
    console.log(`With ${orders} orders, and ${TAIL} journals not yet in the totals (target: under 100 ms)`);
    await timeReads(db);
    await comparePosting(db, rounds, seconds);
  } finally {
    await db.drop();
    await tearDown();
  }
}
