import type { NextRequest } from "next/server";
import { desk, signedIn } from "@/app/_server/desk";
import { STATUSES } from "@/app/_server/statuses";

const NO_STORE = { "Cache-Control": "no-store" };

export async function GET(request: NextRequest, { params }: { params: Promise<{ list: string }> }): Promise<Response> {
  const { list } = await params;
  const staff = await signedIn();
  const filters = Object.fromEntries(request.nextUrl.searchParams);
  const outcome = staff.ok ? await desk().download(list, staff.data, filters) : staff;
  if (!outcome.ok) return new Response(outcome.message, { status: STATUSES[outcome.problem], headers: NO_STORE });
  return new Response(outcome.data.body, {
    headers: {
      ...NO_STORE,
      "Content-Type": "text/csv; charset=utf-8",
      "Content-Disposition": `attachment; filename="${outcome.data.fileName}"`,
    },
  });
}
