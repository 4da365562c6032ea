import { z } from "zod";
import { appendSystemEntry } from "../../../engine/store/history";
import type { Staff } from "../../../orders/roles";
import { id, requiredText, text } from "../../../platform/calls/inputs";
import type { PayoutFinding } from "../../../platform/database/generated/client";
import { readUpload, uploadSchema } from "../../../platform/tables/upload";
import { defineAction } from "../../feature";
import { keyedForm, refuse, type Transaction, transactOnce } from "../../keyed-forms";
import { acceptancesOf } from "./approval";
import { lockPayouts, setStatus, UNDECIDED } from "./findings";
import { queueReading } from "./jobs";
import { importPayouts } from "./report";
import { FINDINGS, type FindingKind } from "./shared";

export const readPayouts = defineAction({
  permission: "keep_books",
  input: z.unknown(),
  async handle({ db }): Promise<null> {
    await queueReading(db.prisma);
    return null;
  },
});

/** It needs no key, since a repeat changes nothing. */
export const payoutReportUpload = defineAction({
  permission: "keep_books",
  input: uploadSchema.extend({ provider: id }),
  async handle(context, staff, { provider, ...sent }): Promise<{ payouts: number; notes: string[] }> {
    const { payoutIds, notes } = await readUpload(sent, async (file) => {
      const reading = await importPayouts(context, provider, file);
      await file.close();
      return reading;
    });
    const payouts = payoutIds.length;
    await appendSystemEntry(context.db.prisma, {
      kind: "payouts_imported",
      actor: staff,
      facts: { provider, payouts },
    });
    return { payouts, notes };
  },
});

const decision = z.object({
  key: requiredText(255),
  /** With the amounts that the person saw. */
  findings: z
    .array(z.object({ id: text(600), amount: z.int() }))
    .min(1)
    .max(200),
  status: z.enum(["accepted", "explained", "open"]),
  reason: requiredText(2000),
});

/** Those that this person can only ask to write off. */
async function toAskAbout(transaction: Transaction, staff: Staff, findings: PayoutFinding[]): Promise<PayoutFinding[]> {
  const steps = await acceptancesOf(transaction, staff, findings);
  if (steps.includes("wait")) refuse("You asked for this write-off, so someone else must approve it.");
  return findings.filter((_, index) => steps[index] === "ask");
}

export const decidePayoutFindings = defineAction({
  permission: "keep_books",
  input: decision,
  handle: ({ engine }, staff, form): Promise<null> =>
    transactOnce(engine, keyedForm(staff, "POST /finance/payouts/findings", form), async (transaction) => {
      const { status, reason } = form;
      const seen = new Map(form.findings.map(({ id, amount }) => [id, amount]));
      const where = { id: { in: [...seen.keys()] } };
      const providers = await transaction.payoutFinding.groupBy({
        by: "provider",
        where,
        orderBy: { provider: "asc" },
      });
      for (const { provider } of providers) await lockPayouts(transaction, provider);
      const findings = await transaction.payoutFinding.findMany({ where });
      const from = status === "open" ? ["accepted", "explained"] : ["open"];
      if (
        findings.length < seen.size ||
        findings.some((one) => !from.includes(one.status) || Number(one.amount) !== seen.get(one.id))
      )
        refuse("A finding has changed since you saw it, so nothing was done.");
      if (status === "accepted" && findings.some(({ kind }) => !FINDINGS[kind as FindingKind].mayAccept))
        refuse("There is no difference to write off. Explain it instead.");
      const asked = status === "accepted" ? await toAskAbout(transaction, staff, findings) : [];
      const settled = findings.filter((one) => !asked.includes(one));
      const decided = { status, reason, decidedBy: staff.id, decidedAt: new Date(engine.now()) };
      await setStatus(transaction, asked, { ...decided, status: "open" });
      await setStatus(transaction, settled, status === "open" ? UNDECIDED : decided);
      for (const one of findings) {
        const { id: finding, amount, currency, decidedBy } = one;
        const isAsked = asked.includes(one);
        const approved = status === "accepted" && !isAsked && decidedBy && { requestedBy: decidedBy };
        await appendSystemEntry(transaction, {
          kind: `payout_finding_${isAsked ? "requested" : status === "open" ? "reopened" : status}`,
          actor: staff,
          facts: { finding, amount: Number(amount), currency, ...approved },
          text: reason,
        });
      }
      return null;
    }),
});
