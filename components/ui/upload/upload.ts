import type { Outcome } from "@/lib/platform/calls/outcome";
import type { ActionData } from "@/lib/server/desk";

interface Steps {
  preview: ActionData<"previewUpload">;
  import: ActionData<"importUpload">;
  "preview-orders": ActionData<"previewOrdersUpload">;
  "import-orders": ActionData<"importOrdersUpload">;
  "preview-bank": ActionData<"previewBankUpload">;
  "import-bank": ActionData<"importBankUpload">;
  "provider-file": ActionData<"providerFileUpload">;
  "payout-report": ActionData<"payoutReportUpload">;
}

/** A date changes with each digit typed, and each look sends the whole file. */
export const TYPING_MS = 600;

export async function upload<Step extends keyof Steps>(
  step: Step,
  { file, ...rest }: { file: File },
): Promise<Outcome<Steps[Step]>> {
  const form = { ...rest, name: file.name, lastModified: file.lastModified };
  const headers = { "Onceover-Form": encodeURIComponent(JSON.stringify(form)) };
  try {
    return await (await fetch(`/statements/${step}`, { method: "POST", headers, body: file })).json();
  } catch {
    return {
      ok: false,
      problem: "invalid",
      message: "The file could not be sent. If it has changed, choose it again.",
    };
  }
}
