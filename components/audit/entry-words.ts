import { plural, sentenceCase } from "@/components/ui/format";
import { LINK_LABELS, observedWords } from "@/components/watch/wording";
import { GROUP_WORDING, type Group } from "@/lib/features/batches/shared";
import type { HistoryLine } from "@/lib/features/orders/history";
import { PARTY_LABELS, type Party } from "@/lib/features/queue/shared";
import type { Action } from "@/lib/orders/actions/index";
import type { Dispute } from "@/lib/orders/calls";
import { LIKENESS_WORDS, type Likeness } from "@/lib/orders/duplicates";
import { formatMoney } from "@/lib/orders/money";
import type { Cause, Loss, Resolution } from "@/lib/orders/order";
import {
  ACTION_LABELS,
  CAUSE_LABELS,
  DISPUTE_LABELS,
  LOSS_LABELS,
  providerLabel,
  RESOLUTION_LABELS,
} from "@/lib/orders/wording";
import { controlWords } from "./control-words";
import { changedFacts } from "./entry-changes";

/** Facts that are minor units of the entry's `currency`. */
const AMOUNTS = ["amount", "before", "was"];

const BEFORE_AMOUNT: Partial<Record<Action, string>> = {
  cancel: ", refunding ",
  void: ", for a fee of up to ",
  modify: ", at a price of ",
};

/** A partner's cancellation is an action only where it gives up a checkout. */
const PARTNER_REQUESTS: Partial<Record<Action, string>> = {
  cancel: "to give the checkout up",
  collect: "to collect what the guest owes",
  refund: "for a refund",
};

function groupLabel(group: string): string {
  return `“${GROUP_WORDING[group as Group]?.label ?? group}”`;
}

/** One fact as people read it. Empty if the entry has no such fact. */
export function factText({ facts, names }: HistoryLine, name: string): string {
  const value = facts[name] ?? "";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number" && AMOUNTS.includes(name) && typeof facts.currency === "string")
    return formatMoney({ amount: value, currency: facts.currency });
  if (name === "action") return ACTION_LABELS[value as Action] ?? String(value);
  if (name === "cause") return CAUSE_LABELS[value as Cause] ?? String(value);
  if (name === "resolution") return RESOLUTION_LABELS[value as Resolution] ?? String(value);
  if (name === "until") return `${String(value).slice(0, 16).replace("T", " ")} UTC`;
  if (name === "waitingFor") return PARTY_LABELS[value as Party] ?? String(value);
  if (name === "linkedBy") return LINK_LABELS[value as keyof typeof LINK_LABELS] ?? String(value);
  if (name === "supplier") return providerLabel(String(value));
  if (name === "groups") return String(value).split(" ").map(groupLabel).join(", ");
  return names[value] ?? String(value);
}

