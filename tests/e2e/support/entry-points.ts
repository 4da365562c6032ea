import { ROLES, type Role } from "../../../lib/orders/roles";

export type Caller = Role | "stranger" | "partner" | "another partner";

// Written out from the manual, not derived from the code's own permissions, so that a change to those shows here.
const ADMIN: Caller[] = ["admin"];
const OPS: Caller[] = ["ops", "admin"];
const AUDITORS: Caller[] = ["auditor", "admin"];
const CASEWORKERS: Caller[] = ["support", "ops", "admin"];
const BOOK_READERS: Caller[] = ["ops", "finance", "auditor", "admin"];
const BOOKKEEPERS: Caller[] = ["finance", "admin"];
const BILL_CHECKERS: Caller[] = ["ops", "finance", "admin"];
const STAFF: Caller[] = [...ROLES];
/** Only the partner whose booking or endpoint it is. */
const OWNER: Caller[] = ["partner"];
const PARTNERS: Caller[] = ["partner", "another partner"];
export const ANYONE: Caller[] = [...STAFF, "stranger", ...PARTNERS];

const each = (kind: string, callers: Caller[], names: string) =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => ({ kind, name, callers }));

/** Every way into the running server, and who gets in by it. Everyone else must be refused. */
export const ENTRY_POINTS = [
  each("page", ANYONE, "/sign-in /reference"),
  each("page", STAFF, "/ /search /account /sandbox /orders /orders/[id] /keys /keys/[id] /partners /partners/[id]"),
  each("page", STAFF, "/queue /queue/next /queue/handover /queue/batches /queue/batches/[id]"),
  each("page", STAFF, "/reconciliation /reconciliation/[id] /providers"),
  each("page", STAFF, "/watch /watch/setup /watch/suggestions"),
  each("page", STAFF, "/audit /audit/controls /audit/as-of"),
  each("page", AUDITORS, "/audit/checkpoints /audit/packs /audit/packs/[id]"),
  each("page", ADMIN, "/settings /audit/erasure /audit/erasure/[id] /audit/retention"),

  each("GET", ANYONE, "/api/auth/[...nextauth]"),
  each("GET", STAFF, "/data/[view] /export/[list]"),
  each("GET", AUDITORS, "/audit/checkpoints/download /audit/packs/[id]/download"),
  each("POST", BILL_CHECKERS, "/statements/[step]"),

  each("view", STAFF, "pulse overview search account sandbox orders order related orderEvents keys key"),
  each("view", STAFF, "partners partner queue nextCase ownership handover batches batch"),
  each("view", STAFF, "audit controls asOf ordersCount keysCount historyCount"),
  each("view", STAFF, "providers watchScan watchReport watchSetup watchSuggestions"),
  each("view", STAFF, "glossary tour sandboxOrder"),
  each("view", AUDITORS, "checkpoints packs pack"),
  each("view", OPS, "cancellationQuote voidQuote orderWithBooking"),
  each("view", STAFF, "reconciliation reconciliationRun orderFindings linkSuggestions decisionScope undoScope"),
  each("view", ADMIN, "settings erasure receipt retention"),

  each("export", STAFF, "orders keys history queue batch batches partners deliveries runs findings disputes states"),
  each("export", STAFF, "faults questions"),
  each("export", OPS, "shop-orders"),
  each("export", BILL_CHECKERS, "sample-statement"),

  each("file", BILL_CHECKERS, "previewUpload importUpload"),
  each("file", OPS, "previewOrdersUpload importOrdersUpload providerFileUpload"),
  each("file", AUDITORS, "downloadCheckpoint downloadPack"),

  each("action", STAFF, "changePassword saveView removeView"),
  each("action", AUDITORS, "verifyAll drawPack"),
  each("action", CASEWORKERS, "act reveal note escalate"),
  each("action", OPS, "quoteChange approve decline takeCase snoozeCase wakeCase handOverCases resendDelivery"),
  each("action", OPS, "checkAll captureBooked runPlan steerBatch pauseSupplier"),
  each("action", OPS, "takeCases snoozeCases checkOrders"),
  each("action", OPS, "compareNow linkFinding"),
  each("action", BILL_CHECKERS, "stopComparing settleFindings undoFindings signOffRun undoSignOff"),
  each("action", OPS, "startScan stopScan decideLink undoLink uncoverOrders checkQuestion"),
  each("action", ADMIN, "allowRepairs"),
  each("action", OPS, "placeSandboxOrder breakProvider healProviders happenAtProvider disturbEvents"),
  each("action", ADMIN, "inviteUser changeRole setUserDisabled resetPassword unlinkSingleSignOn setThreshold"),
  each("action", ADMIN, "createPartner setPartnerPermission createApiKey rotateApiKey revokeApiKey"),
  each("action", ADMIN, "eraseGuest setRetention"),

  each("act", CASEWORKERS, "check"),
  each("act", OPS, "collect modify retry void confirm cancel refund cancel_extra accept resolve repair"),

  each("page", BOOK_READERS, "/finance /finance/ledger /finance/ledger/rows /finance/ledger/accounts"),
  each("view", BOOK_READERS, "ledger ledgerRows accountMap"),
  each("view", STAFF, "orderPostings"),
  each("export", BOOK_READERS, "journals movements"),
  each("action", BOOKKEEPERS, "mapAccount"),

  each("page", BOOK_READERS, "/finance/close"),
  each("view", BOOK_READERS, "financeMonth monthClose"),
  each("action", BOOKKEEPERS, "closeMonth declineClose"),

  each("page", BOOK_READERS, "/finance/payouts /finance/payouts/[id]"),
  each("view", BOOK_READERS, "payouts payout"),
  each("export", BOOK_READERS, "sample-payouts sample-bank"),
  each("file", BOOKKEEPERS, "payoutReportUpload"),
  each("action", BOOKKEEPERS, "readPayouts decidePayoutFindings payOutInSandbox"),

  each("page", BOOK_READERS, "/finance/bank /finance/suppliers /finance/suppliers/rows /finance/suppliers/queries"),
  each("view", BOOK_READERS, "bank bankChoices suppliers supplierRows invoiceQueries"),
  each("file", BOOKKEEPERS, "previewBankUpload importBankUpload"),
  each("action", BOOKKEEPERS, "matchBankLine dismissBankLine undoBankLine"),
  each("page", BOOK_READERS, "/finance/partners /finance/partners/[id] /finance/partners/statements/[id]"),
  each("view", BOOK_READERS, "receivables partnerAccount partnerStatement"),
  each("export", BOOK_READERS, "ageing partner-statement"),
  each("action", BOOKKEEPERS, "issueStatement recordPartnerPayment withdrawPartnerPayment setCreditLimit"),

  each("page", STAFF, "/restores /restores/[id]"),
  each("view", STAFF, "restores restore"),
  each("export", STAFF, "lost"),
  each("action", OPS, "closeRestore compareAfterRestore"),

  each("api GET", ANYONE, "/healthz /readyz /openapi.json"),
  each("api POST", [], "/webhooks/stripe"),
  each("api GET", PARTNERS, "/v1/bookings /v1/webhook-endpoints"),
  each("api POST", PARTNERS, "/v1/hotels/bookings /v1/hotels/quotes /v1/webhook-endpoints"),
  each("api GET", OWNER, "/v1/bookings/:id /v1/bookings/:id/transitions /v1/hotels/bookings/:id/cancellation"),
  each("api PUT", OWNER, "/v1/watched-orders/:orderNumber"),
  each("api PATCH", OWNER, "/v1/bookings/:id"),
  // Before the booking is cancelled.
  each("api POST", OWNER, "/v1/hotels/bookings/:id/modification /v1/bookings/:id/payments /v1/bookings/:id/refunds"),
  each(
    "api POST",
    OWNER,
    "/v1/hotels/bookings/:id/authentication /v1/hotels/bookings/:id/modify /v1/hotels/bookings/:id/cancel",
  ),
  each("api GET", OWNER, "/v1/webhook-endpoints/:id"),
  each("api POST", OWNER, "/v1/webhook-endpoints/:id/rotate-secret"),
  each("api DELETE", OWNER, "/v1/webhook-endpoints/:id"),
].flat();
