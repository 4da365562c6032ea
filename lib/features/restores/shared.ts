import type { Sign } from "../../platform/database/continuity";

export const SIGN_WORDS: Readonly<Record<Sign, { label: string; why: string }>> = {
  behind: {
    label: "Writes were lost",
    why: "The database lacks a heartbeat that it had acknowledged.",
  },
  copy: {
    label: "Database copied",
    why: "The database was loaded from a dump, or its files were copied or given another owner.",
  },
  failover: {
    label: "Failover",
    why: "A standby was promoted, or a backup was recovered to a point in time.",
  },
  declared: {
    label: "Restore declared",
    why: "Someone ran onceover restored.",
  },
  providers: {
    label: "Orders are missing",
    why: "The database crashed or restarted, and providers then listed records of ours that have no order.",
  },
  doubt: {
    label: "Crash or restart",
    why: "The database crashed or restarted. Nothing shows that it lost writes, and nothing rules that out.",
  },
};

/** What no provider's list can show. */
export const NEVER_CHECKED = [
  "Checkouts that left nothing live at a provider, such as declined and cancelled ones.",
  "What staff and partners did that called no provider: notes, decisions, erasures, revoked API keys, disabled users and webhook endpoints.",
  "Providers' events that were acknowledged and then lost. They are not sent again.",
];

export function restorePath(id: string): string {
  return `/restores/${id}`;
}
