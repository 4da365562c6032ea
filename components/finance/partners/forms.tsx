import { type ReactNode, useState } from "react";
import { issueStatement, recordPartnerPayment, setCreditLimit } from "@/app/(desk)/finance/partners/actions";
import { Choice, ReasonField, TextArea, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { Form } from "@/components/ui/form/use-form";
import { formatDay } from "@/components/ui/format";
import type { AccountPage } from "@/lib/features/finance/partners/views";
import { DAY_MS } from "@/lib/orders/durations";
import { formatMoney } from "@/lib/orders/money";

interface FormProps {
  page: AccountPage;
  onClose(): void;
}

const USUAL_DAYS_TO_PAY = "30";

export function StatementForm({ page: { id, name, today, shown }, onClose }: FormProps): ReactNode {
  if (!shown) return null;
  const { latest, account } = shown;
  const monthEnd = new Date(Date.parse(`${today.slice(0, 7)}-01`) - DAY_MS).toISOString().slice(0, 10);
  const usual = {
    lastDay: latest && latest.lastDay >= monthEnd ? today : monthEnd,
    daysToPay: latest ? String((Date.parse(latest.dueDay) - Date.parse(latest.issuedDay)) / DAY_MS) : USUAL_DAYS_TO_PAY,
    note: latest?.note ?? "",
  };
  return (
    <FormDialog
      title={`Issue a statement in ${account.currency}`}
      draft={`statement ${account.id}`}
      action={issueStatement}
      fields={[]}
      input={({ values }) => ({ id, currency: account.currency, ...usual, ...values })}
      submit={`Issue to ${name}`}
      onClose={onClose}
    >
      {(form: Form) => (
        <>
          <p className="text-soft">
            It takes every entry up to its last day that is on no statement yet, and can never be changed.
            {latest && ` ${latest.id} ended on ${formatDay(latest.lastDay)}.`}
          </p>
          <TextField
            label="Last day"
            hint="In UTC."
            type="date"
            required
            max={today}
            {...form.bind("lastDay", usual.lastDay)}
          />
          <TextField label="Days to pay" hint="From today." required {...form.bind("daysToPay", usual.daysToPay)} />
          <TextArea
            label="Note"
            hint="Printed on it, and kept for good: your company's name and how to pay. Name no guest."
            {...form.bind("note", usual.note)}
          />
        </>
      )}
    </FormDialog>
  );
}

export function PaymentForm({ page: { id, name, today, shown }, onClose }: FormProps): ReactNode {
  const [isAnother, setAnother] = useState(false);
  if (!shown) return null;
  const { currency } = shown.account;
  return (
    <FormDialog
      title={`Record a payment in ${currency}`}
      draft={`payment ${shown.account.id}`}
      action={recordPartnerPayment}
      fields={["amount", "day", "reference"]}
      input={{ id, currency, isAnother }}
      submit={`Take it off ${name}'s balance`}
      onClose={onClose}
    >
      {(form) => (
        <>
          <p className="text-soft">It frees credit at once, and is in transit until its bank line is matched to it.</p>
          <TextField
            label="Amount"
            hint={`In ${currency}, as it reached the bank.`}
            inputMode="decimal"
            required
            {...form.bind("amount")}
          />
          <TextField label="Day" type="date" required max={today} {...form.bind("day")} />
          <TextField label="Reference" hint="As the bank will show it, if you know." {...form.bind("reference")} />
          <Choice checked={isAnother} onChange={({ target }) => setAnother(target.checked)}>
            It is another payment, even if one of the same amount is already on the account
          </Choice>
        </>
      )}
    </FormDialog>
  );
}

export function LimitForm({ page: { id, name, limits, shown }, onClose }: FormProps): ReactNode {
  const [removes, setRemoves] = useState(false);
  const usual = shown?.account.currency ?? "";
  return (
    <FormDialog
      title="Credit limit"
      draft={`limit ${id}`}
      action={setCreditLimit}
      fields={["reason"]}
      input={({ values }: Form) => ({
        id,
        currency: values.currency ?? usual,
        amount: removes ? null : (values.amount ?? ""),
      })}
      submit={`${removes ? "Remove" : "Set"} the limit for ${name}`}
      onClose={onClose}
    >
      {(form: Form) => (
        <>
          <p className="text-soft">
            {limits.length > 0 ? `Its limits are ${limits.map(formatMoney).join(" and ")}.` : "It has no limit."} While
            it has any limit, it cannot book on account in a currency that has none. Orders under way go on.
          </p>
          <TextField label="Currency" required maxLength={3} {...form.bind("currency", usual)} />
          {!removes && <TextField label="Amount" inputMode="decimal" required {...form.bind("amount")} />}
          {limits.length > 0 && (
            <Choice checked={removes} onChange={({ target }) => setRemoves(target.checked)}>
              Remove the limit.{" "}
              {limits.length > 1 ? "That currency then has no credit." : "Its credit is then unlimited."}
            </Choice>
          )}
          <ReasonField {...form.bind("reason")} />
        </>
      )}
    </FormDialog>
  );
}
