import type { NextRequest } from "next/server";
import { run } from "@/app/_server/desk";
import { attachment } from "@/app/(desk)/audit/attachment";

export async function GET(request: NextRequest): Promise<Response> {
  return attachment(await run("downloadCheckpoint", Object.fromEntries(request.nextUrl.searchParams)));
}
