"use client";

import { Download, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { verifyAll } from "@/app/(desk)/audit/actions";
import { Button, buttonClass } from "@/components/ui/button";
import { Identifier } from "@/components/ui/copy";
import { useSubmit } from "@/components/ui/form/use-submit";
import { formatCount, formatMoment, plural } from "@/components/ui/format";
import { type Column, Table } from "@/components/ui/list/table";
import { type ScreenProps, useLive } from "@/components/ui/live/use-live";
import { Notice } from "@/components/ui/notice";
import { Facts, Panel } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { CheckpointsPage } from "@/lib/features/audit/run-handlers";
import type { Report } from "@/lib/features/audit/verify";
import { AuditTop } from "./audit-top";
import { RunProgress } from "./run-progress";

const DOWNLOAD = "/audit/checkpoints/download";

const COLUMNS: Column<CheckpointsPage["checkpoints"][number]>[] = [
  {
    heading: "Checkpoint",
    width: "w-48",
    phone: 1,
    cell: ({ number }) => (
      <a href={`${DOWNLOAD}?number=${number}`} className="link">
        checkpoint-{number}.json
      </a>
    ),
  },
  {
    heading: "Fingerprint of all history",
    cell: ({ root }) => <span className="font-mono text-soft text-xs">{root}</span>,
  },
  { heading: "Histories with new entries", width: "w-48", right: true, cell: ({ seals }) => formatCount(seals) },
  { heading: "Signed (UTC)", width: "w-48", right: true, phone: 2, cell: ({ at }) => formatMoment(at) },
];

function Result({ report: { ok, entries, unsealed, findings, problems } }: { report: Report }): ReactNode {
  return ok ? (
    <Notice tone="good" role="status">
      History is intact: all {formatCount(entries)} entries.{" "}
      {unsealed > 0 &&
        `The newest ${formatCount(unsealed)} were not yet signed, and were checked by their hashes alone.`}
    </Notice>
  ) : (
    <Notice tone="bad" role="alert">
      <p className="font-medium">History does not verify: {plural(problems, "problem")}.</p>
      {findings.map(({ message }) => (
        <p key={message}>{message}</p>
      ))}
    </Notice>
  );
}

function Verification({ run }: { run: CheckpointsPage["verification"] }): ReactNode {
  const { submit, pending, problem } = useSubmit(verifyAll);
  const aside = run && (
    <>
      Started by {run.by} <Time at={run.startedAt} />
    </>
  );
  return (
    <Panel title="Verification" aside={aside}>
      <div className="grid gap-3">
        <p className="text-soft">
          Reads every entry, and names the first in each order that was edited, removed or reordered. To rely on nothing
          on this server, run <code className="whitespace-nowrap text-xs">onceover audit verify --checkpoint FILE</code>{" "}
          yourself.
        </p>
        {run && <RunProgress run={run} />}
        {run?.result && <Result report={run.result} />}
        {problem}
        <Button
          className="justify-self-start"
          aria-disabled={pending || run?.status === "running"}
          onClick={() => submit({})}
        >
          <ShieldCheck />
          Verify all history
        </Button>
      </div>
    </Panel>
  );
}

export function CheckpointsScreen({ snapshot }: ScreenProps<"checkpoints">): ReactNode {
  const { publicKey, checkpoints, verification } = useLive(snapshot);
  return (
    <>
      <AuditTop params={snapshot.params}>
        New history is signed every ten minutes, with a key that the database lacks.
      </AuditTop>
      <div className="grid gap-4 xl:grid-cols-2">
        <Panel title="Keep a checkpoint">
          <div className="grid gap-3">
            <p className="text-soft">
              While you hold one, nobody can change the history before it unseen, even with the signing key.
            </p>
            <Facts facts={{ "Public key": <Identifier value={publicKey} what="public key" /> }} />
            <a href={DOWNLOAD} className={`${buttonClass("primary")} justify-self-start`}>
              <Download />
              Sign and download now
            </a>
          </div>
        </Panel>
        <Verification run={verification} />
      </div>
      <Panel title="Latest checkpoints" aside="Each order has a history, and the system has one" flush>
        <Table label="Checkpoints" columns={COLUMNS} rows={checkpoints} empty="None has been made yet." />
      </Panel>
    </>
  );
}
