import { may, type Staff } from "../../../orders/roles";
import { hideUnknownWords } from "../../masking/index";
import type { Expected } from "./expected";
import { referenceFinder } from "./pairing";

/** What banks write about a payment. Any other word could be somebody's name. */
const BANK_WORDS = `
  a account ach adyen and at bacs balance bank booking by card chaps charge charges commission credit debit direct erased
  faster fee fees for from in interest inv invoice less loan monthly no of office on out payment payments payout payouts
  payroll ref reference refund rent return returned reversal salary sepa service settlement statement stripe swift tax the
  to transfer vat wire`;

/** A bank's text can name anyone. A masked reader keeps what tells whose payment it is: our own parties and references. */
export function bankTextMask(
  staff: Staff,
  expected: Expected[],
  accounts: Pick<Expected, "label">[],
): (text: string) => string {
  if (may(staff.role, "see_personal_data")) return (text) => text;
  const find = referenceFinder(expected);
  const known = [BANK_WORDS, ...accounts.map(({ label }) => label)].join(" ");
  return hideUnknownWords(known, (token) =>
    /\d/.test(token) ? find(token).flatMap(({ references }) => references) : [],
  );
}
