import type { Supplier } from "../../connectors/contract";
import type { RoomGuest } from "../../orders/calls";
import type { Terms } from "../../orders/order";
import { blindIdentifier, DOTS, hideEmails, initial, type TextMasks, textMasks } from "./text-masks";

/** Hides guests' details from a reader who may not see them. */
export interface Mask extends Omit<TextMasks, "fieldName"> {
  /** False for a reader who sees everything. */
  hides: boolean;
  /** Where a field sits in a body, such as `guest.lastName`. */
  field(path: string): string;
  /** Data of any shape. `path` is where it sits in a larger body. */
  value<Value>(value: Value, path?: string[]): Value;
  /** A stored request or response. */
  body(text: string): string;
  /** A provider's own response, which also shows the fields that its connector declares safe. */
  evidence(text: string, provider: Pick<Supplier, "safeFields"> | undefined): string;
  /** For a request that was refused under the order's key. It was never validated, and can be about anyone. */
  forRefused(body: unknown): Mask;
}

// Fields are hidden unless they are listed here or by a connector, because a refused body or a provider's answer can
// have any shape.
const fields = (names: string): Set<string> => new Set(names.trim().split(/\s+/));
const PLAIN_FIELDS = fields(`
  id type code status state outcome supplier provider bookingid requestid paymentid paymentmethod settlement action
  operation cause resolution fields pointer currency rateid rateids hotel checkin checkout from createdat holdexpiresat
  timestamp freecancellationuntil amount declinereason onceoverreference onceoveroperation purpose balancedueat`);
/** Meant for an id, but whoever sends it can put anything there. */
const IDENTIFIER_FIELDS = fields("clientreference supplierreference reference customer");
const MESSAGE_FIELDS = fields("detail message failure title");
/** In a refused request, a familiar name says nothing about a field. Only these paths have a known meaning. */
const PLAIN_IF_REFUSED = fields(`
  rateid rooms.rateid supplier settlement paymentmethod checkin checkout action cause resolution balancedueat
  deposit.currency price.currency maxcost.currency maxfee.currency refund.currency amount.currency`);
const PLAIN_NUMBERS =
  /amount|net$|rate$|price|cost|created|at$|before$|since|until|status|version|code$|id$|^(total|from|to|rooms|droproom|adults|children|tolerance|allotment)$/;
const NAMED_THINGS = fields("hotel supplier");
const INITIALS = fields("firstname lastname name surname");

const INSTANT = /^(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)?$/;
/** By the API's name for the field. A connector takes its provider's secrets out of evidence before that is stored. */
const CLIENT_SECRET = /("client_?secret"\s*:\s*")(?:[^"\\]|\\.)*/gi;
const MAX_DEPTH = 16;
/** No valid request has more guests, or a longer name. */
const [MOST_PEOPLE, LONGEST_NAME] = [121, 100];

interface Rules extends TextMasks {
  isRefused: boolean;
  safeFields?: ReadonlySet<string>;
}

function plainName(field: string): string {
  return field.toLowerCase().replaceAll("_", "");
}

function maskLeaf(value: string | number, path: string[], rules: Rules): string | number {
  const names = path.filter((part) => !/^\d+$/.test(part)).map(plainName);
  const [field = "", parent = ""] = names.toReversed();
  if (typeof value === "string" && INSTANT.test(value) && !/birth|dob/.test(field)) return value;
  if (names.includes("metadata") && (rules.isRefused || !field.startsWith("onceover"))) return DOTS;
  if (rules.safeFields?.has(field)) return typeof value === "number" ? value : hideEmails(value);
  if (typeof value === "number") return PLAIN_NUMBERS.test(field) ? value : DOTS;
  // Elsewhere it is an order's state.
  if (field === "state" && parent === "guest") return DOTS;
  if (field === "email") return `${DOTS}@${DOTS}`;
  if (IDENTIFIER_FIELDS.has(field)) return rules.isRefused ? blindIdentifier(value) : rules.identifier(value);
  if (rules.isRefused) {
    if (PLAIN_IF_REFUSED.has(names.join("."))) return hideEmails(value);
  } else {
    if (PLAIN_FIELDS.has(field) || (field === "name" && NAMED_THINGS.has(parent))) return hideEmails(value);
    if (MESSAGE_FIELDS.has(field)) return rules.text(value);
    if (field === "reason") return rules.typed(value);
  }
  return INITIALS.has(field) ? initial(value) : DOTS;
}

