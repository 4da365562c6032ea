import { PERMISSIONS } from "@/components/partners/wording";
import { camelWords, formatMonth, plural } from "@/components/ui/format";
import type { HistoryLine } from "@/lib/features/orders/history";
import { providerLabel } from "@/lib/orders/wording";

function permissionLabel(name: unknown): string {
  return `“${PERMISSIONS.find(({ id }) => id === name)?.label ?? name}”`;
}

/** The heading of an entry about access or a setting, with what it was before and after. Null for any other kind. */
export function controlWords({ kind, facts }: HistoryLine, fact: (name: string) => string): string | null {
  const [user, partner] = [fact("userId"), fact("partnerId")];
  const apiKey = `${partner}'s API key ending in ${facts.hint}`;
  switch (kind) {
    case "user_added":
      return `Added ${user} as ${facts.role}`;
    case "role_changed":
      return `Changed ${user}'s role from ${facts.previousRole} to ${facts.role}`;
    case "api_key_created":
      return `Created ${apiKey}`;
    case "api_key_rotated":
      return `Rotated ${apiKey}, which works for ${plural(Number(facts.overlapHours), "hour")} more`;
    case "api_key_revoked":
      return `Revoked ${apiKey}`;
    case "partner_added": {
      const allowed = PERMISSIONS.filter(({ id }) => facts[id] === true).map(({ id }) => permissionLabel(id));
      return `Added the partner ${partner}, with an API key ending in ${facts.hint}${allowed.map((one) => ` and ${one}`).join("")}`;
    }
    case "partner_permission_given":
      return `Gave ${partner} the permission ${permissionLabel(facts.permission)}`;
    case "partner_permission_withdrawn":
      return `Took the permission ${permissionLabel(facts.permission)} from ${partner}`;
    case "credit_limit_set":
      return `Set ${partner}'s credit limit${"before" in facts ? ` from ${fact("before")}` : ""} to ${fact("amount")}`;
    case "credit_limit_removed":
      return `Removed ${partner}'s credit limit of ${fact("before")}`;
    case "statement_issued":
      return `Issued statement ${facts.number} to ${partner}, with a balance of ${fact("amount")}`;
    case "partner_payment_recorded":
      return `Recorded a payment of ${fact("amount")} from ${partner}`;
    case "partner_payment_withdrawn":
      return `Took back the record of a payment of ${fact("amount")} from ${partner}`;
    case "endpoint_added":
      return `Added a webhook endpoint at ${facts.host} for ${partner}`;
    case "tolerance_changed":
      return `Changed the tolerance for ${fact("supplier")}'s statements from ${facts.from} to ${facts.to}`;
    case "account_mapped":
      return `Mapped the account ${facts.account} to ${facts.code} and “${facts.name}”`;
    case "orders_imported":
      return `Imported the shop's orders: ${facts.added} added, ${facts.updated} updated and ${facts.older} left as older`;
    case "close_requested":
      return `Asked to close ${formatMonth(String(facts.month))}`;
    case "close_declined":
      return `Declined ${fact("requestedBy")}'s request to close ${formatMonth(String(facts.month))}`;
    case "close_withdrawn":
      return `Withdrew the request to close ${formatMonth(String(facts.month))}`;
    case "month_closed":
      return `Closed ${formatMonth(String(facts.month))}${facts.requestedBy ? `, at ${fact("requestedBy")}'s request` : ""}`;
    case "orders_uncovered":
      return "Marked the shop's order files as incomplete";
    case "scan_file":
      return `Uploaded a file of ${providerLabel(String(facts.provider))}'s, with ${facts.rows} records of another checkout`;
    case "sign_ins_throttled":
      return `Paused sign-ins ${facts.limit === "network" ? "from one IP address" : `for ${user || "an address with no user"}`} after too many failures`;
    case "repairs_allowed":
      return "Allowed repairs on watched orders";
    case "repairs_barred":
      return "Stopped allowing repairs on watched orders";
    case "payout_finding_requested":
      return "Asked to write off a payout's finding";
    case "payout_finding_accepted":
      return `Wrote off a payout's finding${facts.requestedBy ? `, at ${fact("requestedBy")}'s request` : ""}`;
    case "forbidden":
      return `Role may not ${facts.way} “${fact("action") || camelWords(String(facts.name))}”`;
    default:
      return null;
  }
}
