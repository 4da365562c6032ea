import { formatCount, plural } from "@/components/ui/format";
import { formatMoney, type Money } from "@/lib/model/money";

export function queueHeadline({ person, check }: { person: number; check: number }): string {
  const people =
    person === 0 ? "Nothing needs a person." : `${plural(person, "case")} ${person === 1 ? "needs" : "need"} a person.`;
  if (check === 0) return people;
  return `${people} ${formatCount(check)} ${check === 1 ? "is" : "are"} being checked automatically.`;
}

/** One sum for each currency, since currencies are never added together. */
export function formatSums(amounts: Money[]): string {
  const sums = new Map<string, number>();
  for (const { currency, amount } of amounts) sums.set(currency, (sums.get(currency) ?? 0) + amount);
  return [...sums].map(([currency, amount]) => formatMoney({ currency, amount })).join(" + ");
}
