import { compareWithList, RECENT_DAYS } from "../../features/reconciliation/lists";
import { createRun, type RunContext } from "../../features/reconciliation/runs";
import { compareWithStatement } from "../../features/reconciliation/statements";
import { type Money, toDecimal } from "../../orders/money";
import type { Staff } from "../../orders/roles";
import type { Database } from "../../platform/database/database";
import { textFile } from "../../platform/tables/files";
import { DAY_MS, dateOf } from "../catalogue";
import { DEFAULT_SUPPLIER, type SandboxControl } from "../control";
import type { BookingRecord } from "../records";

const HEADINGS = "Booking no;Agency reference;Booked on;Hotel;Arrival;Departure;Status;Net amount;Currency";

type Slip = (booking: BookingRecord) => BookingRecord[];

function overcharged(extra: number): Slip {
  return (booking) => [{ ...booking, cost: { ...booking.cost, amount: booking.cost.amount + extra } }];
}

/** What the sandbox's supplier gets wrong, each on one ordinary order. */
const SLIPS: Slip[] = [
  overcharged(1250),
  () => [],
  (booking) => [booking, booking],
  (booking) => [{ ...booking, status: "cancelled", cost: { ...booking.cost, amount: 0 } }],
  (booking) => [{ ...booking, checkOut: dateOf(Date.parse(booking.checkOut) + DAY_MS) }],
  overcharged(4000),
  (booking) => [booking, { ...booking, id: "102-4410057", reference: "PHONE DESK" }],
];

/** So that trying the sample finds something new, as well as what is already known. */
const NEWER_SLIPS: Slip[] = [overcharged(800), overcharged(2150)];

function continental(cost: Money): string {
  return toDecimal(cost).replace(".", ",");
}

function lineOf({ id, reference, createdAt, hotel, checkIn, checkOut, status, cost }: BookingRecord): string {
  const [booked, arrival, departure] = [dateOf(createdAt), checkIn, checkOut].map((day) =>
    day.split("-").reverse().join("."),
  );
  return [id, reference, booked, hotel, arrival, departure, status, continental(cost), cost.currency].join(";");
}

/** The default supplier's books as its accounts department would send them, with its slips. */
export async function sampleStatement(
  { pool }: Database,
  control: SandboxControl,
  slips = [...SLIPS, ...NEWER_SLIPS],
): Promise<string> {
  const { rows } = await pool.query<{ reference: string }>(
    `SELECT reference FROM orders o WHERE state = 'confirmed' AND supplier = $2 AND terms ->> 'atHotel' IS NULL AND NOT EXISTS (
      SELECT FROM calls WHERE order_id = o.id AND (outcome <> 'succeeded' OR step LIKE 'find%'))
    ORDER BY id LIMIT $1`,
    [slips.length, DEFAULT_SUPPLIER],
  );
  const atHotel = await pool.query<{ reference: string }>(
    "SELECT reference FROM orders WHERE terms ->> 'atHotel' = 'true'",
  );
  const { bookings } = await control.books();
  const billed = bookings
    // A request is not billed yet, and a stay that the guest pays at the hotel never is.
    .filter(({ provider, status }) => provider === DEFAULT_SUPPLIER && status !== "pending")
    .filter((booking) => !atHotel.rows.some(({ reference }) => reference === booking.reference))
    .flatMap(
      (booking) => slips[rows.findIndex(({ reference }) => reference === booking.reference)]?.(booking) ?? booking,
    );
  return ["Sandbox supplier: statement of account", "", HEADINGS, ...billed.map(lineOf), ""].join("\r\n");
}

/** One scheduled comparison with the payments, and one statement that an operator has imported. */
export async function compareSamples(context: RunContext, control: SandboxControl, actor: Staff): Promise<void> {
  const { db, engine } = context;
  const payments = { provider: "stripe", source: "payments", actor: { type: "system" } } as const;
  await compareWithList(context, await createRun(db.prisma, engine.now(), payments), RECENT_DAYS);

  const period = { from: dateOf(engine.now() - 3 * DAY_MS), to: dateOf(engine.now()) };
  const file = textFile(`statement-${period.to}.csv`, await sampleStatement(db, control, SLIPS));
  const run = await createRun(db.prisma, engine.now(), {
    provider: DEFAULT_SUPPLIER,
    source: "statement",
    actor,
    fileName: file.name,
  });
  await compareWithStatement(context, run, { file, period, mapping: { columns: {} }, tolerance: "0" });
}
