import type { NextRequest } from "next/server";
import { desk, read } from "@/app/_server/desk";
import type { Problem } from "@/lib/runtime/desk/facade";

const STATUSES: Record<Problem["problem"], number> = {
  invalid: 400,
  signed_out: 401,
  forbidden: 403,
  not_found: 404,
  failed: 503,
};

/** What a page polls: the same view that it was first painted from. */
export async function GET(request: NextRequest, { params }: { params: Promise<{ view: string }> }): Promise<Response> {
  const { view } = await params;
  const name = desk().views.find((known) => known === view);
  if (!name) return new Response(null, { status: 404 });
  const outcome = await read(name, Object.fromEntries(request.nextUrl.searchParams));
  return Response.json(outcome, {
    status: outcome.ok ? 200 : STATUSES[outcome.problem],
    headers: { "Cache-Control": "no-store" },
  });
}
