interface PageHelp {
  title: string;
  purpose: string;
  tips: string[];
  /** As docs/glossary.md spells them. */
  words: string[];
}

/** By address. `*` stands for an id. */
export const PAGE_HELP: Readonly<Record<string, PageHelp>> = {
  "/": {
    title: "Overview",
    purpose: "What needs attention now, and how checkouts have been going.",
    tips: [
      "Start with whatever is urgent. A figure that is a link leads to its orders or cases.",
      "Amounts in different currencies are never added together.",
    ],
    words: ["Case", "Stuck", "At risk", "Hold", "Incident", "Automatic recovery"],
  },
  "/queue": {
    title: "Queue",
    purpose:
      "The cases that are open: orders that Onceover could not finish, or on which a provider disagrees with us.",
    tips: [
      "Open a case that needs a person. Its order's page says what happened, and recommends an action.",
      "After an outage, open the incident and check all of its orders together.",
      "Snooze a case while you wait for somebody. News on the order wakes it.",
    ],
    words: ["Case", "Incident", "Deadline", "At risk", "Claim", "Snooze", "Batch", "Pause"],
  },
  "/queue/handover": {
    title: "Handover",
    purpose: "What the next shift needs: open cases, who has them, and what they wait for.",
    tips: [
      "Take over the cases of anyone who has gone home.",
      "If automatic recovery has stopped, tell whoever runs the server.",
    ],
    words: ["Case", "Deadline", "Snooze", "Approval", "Automatic recovery"],
  },
  "/queue/batches": {
    title: "Batches",
    purpose: "Work on many orders at once, with a result for each.",
    tips: [
      "A batch first checks each order with its providers, then offers a plan for those that are left.",
      "The pace limits how many orders start each second, so that a provider is not flooded.",
      "It goes on if you close the page, and you can stop it.",
    ],
    words: ["Batch", "Look-up", "Override", "Capture"],
  },
  "/orders": {
    title: "Orders",
    purpose: "Every checkout, whatever became of it.",
    tips: [
      "Search by whatever the caller has: a name, an email, a reference or a payment's id.",
      "To see who arrives at a hotel, type its name in the box for a hotel, and choose the day below.",
      "Filters are in the address, so a colleague who opens your link sees the same list.",
    ],
    words: ["Order", "Stuck", "Reference", "Client reference", "On request", "Partner", "Supplier"],
  },
  "/orders/*": {
    title: "An order",
    purpose: "The heading says whether the guest has a room, and whether they have paid.",
    tips: [
      "Take the recommended action unless you know better. Each dialog says what it will do before you send it.",
      "Void a checkout that never finished. Cancel a booking that is confirmed. Resolve a case that was dealt with some other way.",
      "Sending the same form twice does nothing twice.",
    ],
    words: [
      "Check now",
      "Retry",
      "Confirm",
      "Void",
      "Cancel",
      "Resolve",
      "Refund",
      "Accept",
      "Override",
      "Hold",
      "Capture",
      "Unknown outcome",
    ],
  },
  "/keys": {
    title: "Idempotency keys",
    purpose: "What became of each request that a partner or a colleague sent. API keys are elsewhere, under Settings.",
    tips: [
      "Paste the key that a partner quotes. Its page has an explanation to send them.",
      "A 409 means that the key came again with a different request, and that nothing ran.",
    ],
    words: ["Idempotency key", "Replay", "Fingerprint", "API key"],
  },
  "/watch": {
    title: "Watch",
    purpose: "Mistakes made by a checkout that is not Onceover's, found by reading its providers' lists.",
    tips: [
      "Start a scan under Set-up. It only reads.",
      "Import the shop's orders too, to find wrong amounts and charges with no order.",
      "Open a fault to see its evidence, and what to do about it.",
    ],
    words: ["Scan", "Watched order", "Fault", "Suggested link", "Repair"],
  },
  "/reconciliation": {
    title: "Reconciliation",
    purpose:
      "Compares our orders with what a supplier or payment provider has on record. Stuck orders are in the queue, not here.",
    tips: [
      "Import a supplier's statement, or compare with a provider's own list.",
      "Accept a finding if the provider is right, and query it if not. Neither moves money.",
      "Sign a run off once you have been through it.",
    ],
    words: ["Run", "Statement", "Finding", "Query", "Tolerance", "Made elsewhere"],
  },
  "/finance": {
    title: "Finance",
    purpose: "One month's money, from the sales to the bank.",
    tips: [
      "Each figure leads to the journals behind it.",
      "To finish a month, go to Month-end close. It lists whatever is in the way.",
    ],
    words: ["Tie", "Margin", "Payout", "In transit", "Write-off", "Close"],
  },
  "/finance/close": {
    title: "Month-end close",
    purpose: "Checks a month that has ended, and then locks it.",
    tips: [
      "Each line that is in the way links to where you clear it.",
      "Months close in order, and a closed month cannot be opened again.",
    ],
    words: ["Close", "Tie", "Finding", "Payout"],
  },
  "/finance/payouts": {
    title: "Payouts",
    purpose: "What each payment provider sent to the bank, matched to orders row by row.",
    tips: [
      "Accept a finding to take the provider's figure, and post the difference to write-offs.",
      "Explain one to record why it differs, and post nothing.",
    ],
    words: ["Payout", "Remainder", "Finding", "Write-off", "In transit"],
  },
  "/finance/bank": {
    title: "Bank",
    purpose: "The bank's statement, matched to payouts and to suppliers' and partners' payments.",
    tips: [
      "Import a statement. Lines that were imported before add nothing.",
      "Match each line that is left, or mark it as none of ours. Only a matched line is posted.",
    ],
    words: ["Payout", "In transit", "Journal"],
  },
  "/finance/suppliers": {
    title: "Suppliers",
    purpose: "What is owed to each supplier, beside what it has billed and been paid.",
    tips: ["Import its statement to see what it has billed.", "Decide each invoice query before you close the month."],
    words: ["Cost", "Statement", "Query"],
  },
  "/finance/partners": {
    title: "Partners' accounts",
    purpose: "What partners owe for the rooms that they booked on account.",
    tips: [
      "Issue a statement to bill a partner, and record its payment when that comes.",
      "Ageing sorts what is unpaid by how long it is overdue.",
    ],
    words: ["On account", "Statement", "Partner"],
  },
  "/finance/ledger": {
    title: "Ledger",
    purpose: "Every movement of money, in double entry.",
    tips: ["Open an account to see its journals.", "Map the accounts before you export to your accounting system."],
    words: ["Journal", "In transit", "Write-off"],
  },
  "/providers": {
    title: "Providers",
    purpose: "How each supplier and payment provider is answering, and whether new checkouts are let through to it.",
    tips: [
      "When one keeps failing, Onceover turns its new checkouts away, and lets them through again once it answers.",
      "Orders that have begun go on either way.",
    ],
    words: ["Provider", "Headroom", "Throttle", "Account fault", "Pause"],
  },
  "/restores": {
    title: "Database restores",
    purpose:
      "Each time that the database may have lost its latest writes, and what the providers' lists show is missing.",
    tips: [
      "Ask partners to send that time's checkouts again, with the same idempotency keys.",
      "Undo at the provider whatever nobody sends again, and accept its finding.",
    ],
    words: ["Idempotency key", "Reference", "Finding"],
  },
  "/partners": {
    title: "Partners",
    purpose: "The storefronts that send orders, what each may do, and the events that we sent them.",
    tips: [
      "If a partner missed an event, open its delivery and resend it.",
      "An admin makes and revokes API keys under Settings.",
    ],
    words: ["Partner", "Webhook", "On account", "API key"],
  },
  "/audit": {
    title: "Audit",
    purpose: "Who did what, and when. History is only ever added to.",
    tips: [
      "Controls lists who went past a safeguard, was stopped by one or changed one.",
      "Orders on a past day rebuilds how things stood then.",
      "Auditors can draw a sample of orders as a pack, and verify all history under Checkpoints.",
    ],
    words: ["History", "Override", "Approval", "Mask", "Audit pack", "Seed", "Checkpoint"],
  },
  "/audit/erasure": {
    title: "Erasure",
    purpose: "Removes a guest's details at their request, and keeps the amounts and the history.",
    tips: [
      "Find the guest, and read what would go before you approve.",
      "An order that is not finished is held back, and erased when it can be.",
    ],
    words: ["Erasure", "Retention"],
  },
  "/audit/retention": {
    title: "Retention",
    purpose: "How long each kind of supporting record is kept.",
    tips: ["Older records are deleted each night, for good. Orders and their history never are."],
    words: ["Retention", "Erasure"],
  },
  "/settings": {
    title: "Settings",
    purpose: "Who can sign in, partners' API keys, and the amounts that need a second person.",
    tips: [
      "A new password or API key is shown once, so copy it then.",
      "Rotate an API key to replace it with no failed checkout. Revoke one to stop it at once.",
    ],
    words: ["API key", "Approval", "Mask"],
  },
  "/sandbox": {
    title: "Sandbox",
    purpose: "Pretend providers to practise on. No real card is charged, and no real room is booked.",
    tips: [
      "The tour ticks a step once the records show that it happened, whoever did it.",
      "A provider that you break with a switch stays broken until you switch it back.",
    ],
    words: ["Hold", "Capture", "Unknown outcome", "Look-up", "Case", "Replay"],
  },
  "/account": {
    title: "Your account",
    purpose: "Your role, and how you sign in.",
    tips: ["Changing your password signs you out everywhere. Only an admin can change your role."],
    words: ["Mask"],
  },
};

/** A page with no help of its own has its parent's. */
export function helpFor(path: string): PageHelp | undefined {
  const parent = path.slice(0, path.lastIndexOf("/"));
  return PAGE_HELP[path] ?? (parent ? (PAGE_HELP[`${parent}/*`] ?? helpFor(parent)) : undefined);
}
