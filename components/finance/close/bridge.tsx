import type { ReactNode } from "react";
import { accountLabel } from "@/components/finance/ledger/wording";
import { Link } from "@/components/ui/link";
import { TONES, type ToneName } from "@/components/ui/tone";
import type { Figures, Rows, Step } from "@/lib/features/finance/close/figures";
import type { PartnerNames } from "@/lib/features/finance/ledger/views";
import { formatMoney } from "@/lib/orders/money";

const SUMS: Step["name"][] = ["sales", "received", "bank"];

const CHARGES: Record<string, string> = {
  fees: "Providers' fees",
  disputes: "Chargebacks",
  write_offs: "Write-offs",
};

/** A month moves an account by more or less. Only one that began empty is "still" holding that much. */
function heldLabel({ amount, balance, rows: { account = "" } }: Step, name: string): string {
  const isAll = amount === balance && amount >= 0;
  const change = amount < 0 ? "Less" : "More";
  if (account === "in_transit") return isAll ? "In transit" : `${change} in transit`;
  if (account.startsWith("provider:")) return `${isAll ? "Still" : change} at ${name}`;
  return `${isAll ? "Owed" : `${change} owed`} by ${account === "guests" ? "guests" : name}`;
}

function labelOf(step: Step, partners: PartnerNames): string {
  const { account = "" } = step.rows;
  const name = accountLabel(account, partners);
  return {
    sales: "Sales",
    refunds: "Refunds",
    charge: CHARGES[account] ?? `Converted ${step.amount < 0 ? "from" : "to"} other currencies`,
    supplier_write_offs: "Suppliers' part of the write-offs",
    held: heldLabel(step, name),
    received: "Reached the bank",
    paid: `Paid to ${name}`,
    bank: "Left in the bank",
  }[step.name];
}

function toneOf({ name, rows }: Step): ToneName {
  if (name === "sales" || rows.account === "exchange") return "neutral";
  if (SUMS.includes(name)) return "good";
  return name === "held" ? "info" : "caution";
}

/** Each bar starts where the one above it ended, and a sum starts from zero. */
function spansOf(steps: Step[]): [low: number, high: number][] {
  let sum = 0;
  return steps.map(({ name, amount }) => {
    const isSum = SUMS.includes(name);
    const start = isSum ? 0 : sum;
    sum = isSum ? amount : sum - amount;
    return [Math.min(start, sum), Math.max(start, sum)];
  });
}

interface BridgeProps {
  figures: Figures;
  partners: PartnerNames;
  rowsAt(rows: Rows): string;
}

export function Bridge({ figures: { steps, currency }, partners, rowsAt }: BridgeProps): ReactNode {
  const spans = spansOf(steps);
  const least = Math.min(0, ...spans.flat());
  const share = (amount: number): string => `${(100 * amount) / (Math.max(0, ...spans.flat()) - least || 1)}%`;
  return (
    <ol aria-label="From sales to the bank" className="py-1.5">
      {steps.map((step, index) => {
        const { name, amount, balance, rows } = step;
        const [low, high] = spans[index] ?? [0, 0];
        const isSum = SUMS.includes(name);
        const sign = isSum || amount === 0 ? "" : amount > 0 ? "−" : "+";
        return (
          <li key={`${name} ${rows.account}`} className={isSum && index > 0 ? "mt-1.5 border-t pt-1.5" : ""}>
            <Link
              href={rowsAt(rows)}
              className={`-outline-offset-2 grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1 px-4 py-1.5 hover:bg-sunken md:grid-cols-[15rem_minmax(0,1fr)_9rem] ${isSum ? "font-semibold" : ""}`}
            >
              <span className="wrap-anywhere">
                {labelOf(step, partners)}{" "}
                {balance !== undefined && balance !== amount && (
                  <span className="block text-faint text-xs">{formatMoney({ amount: balance, currency })} in all</span>
                )}
              </span>
              <span aria-hidden className="relative h-2 rounded-sm bg-sunken max-md:order-3 max-md:col-span-2 md:h-5">
                {amount !== 0 && (
                  <span
                    style={{ ...TONES[toneOf(step)], left: share(low - least), width: share(high - low) }}
                    className="toned absolute inset-y-0 min-w-0.5 rounded-sm bg-(--tone)"
                  />
                )}
              </span>
              <span className="text-right tabular-nums">
                {sign}
                {formatMoney({ amount: isSum ? amount : Math.abs(amount), currency })}
              </span>
            </Link>
          </li>
        );
      })}
    </ol>
  );
}
