import { z } from "zod";
import type { Jobs } from "../../engine/worker";
import { MINUTE_MS } from "../../orders/durations";
import { formatMoney } from "../../orders/money";
import type { OpenCase } from "../../orders/order";
import { askedText } from "../../orders/stakes";
import { spanText } from "../../orders/wording";
import { addJob } from "../../platform/database/jobs";
import { type WaitingApproval, waitingApprovals } from "../approvals/index";
import type { EngineContext } from "../context";
import type { Transaction } from "../keyed-forms";
import { restoreAlerts } from "../restores/index";
import { failingSchedule } from "../watch/index";
import { findHanging } from "./hanging";
import { findIncidents, findNearDeadlines, type Incident } from "./queries";
import { DEADLINE_LABELS, incidentPath, NEAR_DEADLINE_MS, originLabel } from "./shared";

const SEND_TASK = "send_alert";
const SEND_TIMEOUT_MS = 10_000;

/** Slack takes one message a second for each webhook. */
const SPACING_MS = 1000;

const INCIDENT = "incident ";
const HANGING = "hanging ";

/** Cards are being held meanwhile, so this does not wait for the minute. */
const LOOK_FOR_HANGING_MS = 5000;
/** Calls hang, time out and hang again, so it is repeated by the clock and not each time. */
const REPEAT_HANGING_MS = 30 * MINUTE_MS;

/** Built from causes, counts, amounts and our own references, so it cannot name a guest. */
interface Alert {
  subject: string;
  words: string;
  path: string;
}

function deadlineWords({ at, kind }: NonNullable<OpenCase["deadline"]>, now: number): string {
  return `${DEADLINE_LABELS[kind]} ${at > now ? `in ${spanText(at - now)}` : `${spanText(now - at)} ago`}.`;
}

/** An incident's deadlines are announced together, once for each day that has any. */
function incidentAlerts(incident: Incident, now: number): Alert[] {
  const { cause, provider, cases, atRisk, deadline } = incident;
  const subject = `${INCIDENT}${cause} ${provider} `;
  const path = incidentPath(incident);
  const facts = `${originLabel(incident)}, ${cases} ${cases === 1 ? "case" : "cases"}. At risk: ${atRisk.map(formatMoney).join(", ")}.`;
  const alerts = [{ subject, path, words: `New incident: ${facts}` }];
  if (!deadline || deadline.at > now + NEAR_DEADLINE_MS) return alerts;
  const words = `Deadline near: ${facts} ${deadlineWords(deadline, now)}`;
  return [...alerts, { subject: subject + new Date(deadline.at).toISOString().slice(0, 10), path, words }];
}

async function deadlineAlerts({ db }: EngineContext, incidents: Incident[], now: number): Promise<Alert[]> {
  const near = await findNearDeadlines(db, { tab: "all", userId: "", now, except: incidents });
  return near.map(({ id, orderId, reference, state, deadline, ...origin }) => ({
    subject: `deadline ${id} ${deadline.at}`,
    path: `/orders/${orderId}`,
    words: `Deadline near: ${originLabel(origin)}, ${state === "watched" ? "watched " : ""}order ${reference}. ${deadlineWords(deadline, now)}`,
  }));
}

function approvalAlert(approval: WaitingApproval): Alert {
  const { id, orderId, reference } = approval;
  const words = `Approval waiting: ${askedText(approval)} on order ${reference}.`;
  return { subject: `approval ${id}`, path: `/orders/${orderId}`, words };
}

/** The reasons are left to the report, since they can quote a provider. */
async function scanAlerts({ db }: EngineContext, now: number): Promise<Alert[]> {
  const failing = await failingSchedule(db.prisma);
  if (!failing) return [];
  const words = `Scans failing: ${failing.times} scheduled scans in a row did not read everything, the first ${spanText(now - failing.since)} ago. New faults in watched orders may go unseen.`;
  return [{ subject: `scans ${failing.since}`, path: "/watch", words }];
}

