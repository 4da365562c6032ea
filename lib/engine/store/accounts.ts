import type pg from "pg";
import type { JournalKind } from "../../orders/accounts";
import { type Account, creditLeft, overCreditLimit } from "../../orders/credit";
import type { Money } from "../../orders/money";
import type { FinalRefusal } from "../../orders/problems";
import { coalesce } from "../../platform/database/coalesce";
import type { Database } from "../../platform/database/database";
import type { Prisma } from "../../platform/database/generated/client";

/** Partners' accounts: the ledger's totals, what is reserved, and the limits that a commit must keep within. */

/** On a partner's account, these are its payments, and the taking back of one. An index lists them too. */
export const PAYMENT_KINDS: readonly JournalKind[] = ["bank", "payment"];

/** The journals on a partner's account. Written as the index has it. */
export const ON_ACCOUNT_SQL = "('partner:' || partner_id) = ANY (accounts)";

/** What one of those adds to the partner's debt. */
export const OWED_SQL = `(SELECT sum(line.amount) FROM unnest(accounts, amounts) AS line (account, amount)
  WHERE line.account = 'partner:' || partner_id)`;

// One statement, so that money which moves from reserved to charged is seen exactly once.
const READ = `
  SELECT p.id AS "partnerId", currency, sum(charged)::float8 AS charged, sum(refunded)::float8 AS refunded,
    sum(paid)::float8 AS paid, sum(reserved)::float8 AS reserved,
    coalesce(max(credit), (SELECT 0 FROM credit_limits WHERE partner_id = p.id LIMIT 1))::float8 AS limit
  FROM unnest($1::text[]) AS p (id), LATERAL (
    SELECT currency, CASE WHEN kind <> $2 AND kind <> ALL ($3) THEN amount ELSE 0 END AS charged,
      CASE WHEN kind = $2 THEN -amount ELSE 0 END AS refunded, CASE WHEN kind = ANY ($3) THEN -amount ELSE 0 END AS paid,
      0 AS reserved, NULL::bigint AS credit
    FROM (
      SELECT currency, kind, amount FROM monthly_totals WHERE account = 'partner:' || p.id
      UNION ALL SELECT currency, kind, ${OWED_SQL} FROM journals
      WHERE partner_id = p.id AND ${ON_ACCOUNT_SQL} AND id > (SELECT coalesce(max(folded_to), 0) FROM ledger_progress)
    ) AS posted
    UNION ALL SELECT currency, 0, 0, 0, amount, NULL FROM reservations WHERE partner_id = p.id
    UNION ALL SELECT currency, 0, 0, 0, 0, amount FROM credit_limits WHERE partner_id = p.id
  ) AS parts GROUP BY p.id, currency ORDER BY currency`;

type Client = pg.Pool | pg.PoolClient;

/** One for each currency that a partner has used, or has a limit in. */
export async function readAccounts(
  client: Client | Prisma.TransactionClient,
  partnerIds: string[],
): Promise<Account[]> {
  const values = [partnerIds, "refund" satisfies JournalKind, PAYMENT_KINDS];
  if ("$queryRawUnsafe" in client) return client.$queryRawUnsafe(READ, ...values);
  return (await client.query<Account>({ name: "read-accounts", text: READ, values })).rows;
}

/** What a request would add to its partner's account. */
export interface Claim extends Money {
  partnerId: string;
}

/** No process trusts what it read of partners longer ago than this. */
export const PARTNER_CACHE_MS = 250;

/** Read a few times a second at most, so that a partner with no limit pays nothing for the others'. */
export function createLimitedReader({ hot }: Database): (partnerId: string) => Promise<boolean> {
  let limited: Promise<Set<string>>;
  let readAt = Number.NEGATIVE_INFINITY;
  return async (partnerId) => {
    if (performance.now() - readAt > PARTNER_CACHE_MS) {
      readAt = performance.now();
      const query = { name: "limited-partners", text: "SELECT DISTINCT partner_id AS id FROM credit_limits" };
      limited = hot.query<{ id: string }>(query).then(({ rows }) => new Set(rows.map(({ id }) => id)));
    }
    return (await limited).has(partnerId);
  };
}

/** A process that freezes here holds up its partners everywhere, so its lock is soon taken from it. */
const BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'";

// The partner's row, since its limits come and go.
const LOCK = "SELECT FROM partners WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE";

/** Those that fit, first come first served, and why each of the rest does not. */
function ration<Item extends { claim: Claim }>(items: Item[], accounts: Account[]): Map<Item, FinalRefusal | null> {
  return new Map(
    items.map((item) => {
      const { partnerId, currency, amount } = item.claim;
      const own = accounts.filter((one) => one.partnerId === partnerId);
      if (own.every(({ limit }) => limit === null)) return [item, null];
      const account = own.find((one) => one.currency === currency);
      const left = (account && creditLeft(account)) ?? 0;
      if (!account || amount > left) return [item, overCreditLimit(item.claim, { limit: account?.limit ?? 0, left })];
      account.reserved += amount;
      return [item, null];
    }),
  );
}

/** Commits what fits its partner's limit, under a lock that every process takes. `write` says which were applied. */
export function createLimitedCommit<Item extends { claim: Claim }>(
  { hot }: Database,
  write: (client: Client, items: Item[]) => Promise<boolean[]>,
): (item: Item) => Promise<boolean | FinalRefusal> {
  async function writeWithinLimits(client: Client, items: Item[]): Promise<(boolean | FinalRefusal)[]> {
    const partnerIds = [...new Set(items.map(({ claim }) => claim.partnerId))];
    await client.query(LOCK, [partnerIds]);
    const results = new Map<Item, boolean | FinalRefusal>();
    for (let waiting = items; waiting.length > 0; ) {
      const verdicts = ration(waiting, await readAccounts(client, partnerIds));
      for (const [item, refusal] of verdicts) if (refusal) results.set(item, refusal);
      const fitting = waiting.filter((item) => !verdicts.get(item));
      const applied = fitting.length > 0 ? await write(client, fitting) : [];
      for (const [index, item] of fitting.entries()) results.set(item, applied[index] === true);
      // A copy of another request is not applied, and leaves its share to the rest.
      waiting = applied.includes(false) ? waiting.filter((item) => verdicts.get(item)) : [];
    }
    return items.map((item) => results.get(item) ?? false);
  }

  return coalesce(async (items: Item[]) => {
    const client = await hot.connect();
    try {
      await client.query(BEGIN);
      const results = await writeWithinLimits(client, items);
      await client.query("COMMIT");
      client.release();
      return results;
    } catch (error) {
      // Closing the connection rolls back.
      client.release(true);
      throw error;
    }
  });
}
