import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { catchUp } from "../../lib/features/finance/ledger/catch-up";
import { daysOf, monthOf, monthSpan } from "../../lib/features/finance/ledger/months";
import { toDecimal } from "../../lib/orders/money";
import { openSession } from "../../lib/platform/database/database";
import { DAY_MS, dateOf } from "../../lib/sandbox/catalogue";
import { temporaryFolder } from "../support/folders";
import { startCluster } from "../support/global-setup";
import { monthOfOrders } from "../support/month-of-orders";
import { book, createStack, type Stack } from "../support/stack";
import { openSite } from "./pages/site";
import { timedCommand } from "./support/commands";
import { median } from "./support/median";

/** The orders' days, so that the last payout arrives within any month. */
const DAYS = 26;
const FEE = 340;
const ROUNDS = 9;
const [AIM_SECONDS, AIM_MS] = [10, 100];

const LAST_MONTH = monthOf(monthSpan(monthOf(Date.now())).from - 1);
const euros = (amount: number) => toDecimal({ amount, currency: "EUR" });

/** Copies one real checkout and its journals over last month. */
async function sell(stack: Stack, count: number) {
  const { db } = stack;
  const server = await stack.start();
  const { id, price } = await (await book(server, stack.partner.apiKey)).json();
  await server.stop();
  await catchUp(db);
  await monthOfOrders(db, count, { start: monthSpan(LAST_MONTH).from, days: DAYS });
  const session = await openSession(db.url);
  await session.query(
    `INSERT INTO journals (kind, at, currency, accounts, amounts, order_id, supplier, partner_id)
    SELECT kind, o.created_at, j.currency, accounts, amounts, o.id, j.supplier, j.partner_id FROM orders o, journals j
    WHERE j.order_id = $1 AND o.id <> $1 ORDER BY o.id`,
    [id],
  );
  await catchUp(db);
  await session.query("VACUUM ANALYZE");
  await session.end();
  return price.amount as number;
}

/** Stripe's report, with a payout for each day's orders, and the bank's statement of those payouts. */
async function writeFiles(count: number, price: number) {
  const { from } = monthSpan(LAST_MONTH);
  const report = [
    "automatic_payout_id,automatic_payout_effective_at_utc,balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,payment_intent_id",
  ];
  const sums = new Map<number, number>();
  const idOf = (day: number) => `po_bench${String(day).padStart(4, "0")}`;
  const arrivalOf = (day: number) => dateOf(from + (day + 2) * DAY_MS);
  for (let number = 0; number < count; number++) {
    const day = Math.floor((number * DAYS) / count);
    const [made, amounts] = [dateOf(from + day * DAY_MS), [price, FEE, price - FEE].map(euros)];
    report.push(
      `${idOf(day)},${arrivalOf(day)} 00:00:00,txn_${number},${made} 12:00:00,eur,${amounts},charge,pi_${number}`,
    );
    sums.set(day, (sums.get(day) ?? 0) + price - FEE);
  }
  const lines = [...sums].map(([day, sum]) => `${arrivalOf(day)},Stripe payout,${idOf(day)},${euros(sum)},EUR`);
  const folder = temporaryFolder();
  const paths = { report: join(folder, "payouts.csv"), bank: join(folder, "bank.csv") };
  await writeFile(paths.report, report.join("\n"));
  await writeFile(paths.bank, ["Date,Description,Reference,Amount,Currency", ...lines].join("\n"));
  return paths;
}

async function timeMonth(stack: Stack, count: number) {
  console.error(`Making a month of ${count} orders…`);
  const price = await sell(stack, count);
  const { report, bank } = await writeFiles(count, price);
  const commands = {
    "payouts import": ["payouts", "import", report, "--provider", "stripe"],
    "bank import": ["bank", "import", bank],
    close: ["close", LAST_MONTH],
  };
  let total = 0;
  console.log(`A month of ${count} orders, each command from its start to its exit`);
  for (const [name, args] of Object.entries(commands)) {
    const { ended, seconds, megabytes } = await timedCommand(args, stack.env);
    if (ended.code !== 0) throw new Error(`${name} failed: ${ended.stdout.slice(0, 1000)}${ended.stderr}`);
    console.log(`${name.padEnd(16)}${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`);
    total += seconds;
  }
  const { prisma } = stack.db;
  const tied = await prisma.payoutRow.count({ where: { tie: "order" } });
  const balances = (await prisma.closedMonth.findFirstOrThrow()).balances as { account: string; amount: number }[];
  const banked = balances.find(({ account }) => account === "bank")?.amount;
  if (tied !== count || banked !== count * (price - FEE)) throw new Error(`It tied ${tied} rows, and banked ${banked}`);
  console.log(`${"In all".padEnd(16)}${total.toFixed(2)} s (target: under ${AIM_SECONDS} at 100,000 orders)\n`);
}

async function timePages(orders: number) {
  const site = await openSite(orders);
  const { from, to } = daysOf(LAST_MONTH);
  const parts = ["", "/close", "/payouts", "/bank", "/suppliers"].map((part) => `${part}?month=${LAST_MONTH}`);
  const rows = [`account=sales&kind=refund&from=${from}&to=${to}`, `supplier=rapid&from=${from}&to=${to}`];
  const pages = [
    ...parts,
    "/close",
    "/suppliers/queries",
    "/partners",
    "/ledger",
    ...rows.map((one) => `/ledger/rows?${one}`),
  ];
  try {
    console.log(`With ${orders} orders, the median of ${ROUNDS} after one to warm up (target: under ${AIM_MS} ms)`);
    for (const path of pages.map((page) => `/finance${page}`)) {
      const times: number[] = [];
      for (let round = 0; round <= ROUNDS; round++)
        times.push(await site.time({ name: path, path, caller: "finance" }));
      console.log(`${median(times.slice(1)).toFixed(1).padStart(8)} ms  ${path}`);
    }
  } finally {
    await site.close();
  }
}

export async function run({ month, orders, only }: { month: number; orders: number; only?: "month" | "pages" }) {
  if (only !== "pages") {
    const tearDown = await startCluster({ durable: true });
    const stack = await createStack();
    try {
      await timeMonth(stack, month);
    } finally {
      await stack.close();
      await tearDown();
    }
  }
  if (only !== "month") await timePages(orders);
}
