import { formatCount, plural } from "@/components/ui/format";
import type { KeyPage } from "@/lib/features/keys/key-view";
import type { KeyList } from "@/lib/features/keys/list-view";

const MOST_FIELDS_NAMED = 5;

/** What a key's record comes to: `verdict` for the agent, and `explanation` to send to whoever sent the key. */
export interface Reading {
  verdict: string;
  explanation: string;
}

/** UTC, because it is read by someone in another zone, beside their own logs. */
function utc(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

function introOf({ key, route, createdAt, order }: KeyPage): string {
  return `We first received the key "${key}" at ${utc(createdAt)}, on ${route}${order ? ` (booking ${order.id})` : ""}.`;
}

function repeatsOf({ repeats: { total, refused, more } }: KeyPage): string {
  if (total === refused) return "";
  return ` Sent ${more ? `over ${formatCount(total)}` : formatCount(total + 1)} times, and run once.`;
}

function refused(key: KeyPage, { at, fields }: NonNullable<KeyPage["refusal"]>): Reading {
  const unnamed = fields.length - MOST_FIELDS_NAMED;
  const names = fields.slice(0, MOST_FIELDS_NAMED).join(", ") + (unnamed > 0 ? ` and ${unnamed} more` : "");
  const difference = names ? `It differed in ${names}.` : "Its fingerprint differed.";
  const first = key.status === null ? "is still running" : `finished with ${key.status}`;
  const count = Math.max(1, key.repeats.refused);
  return {
    verdict: `Refused: the key was reused with another body. ${difference}`,
    explanation:
      `${introOf(key)} That request ${first}.\n\n` +
      `After it, ${plural(count, "request")} with the same key and a different body got 409 and changed nothing. ` +
      `The latest came at ${utc(at)}. ${difference}\n\n` +
      "To get the first request's result, send its body again with no value changed. Use a new key only for a new " +
      "request: on a checkout it makes a second booking.",
  };
}

function running(key: KeyPage): Reading {
  const waitsForGuest = key.order?.state === "payment_action_required";
  const why = waitsForGuest ? "It is waiting for the guest to authenticate the card." : "It goes on by itself.";
  return {
    verdict: `In progress. ${why} A new key would start the work a second time.`,
    explanation:
      `${introOf(key)} That request is still in progress. ${why}\n\n` +
      "Send the same request with the same key to get the result: that starts nothing new. Please do not use a new " +
      "key, which could book and charge a second time.",
  };
}

function purged(key: KeyPage): Reading {
  return {
    verdict: `Expired: its request and answer are no longer kept. It finished with ${key.status}, and still cannot run again.`,
    explanation:
      `${introOf(key)} That request finished with ${key.status}. We no longer keep its body or our response.\n\n` +
      `The key stays used: the same request gets ${key.status} again without the original details, and nothing runs. ` +
      "A new request needs a new key.",
  };
}

function finished(key: KeyPage): Reading {
  return {
    verdict: `Finished. It answers ${key.status} to the same request.${repeatsOf(key)}`,
    explanation:
      `${introOf(key)} That request finished with ${key.status}.${repeatsOf(key)}\n\n` +
      "The same request with this key always gets that stored response, and nothing runs again. " +
      "A new request, or a new attempt after a failure, needs a new key.",
  };
}

export function readingOf(key: KeyPage): Reading {
  if (key.refusal) return refused(key, key.refusal);
  if (key.status === null) return running(key);
  return key.request === null ? purged(key) : finished(key);
}

export function neverSeen({ key, restoredAt }: NonNullable<KeyList["unseen"]>): string {
  const meaning = restoredAt
    ? `Its database was restored or recovered at ${utc(restoredAt)}, so a request from before then may have been lost ` +
      "after it booked or charged. A later one did not reach us, or was turned away before any work began."
    : "So Onceover has booked and charged nothing under it. Either the request did not reach us, or it was turned " +
      "away before any work began, which leaves the key unused.";
  return (
    `Onceover has no record of the idempotency key "${key}". ${meaning} This says nothing about a request sent under ` +
    "another key, or to another system.\n\n" +
    "Please check that this is the whole key, as it was sent. If it is, it is safe to send the request again to " +
    "Onceover with that same key."
  );
}
