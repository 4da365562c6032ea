import type { Terms } from "../model/order";
import { DOTS, hideEmails, initial, type TextMasks, textMasks } from "./text-masks";

/** Hides guests' details from a reader who may not see them. */
export interface Mask extends TextMasks {
  /** False for a reader who sees everything. */
  hides: boolean;
  /** The name of a field in a body. */
  field(name: string): string;
  /** Data of any shape. `path` is where it sits in a larger body. */
  value<Value>(value: Value, path?: string[]): Value;
  /** A stored request or response. */
  body(text: string): string;
}

// Fields are hidden unless they are listed here, because a refused body or a provider's answer can have any shape.
const fields = (names: string): Set<string> => new Set(names.trim().split(/\s+/));
const PLAIN_FIELDS = fields(`
  id object type code status state outcome supplier provider supplierreference bookingid
  requestid paymentid paymentintent paymentmethod paymentmethodtypes latestcharge charge settlement action
  operation cause resolution fields pointer param currency hotelcurrency rateid rateids ratekey ratetype rateclass
  paymenttype boardcode boardname hotel checkin checkout creationdate from createdat holdexpiresat timestamp
  freecancellationuntil amount net totalnet pendingamount sellingrate cancellationamount cancellationreference
  capturemethod confirmationmethod cancellationreason declinecode declinereason failurereason brand docurl
  categorycode categoryname destinationcode destinationname onceoverreference onceoveroperation`);
/** Meant for an id, but a partner can put anything there. */
const IDENTIFIER_FIELDS = fields("clientreference reference customer");
const FREE_TEXT_FIELDS = fields("detail message reason failure title");
const PLAIN_NUMBERS =
  /amount|net$|rate$|price|cost|created|at$|before$|since|until|status|version|code$|id$|^(total|from|to|rooms|adults|children|tolerance|allotment)$/;
const NAMED_THINGS = fields("hotel supplier");
const INITIALS = fields("firstname lastname name surname");

const INSTANT = /^(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)?$/;
const CLIENT_SECRET = /_secret_\w+/g;
const MAX_DEPTH = 16;

function maskLeaf(value: string | number, path: string[], { text, identifier }: TextMasks): string | number {
  const names = path.filter((part) => !/^\d+$/.test(part)).map((part) => part.toLowerCase().replaceAll("_", ""));
  const [field = "", parent = ""] = names.toReversed();
  if (typeof value === "string" && INSTANT.test(value) && !/birth|dob/.test(field)) return value;
  if (names.includes("metadata") && !field.startsWith("onceover")) return DOTS;
  if (typeof value === "number") return PLAIN_NUMBERS.test(field) ? value : DOTS;
  if (PLAIN_FIELDS.has(field) || (field === "name" && NAMED_THINGS.has(parent))) return hideEmails(value);
  if (IDENTIFIER_FIELDS.has(field)) return identifier(value);
  if (FREE_TEXT_FIELDS.has(field)) return text(value);
  if (field === "email") return `${DOTS}@${DOTS}`;
  return INITIALS.has(field) ? initial(value) : DOTS;
}

/** A name that reads as code is left alone, so that a Ms Price does not hide every `price`. */
function maskField(name: string, text: Mask["text"]): string {
  return /^[a-z]\w*$/.test(name) ? name : text(name);
}

function maskValue(value: unknown, path: string[], masks: TextMasks): unknown {
  if (typeof value === "string" || typeof value === "number") return maskLeaf(value, path, masks);
  if (value === null || typeof value !== "object") return value;
  if (path.length >= MAX_DEPTH) return DOTS;
  if (Array.isArray(value)) return value.map((item) => maskValue(item, [...path, "0"], masks));
  return Object.fromEntries(
    Object.entries(value).map(([field, item]) => [
      maskField(field, masks.text),
      maskValue(item, [...path, field], masks),
    ]),
  );
}

/** A client secret lets its holder act on the payment, so no role sees one. */
export const NO_MASK: Mask = {
  hides: false,
  text: (text) => text,
  identifier: (text) => text,
  field: (name) => name,
  value: (value) => value,
  body: (text) => text.replace(CLIENT_SECRET, `_secret_${DOTS}`),
};

export function maskOf(orders: Terms[]): Mask {
  const masks = textMasks(orders);
  return {
    hides: true,
    ...masks,
    field: (name) => maskField(name, masks.text),
    value: (value, path = []) => maskValue(value, path, masks) as typeof value,
    body: (body) => {
      try {
        return JSON.stringify(maskValue(JSON.parse(body), [], masks));
      } catch {
        return body && "Hidden: this is not JSON, so guests' details cannot be picked out of it.";
      }
    },
  };
}
