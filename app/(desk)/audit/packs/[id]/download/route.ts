import { run } from "@/app/_server/desk";
import { attachment } from "@/app/(desk)/audit/attachment";

export async function GET(_request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  return attachment(await run("downloadPack", await params));
}
