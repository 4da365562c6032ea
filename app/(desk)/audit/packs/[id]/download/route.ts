import { attachment } from "@/app/_server/attachment";
import { run } from "@/app/_server/desk";

export async function GET(_request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  return attachment(await run("downloadPack", await params));
}
