import type { Terminal } from "../../command";
import { catchUp } from "../ledger/catch-up";
import { monthInput } from "../ledger/months";
import { type Attempt, attemptClose } from "./close";
import { CLOSE_PATH } from "./shared";

/** Null if the month is now closed. */
function objectionTo({ result, standing: { month, verdict } }: Attempt, publicUrl: string): string | null {
  if (result === "closed" || verdict === "closed") return null;
  if (verdict === "running") return `${month} has not ended in UTC, so it cannot be closed.`;
  if (verdict === "blocked") return `${month} does not tie, so it was not closed.`;
  const page = new URL(`${CLOSE_PATH}?month=${month}`, publicUrl);
  return `${month} was not closed. Approvals are on, so one person must ask and another approve, at ${page}.`;
}

export async function close(
  month: string,
  options: { sandbox: boolean; json: boolean },
  { openContext }: Terminal,
): Promise<void> {
  if (!monthInput.safeParse(month).success) throw new Error("Give the month as YYYY-MM, such as 2027-01.");
  const context = await openContext(options);
  const { db, settings } = context;
  await catchUp(db);
  const attempt = await db.prisma.$transaction((transaction) =>
    attemptClose(context, transaction, { month, actor: { type: "system" } }),
  );
  const { checks, verdict, balances } = attempt.standing;
  const objection = objectionTo(attempt, settings.publicUrl);
  const obstacles = checks.flatMap((check) => check.obstacles);
  const unchecked = checks.flatMap((check) => check.unchecked);
  const done =
    verdict === "closed" ? `${month} was already closed.` : `Closed ${month}. Late news posts to the open month.`;
  const lines = [
    ...obstacles.map(({ text, href }) => `${text}\n  ${new URL(href, settings.publicUrl)}`),
    ...unchecked,
    ...(objection ? [] : [done]),
  ];
  const report = { month, closed: !objection, obstacles, unchecked, balances };
  if (options.json || lines.length > 0) console.log(options.json ? JSON.stringify(report) : lines.join("\n"));
  if (objection) throw new Error(objection);
}