/** An entry's heading. A kind that is not listed reads as its own name, with whatever common facts it has. */
export function entryWords(entry: HistoryLine): string {
  const { kind, facts } = entry;
  const fact = (name: string, before = ""): string => (name in facts ? before + factText(entry, name) : "");
  const action = fact("action");
  switch (kind) {
    case "action": {
      const amount = fact("amount", BEFORE_AMOUNT[facts.action as Action] ?? " of ");
      const request = entry.role === "partner" && PARTNER_REQUESTS[facts.action as Action];
      if (request) return `Asked ${request}${amount}`;
      const what =
        fact("supplierReference", " with ") +
        fact("recordId", " of ") +
        amount +
        (facts.action === "accept" ? fact("cause", ": ") : "");
      return `Chose ${action}${what}${fact("resolution", ": ")}${fact("approvedBy", ", approved by ")}`;
    }
    case "override":
      return action || "Override";
    case "refusal":
      return facts.approval ? `Approval of ${action}` : action || "Refusal";
    case "refund":
      return `Refund of ${fact("amount")} ${facts.status}${facts.external ? ", made outside Onceover" : ""}`;
    case "changed": {
      const parts = changedFacts(entry).map(
        ({ what, was, now }) => `${what.toLowerCase()} from ${was || "none"} to ${now || "none"}`,
      );
      return `Changed ${parts.join(", ") || "the booking"}`;
    }
    case "metadata":
      return "Replaced the metadata";
    case "price":
      return `Changed the price from ${fact("was")} to ${fact("amount")}`;
    case "loss":
      return `Our loss: ${fact("amount")} ${LOSS_LABELS[facts.loss as Loss["kind"]]}`;
    case "loss_withdrawn":
      return `No longer our loss: ${fact("amount")}`;
    case "finding_undone":
      return `Undid a decision: the finding is no longer ${facts.was}`;
    case "findings_undone":
      return `Undid a decision: ${plural(Number(facts.count), "finding")} no longer ${facts.was}`;
    case "dispute":
      return `Dispute over ${fact("amount")}: ${DISPUTE_LABELS[facts.status as Dispute["status"]].toLowerCase()}`;
    case "observed":
      return observedWords(facts, fact("amount"));
    case "link_accepted":
    case "link_rejected":
      return `${kind === "link_accepted" ? "Accepted" : "Rejected"} the suggested link to the ${facts.about} ${facts.recordId}`;
    case "link_undone":
      return `Took back the decision on the link to the ${facts.about} ${facts.recordId}`;
    case "question_checked":
      return "Checked the question, and took it off the report";
    case "reveal":
      return "Revealed the guest's details";
    case "escalation":
      return facts.cause === "escalated" ? "Escalated" : "Raised a duplicate case";
    case "duplicate_found":
      return `The earlier order ${facts.original} has ${LIKENESS_WORDS[facts.by as Likeness]}`;
    case "duplicate_ended":
      return "No longer a probable duplicate";
    case "approval_requested":
      return `Asked for approval to ${action}`;
    case "approval_granted":
    case "approval_declined":
      return `${kind === "approval_granted" ? "Approved" : "Declined"} ${fact("requestedBy")}'s request to ${action}`;
    case "approval_withdrawn":
      return `Withdrew the request to ${action}`;
    case "taken_over":
      return `Took over from ${fact("from")}`;
    case "handed_over":
      return `Handed over${fact("from", " from ")}${fact("to", " to ")}`;
    case "snoozed":
      return `Snoozed${fact("until", " until ")}${fact("waitingFor", ", waiting for ")}`;
    case "wait_ended":
      return "Stopped waiting";
    case "batch_checked":
      return `Began a batch that checks ${plural(Number(facts.orders), "order")}`;
    case "batch_run":
      return `Ran a batch on ${plural(Number(facts.orders), "order")}${fact("groups", ": ")}`;
    case "batch_stopped":
    case "batch_resumed":
    case "batch_ended":
      return `${sentenceCase(kind.replace("batch_", ""))} batch ${facts.batch}`;
    case "supplier_paused":
    case "supplier_resumed":
      return `${kind === "supplier_paused" ? "Paused" : "Resumed"} ${fact("supplier")}`;
    case "restore_noticed":
      return `Opened an incident: the database may have lost what was written after ${facts.keptUntil}`;
    case "restore_closed":
      return `Closed the restore's incident, leaving ${plural(Number(facts.missing), "record")} with no order`;
    case "export":
      return `Exported${fact("list", ": ")}`;
    case "reconciliation_finished":
      return `Compared with ${providerLabel(String(facts.provider))}: ${facts.matched} of ${facts.rows} rows matched`;
    case "findings_disputed":
      return "Findings queried";
    case "finding_disputed":
      return "Finding queried";
    case "bank_imported":
      return `Imported a bank statement: ${facts.added} of ${facts.rows} lines were new`;
    case "threshold_set":
      return `Set the ${facts.currency} approval threshold${fact("before", " from ")} to ${fact("amount")}`;
    case "threshold_removed":
      return `Removed the ${facts.currency} approval threshold of ${fact("before")}`;
    default: {
      const control = controlWords(entry, fact);
      if (control) return control;
      const person = Object.values(facts).map((value) => entry.names[String(value)]);
      const about = [fact("cause"), action, fact("amount"), ...person].filter(Boolean).join(", ");
      return sentenceCase(kind) + (about && `: ${about}`);
    }
  }
}
