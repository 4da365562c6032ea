import { formatCount } from "@/components/ui/format";
import type { ToneName } from "@/components/ui/tone";
import type { ProviderStatus } from "@/lib/features/providers/status";
import { providerLabel, STEP_LABELS } from "@/lib/orders/wording";

type Traffic = ProviderStatus["traffic"];

/** The most pressing thing that is known of it. */
export function healthOf({ traffic, recent, inFlight }: ProviderStatus): { label: string; tone: ToneName } {
  if (traffic.trip) return { label: traffic.trip.reason === "failing" ? "Failing" : "Account fault", tone: "bad" };
  if (traffic.full) return { label: traffic.full === "quota" ? "Quota nearly used" : "At its limit", tone: "caution" };
  if (inFlight.isHanging) return { label: "Slow to answer", tone: "caution" };
  if (!recent) return { label: "No recent calls", tone: "neutral" };
  if (recent.lastThrottled) return { label: "Throttled its last call", tone: "caution" };
  return recent.lastAnswered
    ? { label: "Answered its last call", tone: "good" }
    : { label: "Failed its last call", tone: "bad" };
}

export function headline(providers: ProviderStatus[]): string {
  if (providers.length === 0) return "No provider is set up.";
  const names = (some: ProviderStatus[]): string =>
    new Intl.ListFormat("en-GB").format(some.map(({ name }) => providerLabel(name)));
  const closed = providers.filter(({ pause, traffic }) => pause ?? traffic.trip ?? traffic.full);
  const troubled = providers.filter((one) => !closed.includes(one) && /bad|caution/.test(healthOf(one).tone));
  return [
    closed.length > 0
      ? `New checkouts are being turned away at ${names(closed)}.`
      : "New checkouts are accepted at every provider.",
    ...(troubled.length > 0 ? [`Calls have had trouble at ${names(troubled)}.`] : []),
  ].join(" ");
}

export function tripText(name: string, { reason, step }: NonNullable<Traffic["trip"]>): string {
  const call = `“${STEP_LABELS[step]}”`;
  return reason === "failing"
    ? `${providerLabel(name)} gave no clear answer to ${call} for several orders in a row.`
    : `${providerLabel(name)} turned ${call} away for a fault in our account.`;
}

export const FULL_TEXT: Readonly<Record<NonNullable<Traffic["full"]>, string>> = {
  busy: "The wait for a turn is too long, so new checkouts are told to come back, before any card is held.",
  quota: "The rest of the quota is kept for orders that have begun, so new checkouts are told to come back.",
};

export function limitText({ limits, learntPerSecond }: Traffic): string {
  const perSecond = learntPerSecond ?? limits.perSecond;
  if (perSecond === undefined) return "No rate limit is known";
  const total = limits.accountPerSecond ? `, and ${formatCount(limits.accountPerSecond)} in all` : "";
  const source = learntPerSecond === null ? "" : ", learnt from its throttling";
  return `${formatCount(perSecond)} calls a second to each endpoint${source}${total}`;
}
