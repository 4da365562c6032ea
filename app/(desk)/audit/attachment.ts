import { STATUSES } from "@/app/_server/statuses";
import type { AuditFile } from "@/lib/runtime/desk/audit-runs";
import type { Outcome } from "@/lib/runtime/desk/facade";

export function attachment(outcome: Outcome<AuditFile>): Response {
  const headers = { "Cache-Control": "no-store" };
  if (!outcome.ok) return new Response(outcome.message, { status: STATUSES[outcome.problem], headers });
  const { name, type, bytes } = outcome.data;
  return new Response(bytes as BodyInit, {
    headers: { ...headers, "Content-Type": type, "Content-Disposition": `attachment; filename="${name}"` },
  });
}
