import { SYSTEM_STREAM } from "../../engine/store/history";

export const CONTROLS = ["overrides", "refusals", "approvals", "reveals", "settings", "data"] as const;
export type Control = (typeof CONTROLS)[number];

const ROUTINE =
  /^(signed_in$|batch_|webhook_|sample_|verification_|reconciliation_|scan_|(orders|payouts|bank)_imported$|bank_line_|findings_|payout_finding_|row_(un)?linked$)/;

/** Which part of the controls report has a kind of entry. A new kind in the system's stream counts as a setting. */
export function controlOf({ kind, stream }: { kind: string; stream: string }): Control | null {
  if (kind === "override") return "overrides";
  if (["refusal", "forbidden", "sign_ins_throttled"].includes(kind)) return "refusals";
  if (kind === "reveal") return "reveals";
  if (/^(approval_|close_|month_closed$|payout_finding_(requested|accepted)$)/.test(kind)) return "approvals";
  if (/eras|^export$|^purged$/.test(kind)) return "data";
  return stream === SYSTEM_STREAM && !ROUTINE.test(kind) ? "settings" : null;
}
