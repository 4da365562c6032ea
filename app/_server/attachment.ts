import type { Outcome } from "@/lib/runtime/desk/facade";
import { STATUSES } from "./statuses";

interface Attachment {
  name: string;
  type: string;
  bytes: Uint8Array | ReadableStream<Uint8Array>;
}

export function attachment(outcome: Outcome<Attachment>): Response {
  const headers = { "Cache-Control": "no-store" };
  if (!outcome.ok) return new Response(outcome.message, { status: STATUSES[outcome.problem], headers });
  const { name, type, bytes } = outcome.data;
  return new Response(bytes as BodyInit, {
    headers: { ...headers, "Content-Type": type, "Content-Disposition": `attachment; filename="${name}"` },
  });
}
