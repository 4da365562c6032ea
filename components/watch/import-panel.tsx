"use client";

import { type ReactNode, useRef, useState } from "react";
import { Failure } from "@/components/ui/form/failure";
import { sending } from "@/components/ui/form/sending";
import { plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/page";
import { FileField, FileProblem } from "@/components/ui/upload/file-field";
import { ImportFooter } from "@/components/ui/upload/import-footer";
import { TYPING_MS, upload } from "@/components/ui/upload/upload";
import type { OrderOptions } from "@/lib/features/watch/import/options";
import type { Problem } from "@/lib/platform/calls/outcome";
import type { ActionData } from "@/lib/server/desk";
import { ImportAnswers } from "./import-answers";
import { countsText, ImportPreview } from "./import-preview";

interface Chosen {
  file: File;
  options: OrderOptions;
}

export function ImportPanel(): ReactNode {
  const [chosen, setChosen] = useState<Chosen | null>(null);
  const [preview, setPreview] = useState<ActionData<"previewOrdersUpload"> | null>(null);
  const [imported, setImported] = useState<ActionData<"importOrdersUpload"> | null>(null);
  const [failure, setFailure] = useState<Problem | null>(null);
  const [work, setWork] = useState<string | null>(null);
  const latest = useRef<Chosen | null>(null);

  async function look(asked: Chosen, delayMs = 0): Promise<void> {
    latest.current = asked;
    if (asked.file !== chosen?.file) setPreview(null);
    setChosen(asked);
    setImported(null);
    setWork("Reading the file");
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    if (latest.current !== asked) return;
    const outcome = await upload("preview-orders", asked);
    if (latest.current !== asked) return;
    if (outcome.ok) setPreview(outcome.data);
    setFailure(outcome.ok ? null : outcome);
    setWork(null);
  }

  async function submit(): Promise<void> {
    if (!chosen || work || preview?.problem) return;
    setWork("Importing and matching");
    const outcome = await upload("import-orders", chosen);
    if (latest.current !== chosen) return;
    setFailure(outcome.ok ? null : outcome);
    setWork(null);
    if (!outcome.ok) return;
    setImported(outcome.data);
    setChosen(null);
    setPreview(null);
  }

  return (
    <Panel title="Import the shop's orders" className={preview ? "col-span-full min-w-full!" : ""}>
      <form onSubmit={sending(submit)} className="grid grid-cols-1 gap-4">
        <p className="text-soft">
          With them, wrong amounts and payments with no order are found too. Only a column of order numbers is needed.
        </p>
        <FileField
          label="Order file"
          file={chosen?.file}
          onChoose={(file) => void look({ file, options: { mapping: { columns: {} } } })}
        />
        {imported && (
          <Notice tone="info" role="status">
            Imported {plural(imported.rows, "row")}: {countsText(imported)}.
          </Notice>
        )}
        {chosen && preview && (
          <>
            {preview.problem ? <FileProblem problem={preview.problem} /> : <ImportPreview preview={preview} />}
            <ImportAnswers
              preview={preview}
              options={chosen.options}
              onChange={(options, typed) => void look({ ...chosen, options }, typed ? TYPING_MS : 0)}
            />
          </>
        )}
        {failure && <Failure {...failure} />}
        <ImportFooter preview={preview} work={work}>
          No money moves, and nothing is booked or cancelled.
        </ImportFooter>
      </form>
    </Panel>
  );
}