function maskValue(value: unknown, path: string[], rules: Rules): unknown {
  if (typeof value === "string" || typeof value === "number") return maskLeaf(value, path, rules);
  if (value === null || typeof value !== "object") return value;
  if (path.length >= MAX_DEPTH) return DOTS;
  if (Array.isArray(value)) return value.map((item) => maskValue(item, [...path, "0"], rules));
  const masked = new Map<string, unknown>();
  for (const [field, item] of Object.entries(value)) {
    const name = rules.fieldName(field, path.includes("metadata"));
    // Two names can be masked alike, and neither field may vanish.
    masked.set(masked.has(name) ? `${name} (${masked.size + 1})` : name, maskValue(item, [...path, field], rules));
  }
  return Object.fromEntries(masked);
}

function maskPath(path: string, { fieldName }: Rules): string {
  // A name in metadata can hold dots of its own.
  const [, chosen] = /^metadata\.(.*)/s.exec(path) ?? [];
  if (chosen !== undefined) return `metadata.${fieldName(chosen, true)}`;
  return hideEmails(path)
    .split(".")
    .map((name) => fieldName(name, false))
    .join(".");
}

/** Wherever a body names someone as the API does. */
function peopleIn(value: unknown): RoomGuest[] {
  if (value === null || typeof value !== "object") return [];
  const { firstName, lastName } = value as Record<string, unknown>;
  const isNamed = typeof firstName === "string" && typeof lastName === "string";
  return isNamed
    ? [{ firstName: firstName.slice(0, LONGEST_NAME), lastName: lastName.slice(0, LONGEST_NAME) }]
    : Object.values(value).flatMap(peopleIn);
}

function maskBody(body: string, rules: Rules): string {
  try {
    return JSON.stringify(maskValue(JSON.parse(body), [], rules));
  } catch {
    return body && "Hidden: this is not JSON, so guests' details cannot be picked out of it.";
  }
}

/** A client secret lets its holder act on the payment, so no role sees one. */
function hideClientSecrets(text: string): string {
  return text.replace(CLIENT_SECRET, `$1${DOTS}`);
}

export const NO_MASK: Mask = {
  hides: false,
  text: (text) => text,
  typed: (text) => text,
  identifier: (text) => text,
  field: (path) => path,
  value: (value) => value,
  body: hideClientSecrets,
  evidence: hideClientSecrets,
  forRefused: () => NO_MASK,
};

function maskBy(orders: Terms[], rules: Rules): Mask {
  const { text, typed, identifier } = rules;
  return {
    ...{ hides: true, text, typed, identifier },
    field: (path) => maskPath(path, rules),
    value: (value, path = []) => maskValue(value, path, rules) as typeof value,
    body: (body) => maskBody(body, rules),
    evidence: (body, provider) =>
      maskBody(body, { ...rules, safeFields: new Set(provider?.safeFields?.map(plainName)) }),
    forRefused: (body) =>
      maskBy(orders, { ...textMasks(orders, peopleIn(body).slice(0, MOST_PEOPLE)), isRefused: true }),
  };
}

export function maskOf(orders: Terms[]): Mask {
  return maskBy(orders, { ...textMasks(orders), isRefused: false });
}

/** Null stays null: the body was purged or erased. */
export function textOf(bytes: Uint8Array | null): string | null {
  return bytes && Buffer.from(bytes).toString();
}

export function maskedBody(bytes: Uint8Array | null, mask: Mask): string | null {
  const text = textOf(bytes);
  return text && mask.body(text);
}

/** Kinds of history entry whose text is Onceover's or a provider's. Any other kind's is taken to be typed. */
const MESSAGES = [
  "transition",
  "notice",
  "override",
  "refusal",
  "refund",
  "finding",
  "finding_cleared",
  "finding_reopened",
  "booking_verified",
];
/** Their text is a colleague's address, a partner's name, an IP address and a number of days. */
const NOT_ABOUT_GUESTS = ["user_added", "partner_added", "sign_ins_throttled", "retention_changed"];
/** In a message, what follows this label was typed. */
const TYPED_PART = /^(.*?\nReason given: )(.*)$/s;

export function maskEntryText({ kind, text }: { kind: string; text: string | null }, mask: Mask): string | null {
  if (!text || NOT_ABOUT_GUESTS.includes(kind)) return text;
  if (!MESSAGES.includes(kind)) return mask.typed(text);
  const [, message = text, typed] = TYPED_PART.exec(text) ?? [];
  return mask.text(message) + (typed ? mask.typed(typed) : "");
}
