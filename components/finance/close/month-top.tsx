import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { FinanceTop } from "@/components/finance/finance-top";
import { SelectOptions } from "@/components/ui/form/fields";
import { formatMonth, plural } from "@/components/ui/format";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { MonthHead } from "@/lib/features/finance/close/views";

function verdictText({ month, verdict, obstacles }: MonthHead): string {
  const name = formatMonth(month);
  return {
    closed: `${name} is closed.`,
    running: `${name} has not ended.`,
    blocked: `${name} does not tie yet: ${plural(obstacles, "thing stands", "things stand")} in the way.`,
    empty: `Nothing is posted in ${name}, so it needs no close.`,
    unchecked: `${name} can be closed, but not all of it could be checked.`,
    ties: `${name} ties, and can be closed.`,
  }[verdict];
}

interface MonthTopProps {
  head: MonthHead;
  path: string;
  action?: ReactNode;
  /** What follows the verdict. */
  children?: ReactNode;
}

export function MonthTop({ head, path, action, children }: MonthTopProps): ReactNode {
  const router = useRouter();
  const controls = (
    <>
      <select
        key={head.month}
        aria-label="Month"
        className="control"
        defaultValue={head.month}
        disabled={!useHydrated()}
        onChange={({ target }) => router.push(`${path}?month=${target.value}`)}
      >
        <SelectOptions options={head.months.map((month) => [month, formatMonth(month)])} />
      </select>
      {action}
    </>
  );
  return (
    <FinanceTop action={controls}>
      <strong className="font-semibold text-ink">{verdictText(head)}</strong> {children}
    </FinanceTop>
  );
}
