import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import type { Entry } from "../../../orders/change";
import { id, requiredText } from "../../../platform/calls/inputs";
import type { BankLine } from "../../../platform/database/generated/client";
import type { ActionHandler } from "../../feature";
import { keyedForm, refuse, type Transaction, transactOnce } from "../../keyed-forms";
import { allAccounts, allExpected, objectionsTo } from "./counterparties";
import { lockBank, type Matching, matchBankLines, paidSoFar, recordMatches, reopenLine } from "./match";
import { outstandingOf } from "./pairing";
import type { LineState } from "./shared";

/** `turn` is the line's, as the person saw it. */
const form = z.object({ key: requiredText(255), lineId: id, turn: z.int() });
const reasoned = form.extend({ reason: requiredText(2000) });

/** What a person decides about one line can leave another with a single candidate, so matching follows. */
function action<Schema extends z.ZodType<z.output<typeof form>>>(
  kind: string,
  input: Schema,
  states: LineState[],
  work: (transaction: Transaction, line: BankLine, input: z.output<Schema>) => Promise<Pick<Entry, "facts" | "text">>,
): ActionHandler<Schema, null> {
  return {
    permission: "keep_books",
    input,
    handle: ({ engine }, staff, given) =>
      transactOnce(engine, keyedForm(staff, `POST /finance/bank/${kind}`, given), async (transaction) => {
        await lockBank(transaction);
        const line = await transaction.bankLine.findUnique({ where: { id: given.lineId } });
        if (!line) refuse("There is no such line.");
        if (line.turn !== given.turn || !states.includes(line.state as LineState))
          refuse("Nothing was done, because the line has changed since the page showed it.");
        const { facts, text } = await work(transaction, line, given);
        await matchBankLines(transaction);
        const about = { line: line.id, amount: Number(line.amount), currency: line.currency };
        await appendSystemEntry(transaction, { kind, actor: staff, facts: { ...about, ...facts }, text });
        return null;
      }),
  };
}

async function targetOf(transaction: Transaction, line: BankLine, to: string): Promise<Omit<Matching, "line" | "by">> {
  const expected = (await allExpected(transaction)).find((one) => one.id === to);
  if (!expected) {
    const { account } = (await allAccounts(transaction)).find((one) => one.account === to) ?? {};
    return { account: account ?? refuse("There is no such payment or account."), expectedId: null };
  }
  if (expected.currency !== line.currency) refuse(`That is in ${expected.currency}, and the line in ${line.currency}.`);
  const left = outstandingOf(expected, (await paidSoFar(transaction)).get(to));
  if (left === 0) refuse("Other lines have settled that already.");
  if (left * Number(line.amount) <= 0) refuse("The line's money goes the other way.");
  return { account: expected.account, expectedId: to };
}

/** `to` is an expected payment's id, or an account. */
export const matchBankLine = action(
  "bank_line_matched",
  form.extend({ to: requiredText(600) }),
  ["open"],
  async (transaction, line, { to }) => {
    const target = await targetOf(transaction, line, to);
    const [objection] = await objectionsTo(transaction, line, target.account);
    if (objection) refuse(objection);
    await recordMatches(transaction, [{ line, ...target, by: "person" }]);
    return { facts: { to } };
  },
);

export const dismissBankLine = action(
  "bank_line_dismissed",
  reasoned,
  ["open"],
  async (transaction, line, { reason }) => {
    await transaction.bankLine.update({ where: { id: line.id }, data: { state: "not_ours", reason } });
    return { facts: {}, text: reason };
  },
);

export const undoBankLine = action(
  "bank_line_reopened",
  reasoned,
  ["matched", "not_ours"],
  async (transaction, line, { reason }) => {
    await reopenLine(transaction, line, [...line.rejected, ...(line.expectedId ? [line.expectedId] : [])]);
    return { facts: { was: line.expectedId ?? line.account ?? line.state }, text: reason };
  },
);