/** Those that no process has announced yet. They count as announced once the transaction commits. */
async function unannounced(transaction: Transaction, alerts: Alert[]): Promise<Alert[]> {
  const data = alerts.map(({ subject }) => ({ subject }));
  const added = await transaction.alert.createManyAndReturn({ data, skipDuplicates: true });
  const subjects = new Set(added.map(({ subject }) => subject));
  return alerts.filter(({ subject }) => subjects.has(subject));
}

/** A batch can ask for hundreds of approvals at once. */
function together(alerts: Alert[], words: string, path: string): Pick<Alert, "words" | "path">[] {
  return alerts.length > 3 ? [{ words: `${alerts.length} ${words}`, path }] : alerts;
}

/** Slack reads these three characters as markup. */
function slackText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

async function queueMessages(
  transaction: Transaction,
  alerts: Pick<Alert, "words" | "path">[],
  publicUrl: string,
): Promise<void> {
  for (const [index, { words, path }] of alerts.entries()) {
    const text = `${slackText(words)} <${slackText(new URL(path, publicUrl).href)}|Open in Onceover>`;
    await addJob(transaction, SEND_TASK, { text }, { afterMs: index * SPACING_MS });
  }
}

/** Queues a message for everything new. The mark and the job commit together, so neither is lost or repeated. */
export async function raiseAlerts(context: EngineContext, publicUrl: string): Promise<void> {
  const { db, engine } = context;
  const now = engine.now();
  const [incidents, approvals] = await Promise.all([findIncidents(db), waitingApprovals(db)]);
  const ofIncidents = incidents.flatMap((incident) => incidentAlerts(incident, now));
  const deadlines = await deadlineAlerts(context, incidents, now);
  const ofScans = await scanAlerts(context, now);
  const ofRestores = await restoreAlerts(db);
  await db.prisma.$transaction(async (transaction) => {
    // Once an incident is over, the same trouble is a new one.
    const going = ofIncidents.map(({ subject }) => ({ subject: { startsWith: subject } }));
    await transaction.alert.deleteMany({ where: { subject: { startsWith: INCIDENT }, NOT: going } });
    const fresh = [
      ...(await unannounced(transaction, [...ofRestores, ...ofIncidents, ...ofScans])),
      ...together(await unannounced(transaction, deadlines), "more deadlines are near.", "/queue?tab=expiring"),
      ...together(
        await unannounced(transaction, approvals.map(approvalAlert)),
        "more approvals are waiting.",
        "/queue",
      ),
    ];
    await queueMessages(transaction, fresh, publicUrl);
  });
}

export async function raiseHangingAlerts({ db, engine }: EngineContext, publicUrl: string): Promise<void> {
  const alerts = (await findHanging(db)).map(({ provider, words }) => ({
    subject: HANGING + provider,
    path: "/",
    words: `Calls hanging: ${words}`,
  }));
  if (alerts.length === 0) return;
  await db.prisma.$transaction(async (transaction) => {
    const createdAt = { lt: new Date(engine.now() - REPEAT_HANGING_MS) };
    await transaction.alert.deleteMany({ where: { subject: { startsWith: HANGING }, createdAt } });
    await queueMessages(transaction, await unannounced(transaction, alerts), publicUrl);
  });
}

/** A job that throws is retried with backoff. The address is a secret, so no error repeats it. */
async function post(url: string, payload: unknown): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(z.object({ text: z.string() }).parse(payload)),
    redirect: "manual",
    signal: AbortSignal.timeout(SEND_TIMEOUT_MS),
  }).catch(() => null);
  await response?.body?.cancel();
  if (!response?.ok) throw new Error(`ALERT_WEBHOOK_URL answered ${response?.status ?? "nothing"}`);
}

export function alertJobs(context: EngineContext, alertUrl: string, publicUrl: string): Jobs {
  return {
    tasks: {
      raise_alerts: () => raiseAlerts(context, publicUrl),
      [SEND_TASK]: (payload) => post(alertUrl, payload),
    },
    crontab: ["* * * * * raise_alerts ?max=1"],
    loops: [
      {
        name: "look for hanging calls",
        everyMs: LOOK_FOR_HANGING_MS,
        work: () => raiseHangingAlerts(context, publicUrl),
      },
    ],
  };
}
