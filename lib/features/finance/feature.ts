import type { Jobs } from "../../engine/worker";
import type { Context } from "../context";
import type { Feature } from "../feature";
import { dismissBankLine, matchBankLine, undoBankLine } from "./bank/actions";
import { bankJobs } from "./bank/jobs";
import { importBankUpload, previewBankUpload } from "./bank/uploads";
import { bank, bankChoices } from "./bank/views";
import { closeMonth, declineClose } from "./close/actions";
import { financeMonth, monthClose } from "./close/views";
import { mapAccount } from "./ledger/account-map";
import { ledgerJobs } from "./ledger/catch-up";
import { journalsExport, movementsExport } from "./ledger/exports";
import { accountMap, ledger, ledgerRows, orderPostings } from "./ledger/views";
import { setCreditLimit } from "./partners/limits";
import { recordPartnerPayment, withdrawPartnerPayment } from "./partners/payments";
import { issueStatement } from "./partners/statements";
import { ageingExport, partnerAccount, partnerStatement, partnerStatementExport, receivables } from "./partners/views";
import { decidePayoutFindings, payoutReportUpload, readPayouts } from "./payouts/actions";
import { payoutJobs } from "./payouts/jobs";
import { payout, payouts } from "./payouts/views";
import { invoiceQueries, supplierRows, suppliers } from "./suppliers/views";

const JOBS: ((context: Context) => Jobs)[] = [payoutJobs, bankJobs, ledgerJobs];

function financeJobs(context: Context): Jobs {
  const parts = JOBS.map((jobs) => jobs(context));
  return {
    tasks: Object.assign({}, ...parts.map(({ tasks }) => tasks)),
    crontab: parts.flatMap(({ crontab = [] }) => crontab),
    loops: parts.flatMap(({ loops = [] }) => loops),
  };
}

/** The ledger, and all that ties it to payouts, the bank, suppliers and partners. */
export const financeFeature = {
  views: {
    payouts,
    payout,
    bank,
    bankChoices,
    suppliers,
    supplierRows,
    invoiceQueries,
    ledger,
    ledgerRows,
    accountMap,
    orderPostings,
    financeMonth,
    monthClose,
    receivables,
    partnerAccount,
    partnerStatement,
  },
  actions: {
    readPayouts,
    payoutReportUpload,
    decidePayoutFindings,
    previewBankUpload,
    importBankUpload,
    matchBankLine,
    dismissBankLine,
    undoBankLine,
    mapAccount,
    closeMonth,
    declineClose,
    issueStatement,
    recordPartnerPayment,
    withdrawPartnerPayment,
    setCreditLimit,
  },
  exports: {
    journals: journalsExport,
    movements: movementsExport,
    ageing: ageingExport,
    "partner-statement": partnerStatementExport,
  },
  jobs: financeJobs,
} satisfies Feature;
