import { sourceLabel } from "@/components/reconciliation/wording";
import { plural } from "@/components/ui/format";
import type { RestoreView } from "@/lib/features/restores/views";
import { providerLabel } from "@/lib/orders/wording";

function unreadRuns({ runs }: RestoreView): RestoreView["runs"] {
  return runs.filter(({ working, status }) => !working && status !== "complete");
}

export function restoreVerdict(restore: RestoreView): string {
  const { missing, found, runs, isComparing, unlisted, nextComparisonAt } = restore;
  const isPartial = unlisted.length > 0 || unreadRuns(restore).length > 0;
  const rest = isComparing ? " Not every list is read yet." : isPartial ? " Not every provider could be checked." : "";
  if (missing > 0)
    return `${plural(missing, "record")} at providers ${missing === 1 ? "has" : "have"} no order.${rest}`;
  if (isComparing)
    return "A worker has yet to finish reading the providers' lists. Nothing is known to be missing yet.";
  if (!runs.some(({ summary }) => summary))
    return "What was lost is not known. No comparison with a provider is on record.";
  const soFar = nextComparisonAt ? " so far" : "";
  if (found > 0) return `Every record that was found${soFar} has been dealt with.${rest}`;
  return `The lists that were read show no lost order${soFar}.${rest}`;
}

/** Where this incident's own checks fell short. */
export function gapsOf(restore: RestoreView): string[] {
  const unlisted = restore.unlisted.map(
    (name) => `${providerLabel(name)} has no list of recent records. Compare its report or statement, or ask it.`,
  );
  const unread = unreadRuns(restore).map((run) => `${sourceLabel(run)} was not read in full. ${run.note ?? ""}`);
  const caveats = restore.runs.flatMap(({ summary }) => summary?.caveat ?? []);
  const short = restore.runs.flatMap((run) => {
    const from = run.summary?.period?.from;
    return !run.upcoming && from && Date.parse(from) > restore.keptUntil
      ? `${sourceLabel(run)} was read only from ${from}.`
      : [];
  });
  return [...unlisted, ...unread, ...caveats, ...short];
}
