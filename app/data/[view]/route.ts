import type { NextRequest } from "next/server";
import { desk, read } from "@/app/_server/desk";
import { STATUSES } from "@/app/_server/statuses";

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
