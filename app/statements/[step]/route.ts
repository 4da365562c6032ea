import type { NextRequest } from "next/server";
import { run } from "@/app/_server/desk";
import { STATUSES } from "@/app/_server/statuses";

const STEPS = new Map([
  ["preview", "previewUpload"],
  ["import", "importUpload"],
  ["preview-orders", "previewOrdersUpload"],
  ["import-orders", "importOrdersUpload"],
  ["preview-bank", "previewBankUpload"],
  ["import-bank", "importBankUpload"],
  ["provider-file", "providerFileUpload"],
  ["payout-report", "payoutReportUpload"],
] as const);

function formOf(request: NextRequest): object | null {
  try {
    return JSON.parse(decodeURIComponent(request.headers.get("Onceover-Form") ?? ""));
  } catch {
    return null;
  }
}

/**
 * The body is the file itself, so that it streams, which a server action's cannot. The rest of the form is in a header,
 * which also means that no other site can make a browser send this.
 */
export async function POST(request: NextRequest, { params }: { params: Promise<{ step: string }> }): Promise<Response> {
  const action = STEPS.get((await params).step as "preview");
  if (!action) return new Response(null, { status: 404 });
  const size = Number(request.headers.get("Content-Length"));
  const outcome = await run(action, { ...formOf(request), size, body: request.body });
  return Response.json(outcome, { status: outcome.ok ? 200 : STATUSES[outcome.problem] });
}
