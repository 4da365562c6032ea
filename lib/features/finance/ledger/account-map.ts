import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import { GENERAL_ACCOUNTS } from "../../../orders/accounts";
import { requiredText } from "../../../platform/calls/inputs";
import type { Database } from "../../../platform/database/database";
import { defineAction } from "../../feature";
import { keyedForm, transactOnce } from "../../keyed-forms";

/** What each account is called in Xero and QuickBooks. */

export interface MappedAccount {
  account: string;
  code: string;
  taxRate: string;
  name: string;
  /** Finance has not set it. */
  isDefault: boolean;
}

const FAMILIES = ["provider", "supplier", "partner"] as const;

/** The codes are in no standard chart, so an import that nobody has mapped fails rather than posts to the wrong account. */
const DEFAULTS: Record<(typeof GENERAL_ACCOUNTS | typeof FAMILIES)[number], [code: string, name: string]> = {
  provider: ["OO110", "Payment provider clearing"],
  in_transit: ["OO120", "Payouts in transit"],
  bank: ["OO130", "Bank clearing"],
  partner: ["OO140", "Owed by partners"],
  guests: ["OO150", "Owed by guests"],
  supplier: ["OO210", "Owed to suppliers"],
  sales: ["OO410", "Hotel sales"],
  cost: ["OO510", "Hotel cost"],
  fees: ["OO610", "Payment fees"],
  disputes: ["OO620", "Chargebacks"],
  write_offs: ["OO630", "Write-offs"],
  exchange: ["OO640", "Currency exchange clearing"],
};

const DEFAULT_TAX_RATE = "Tax Exempt";

export async function loadAccountMap({ prisma }: Database): Promise<(account: string) => MappedAccount> {
  const saved = new Map((await prisma.accountMapping.findMany()).map((one) => [one.account, one]));
  return (account) => {
    const [code, name] = DEFAULTS[account.split(":")[0] as keyof typeof DEFAULTS];
    const own = saved.get(account);
    return own ? { ...own, isDefault: false } : { account, code, name, taxRate: DEFAULT_TAX_RATE, isDefault: true };
  };
}

/** An import would take an apostrophe for a part of the name, so what a spreadsheet could run is refused here. */
const plainName = requiredText(200).regex(
  /^[\p{L}\p{N}]\P{Cc}*$/u,
  "must be one line that starts with a letter or a digit",
);

const ACCOUNT = new RegExp(`^(?:${GENERAL_ACCOUNTS.join("|")}|(?:${FAMILIES.join("|")}):.+)$`);

export const mapAccount = defineAction({
  permission: "keep_books",
  input: z.object({
    key: requiredText(255),
    account: requiredText(300).regex(ACCOUNT, "must be one of the ledger's accounts"),
    code: requiredText(10).regex(/^[A-Za-z0-9][\w./-]*$/, "must be letters and digits, with no account name"),
    taxRate: plainName,
    name: plainName,
  }),
  handle: ({ engine }, staff, form): Promise<null> =>
    transactOnce(engine, keyedForm(staff, "POST /finance/ledger/accounts", form), async (transaction) => {
      const { key: _key, ...mapping } = form;
      await transaction.accountMapping.upsert({ where: { account: form.account }, create: mapping, update: mapping });
      await appendSystemEntry(transaction, { kind: "account_mapped", actor: staff, facts: mapping });
      return null;
    }),
});
