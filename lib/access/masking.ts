import type { Terms } from "../model/order";
import { searchText } from "../model/search-text";

export const DOTS = "•••";

/** Hides guests' details from a reader who may not see them. */
export interface Mask {
  /** False for a reader who sees everything. */
  hides: boolean;
  /** Free text: the details of the guests it was made for, and anything shaped like an email or a phone number. */
  text(text: string): string;
  /** A name that a partner made up, such as a key. */
  identifier(text: string): string;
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
  id object type code status state outcome reference supplier provider supplierreference bookingid
  requestid paymentid paymentintent paymentmethod paymentmethodtypes latestcharge charge customer settlement action
  operation cause resolution fields pointer param currency hotelcurrency rateid rateids ratekey ratetype rateclass
  paymenttype boardcode boardname hotel checkin checkout creationdate from createdat holdexpiresat timestamp
  freecancellationuntil amount net totalnet pendingamount sellingrate cancellationamount cancellationreference
  capturemethod confirmationmethod cancellationreason declinecode declinereason failurereason brand title docurl
  categorycode categoryname destinationcode destinationname onceoverreference onceoveroperation`);
const FREE_TEXT_FIELDS = fields("detail message reason failure");
const PLAIN_NUMBERS =
  /amount|net$|rate$|price|cost|created|at$|before$|since|until|status|version|code$|id$|^(total|from|to|rooms|adults|children|tolerance|allotment)$/;
/** Surnames too, but in a key or a path they are the API's own words. */
const OWN_WORDS = /^(guest|price)$/;
/** Shorter runs of letters turn up by chance in random keys. */
const SHORTEST_IN_IDENTIFIER = 3;
const NAMED_THINGS = fields("hotel supplier");
const INITIALS = fields("firstname lastname name surname");

const EMAIL = /[\p{L}\p{N}._%+'-]{1,64}(?:@|%40)[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}/gu;
const DIGIT_RUN = /\+?\d[\d ().-]{5,24}\d/g;
const WORD = /[\p{L}\p{M}]+/gu;
const INSTANT = /^(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)?$/;
const CLIENT_SECRET = /_secret_\w+/g;
const MAX_DEPTH = 16;
const PHONE_ENDING = 7;

function initial(word: string): string {
  const [first, second] = word;
  return second ? first + DOTS : DOTS;
}

function hideEmails(text: string): string {
  return text.replace(EMAIL, `${DOTS}@${DOTS}`);
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

type Masks = Pick<Mask, "text" | "identifier">;

function textMasks(orders: Terms[]): Masks {
  const people = orders.flatMap(({ guest, rooms }) => [guest, ...rooms.flatMap((room) => room.guests)]);
  const words = people.flatMap(({ firstName, lastName }) => `${firstName} ${lastName}`.match(WORD) ?? []);
  const names = new Set(words.map(searchText).filter((name) => name.length > 1));
  // Some scripts put no space between a name and the next word.
  const phrases = [...orders.flatMap(({ remark }) => remark || []), ...words.filter((word) => /\p{Lo}/u.test(word))];
  const phones = orders.flatMap(({ guest }) => digitsOf(guest.phone ?? "").slice(-PHONE_ENDING) || []);
  const isPhone = (run: string): boolean => run.startsWith("+") || phones.some((end) => digitsOf(run).includes(end));
  const hideName = (word: string): string => (names.has(searchText(word)) ? initial(word) : word);
  const hidePhones = (text: string): string => text.replace(DIGIT_RUN, (run) => (isPhone(run) ? DOTS : run));
  return {
    text: (text) =>
      hidePhones(phrases.reduce((rest, phrase) => rest.replaceAll(phrase, DOTS), hideEmails(text))).replace(
        WORD,
        hideName,
      ),
    identifier: (text) =>
      hidePhones(hideEmails(text)).replace(WORD, (word) =>
        word.length < SHORTEST_IN_IDENTIFIER || OWN_WORDS.test(word) ? word : hideName(word),
      ),
  };
}

function maskLeaf(value: string | number, path: string[], { text, identifier }: Masks): string | number {
  const names = path.filter((part) => !/^\d+$/.test(part)).map((part) => part.toLowerCase().replaceAll("_", ""));
  const [field = "", parent = ""] = names.toReversed();
  if (typeof value === "string" && INSTANT.test(value) && !/birth|dob/.test(field)) return value;
  if (names.includes("metadata") && !field.startsWith("onceover")) return DOTS;
  if (typeof value === "number") return PLAIN_NUMBERS.test(field) ? value : DOTS;
  if (PLAIN_FIELDS.has(field) || (field === "name" && NAMED_THINGS.has(parent))) return hideEmails(value);
  if (field === "clientreference") return identifier(value);
  if (FREE_TEXT_FIELDS.has(field)) return text(value);
  if (field === "email") return `${DOTS}@${DOTS}`;
  return INITIALS.has(field) ? initial(value) : DOTS;
}

/** A name that reads as code is left alone, so that a Ms Price does not hide every `price`. */
function maskField(name: string, text: Mask["text"]): string {
  return /^[a-z]\w*$/.test(name) ? name : text(name);
}

function maskValue(value: unknown, path: string[], masks: Masks): unknown {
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
