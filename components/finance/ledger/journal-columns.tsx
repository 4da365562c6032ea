import { formatMoment } from "@/components/ui/format";
import type { Column } from "@/components/ui/list/table";
import type { PartnerNames } from "@/lib/features/finance/ledger/views";
import { JOURNAL_LABELS, type PostedJournal } from "@/lib/orders/accounts";
import { formatMoney } from "@/lib/orders/money";
import { accountLabel } from "./wording";

/** A journal with several lines on a side gives each its amount. */
function side({ lines, currency }: PostedJournal, sign: number, partners: PartnerNames): string {
  const own = lines.filter(({ amount }) => amount * sign > 0);
  const amountOf = (amount: number): string =>
    own.length > 1 ? ` ${formatMoney({ amount: amount * sign, currency })}` : "";
  return own.map(({ account, amount }) => accountLabel(account, partners) + amountOf(amount)).join(", ");
}

/** With an account, the amount is what the journal moved in it. Otherwise it is the sum of its debits. */
export function journalColumns(partners: PartnerNames, account?: string): Column<PostedJournal>[] {
  const amountOf = ({ lines }: PostedJournal): number =>
    lines
      .filter((line) => (account ? line.account === account : line.amount > 0))
      .reduce((sum, { amount }) => sum + amount, 0);
  const sideColumn = (heading: string, sign: number, phone: number): Column<PostedJournal> => ({
    heading,
    phone,
    cell: (journal) => <span className="whitespace-normal">{side(journal, sign, partners)}</span>,
  });
  return [
    {
      heading: "Journal",
      width: "w-52",
      phone: 1,
      cell: ({ id, kind, rate }) => (
        <>
          <span className="font-medium">{JOURNAL_LABELS[kind]}</span>
          {rate && ` at ${rate}`} <span className="text-faint text-xs tabular-nums">J{id}</span>
        </>
      ),
    },
    {
      heading: "Posted (UTC)",
      width: "w-48",
      phone: 5,
      cell: ({ at, happenedAt }) =>
        at === happenedAt ? (
          formatMoment(at)
        ) : (
          <span title={`It happened on ${formatMoment(happenedAt)}, in a month that was closed.`}>
            {formatMoment(at)} <span className="text-caution text-xs">late</span>
          </span>
        ),
    },
    sideColumn("Debit", 1, 3),
    sideColumn("Credit", -1, 4),
    {
      heading: "Amount",
      width: "w-36",
      right: true,
      phone: 2,
      cell: (journal) => formatMoney({ amount: amountOf(journal), currency: journal.currency }),
    },
  ];
}
