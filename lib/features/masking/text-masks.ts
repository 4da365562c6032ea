/** Finds guests' details in text that has no fields to go by. */
import type { RoomGuest } from "../../orders/calls";
import { everyoneOn, remarksOf } from "../../orders/guests";
import { holdsAddress, replaceAddresses } from "../../orders/ip-addresses";
import type { Terms } from "../../orders/order";
import { searchText } from "../../orders/search-text";
import { providerLabel } from "../../orders/wording";

export const DOTS = "•••";
const WITHHELD = "Hidden, as it could name a guest";

export interface TextMasks {
  /** A message about the order: its guests' details, and anything shaped like an email, a phone or a card. */
  text(text: string): string;
  /** What a person typed, which can also name someone who is not on the order. */
  typed(text: string): string;
  /** A name that a partner made up, such as a key. */
  identifier(text: string): string;
  /** The name of one field. `isChosen` if a partner made it up, as in metadata. */
  fieldName(name: string, isChosen: boolean): string;
}

const EMAIL = /[\p{L}\p{N}._%+'-]{1,64}(?:@|%40)[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}/gu;
const DIGIT_RUN = /\+?\d[\d ().-]{5,24}\d/g;
const NATIONAL_PHONE = /\b0\d(?:[ )-]{0,2}\d){7,12}\b(?![.-]\d)/g;
const CARD_NUMBER = /\b[3-6]\d{3}(?:[ -]?\d){11,15}\b/g;
const DAY = /^\d{4}-\d\d-\d\d$/;
const WORD = /[\p{L}\p{M}]+/gu;
const PHONE_ENDING = 7;
const LIKE_CODE = /^[a-z][\w-]*$/;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const CAPITALISED = "(?<![\\p{L}\\p{N}])\\p{Lu}['’]?\\p{Lu}?\\p{Ll}[\\p{L}\\p{M}'’-]{0,60}";
const TITLE = /^(?:Mrs?|Ms|Miss|Dr)$/;
/** These hold surnames too, but in a key or a path they are the API's own words. */
const OWN_WORDS = /^(guests?|price|remark)$/;
/** Shorter runs of letters turn up by chance in random keys, and inside other words. */
const SHORTEST_IN_IDENTIFIER = 3;
const SHORTEST_INSIDE_WORD = 4;

export function initial(word: string): string {
  const [first, second] = word;
  return second ? first + DOTS : DOTS;
}

export function hideEmails(text: string): string {
  return text.replace(EMAIL, `${DOTS}@${DOTS}`);
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

function escaped(phrase: string): string {
  return phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function hidePhrases(text: string, phrases: string[]): string {
  return phrases.reduce((rest, phrase) => rest.replace(new RegExp(escaped(phrase), "giu"), DOTS), text);
}

/** Only standing alone, since many are a few digits that an amount, a date or an id can hold. */
function hidePostalCodes(text: string, codes: string[]): string {
  const pattern = (code: string): RegExp =>
    new RegExp(`(?<![\\w.-])${escaped(code).replaceAll(" ", " ?")}(?!\\w|[.-]\\d)`, "giu");
  return codes.reduce((rest, code) => rest.replace(pattern(code), DOTS), text);
}

/** Whether the word is one name, or up to three run together. */
function isMadeOf(word: string, names: string[], most = 3): boolean {
  if (word === "" || most === 0) return word === "";
  return names.some((name) => word.startsWith(name) && isMadeOf(word.slice(name.length), names, most - 1));
}

/** With no names to look for, any word could be one, and any long number a phone's. */
export function blindIdentifier(text: string): string {
  if (UUID.test(text)) return text;
  return replaceAddresses(hideEmails(text), DOTS)
    .replace(DIGIT_RUN, (run) => (digitsOf(run).length >= PHONE_ENDING ? DOTS : run))
    .replace(WORD, initial);
}

/** One for each set of providers, since a list makes a mask for every row. */
const namePatterns = new Map<string, RegExp>();

/** Capitalised words in a row, as in a full name or after a title. Our own name and the orders' providers' are nobody's. */
function namePattern(orders: Terms[]): RegExp {
  const providers = orders.flatMap(({ supplier, card }) => [supplier, card?.provider ?? []].flat());
  const labels = [...new Set(["Onceover", ...providers.map(providerLabel)])].map(escaped).sort().join("|");
  const word = `(?!(?:${labels})\\b)${CAPITALISED}`;
  const pattern = namePatterns.get(labels) ?? new RegExp(`${word}(?:(?:(?<=\\b(?:Mrs?|Ms|Dr))\\.)? ${word})+`, "gu");
  namePatterns.set(labels, pattern);
  return pattern;
}

function hideNameShapes(text: string, likeAName: RegExp): string {
  return text.replace(likeAName, (run) => run.replace(WORD, (word) => (TITLE.test(word) ? word : initial(word))));
}

/** Codes have no spaces, so in one these are a person's name or number, whoever's order it is. */
function hideStrangers(identifier: string, likeAName: RegExp): string {
  return hideNameShapes(hideEmails(identifier), likeAName).replace(NATIONAL_PHONE, (run) =>
    run.includes(" ") ? DOTS : run,
  );
}

/** For what staff typed about no order, where colleagues must still be able to read it. */
export function hideLikelyDetails(text: string): string {
  return hideStrangers(text, namePattern([]))
    .replace(CARD_NUMBER, DOTS)
    .replace(DIGIT_RUN, (run) => (run.startsWith("+") ? DOTS : run))
    .replace(NATIONAL_PHONE, DOTS);
}

/** Hides every word that is not in `known`, and every long number. `codesIn` gives the codes in a token that may be shown. */
export function hideUnknownWords(known: string, codesIn: (token: string) => string[]): (text: string) => string {
  const words = new Set(searchText(known).match(WORD));
  const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const hide = (text: string): string =>
    text
      .replace(DIGIT_RUN, (run) => (digitsOf(run).length >= PHONE_ENDING && !DAY.test(run) ? DOTS : run))
      .replace(WORD, (word) => (words.has(searchText(word)) ? word : initial(word)));
  return (text) => {
    let [masked, rest] = ["", ""];
    for (const token of hideEmails(text).split(/([\s/,;:]+)/)) {
      if (codesIn(token).some((code) => bare(code) === bare(token))) [masked, rest] = [masked + hide(rest) + token, ""];
      else rest += token;
    }
    return masked + hide(rest);
  };
}

/** Where no order says who the guests are, text is hidden whole. `others` are named somewhere else than in an order. */
export function textMasks(orders: Terms[], others: RoomGuest[] = []): TextMasks {
  // A watched order can have a name and no email, or neither.
  const known = orders.filter(({ guest }) => guest.email || guest.lastName);
  const people = [...known.flatMap(everyoneOn), ...others];
  const words = people.flatMap(({ firstName, lastName }) => `${firstName} ${lastName}`.match(WORD) ?? []);
  const names = [...new Set(words.map(searchText))].filter((name) => name.length > 1);
  // Some scripts put no space between a name and the next word.
  const unspaced = words.filter((word) => /\p{Lo}/u.test(word));
  // Longest first, since a changed remark often holds the earlier one.
  const remarks = orders.flatMap(remarksOf).sort((left, right) => right.length - left.length);
  // The part of an email before its @. If that is a plain word, it is either hidden as a name already or too common to
  // hide.
  const mailboxes = orders.flatMap(({ guest }) => /^(?=[^@]*[\d._])[^@]{6,}/.exec(guest.email) ?? []);
  const phones = orders.flatMap(({ guest }) => digitsOf(guest.phone ?? "").slice(-PHONE_ENDING) || []);
  const addresses = [...new Set(orders.flatMap(({ guest }) => guest.ip ?? []))];
  const postalCodes = [...new Set(orders.flatMap(({ guest }) => guest.postalCode?.trim() ?? []))];
  const likeAName = namePattern(orders);

  const isPhone = (run: string): boolean => run.startsWith("+") || phones.some((end) => digitsOf(run).includes(end));
  const holdsName = (word: string): boolean =>
    isMadeOf(word, names) || names.some((name) => name.length >= SHORTEST_INSIDE_WORD && word.includes(name));
  // An address that is no guest's can be the provider's own, in a connection's error.
  const hideAddresses = (text: string): string =>
    addresses.some((one) => holdsAddress(text, one)) ? hidePhrases(replaceAddresses(text, DOTS), addresses) : text;
  const hideContacts = (text: string): string =>
    hidePhrases(hideAddresses(hideEmails(text)), [...mailboxes, ...unspaced]).replace(DIGIT_RUN, (run) =>
      isPhone(run) ? DOTS : run,
    );

  const message = (text: string): string =>
    hidePostalCodes(hideContacts(hidePhrases(hideEmails(text), remarks)), postalCodes)
      .replace(CARD_NUMBER, DOTS)
      .replace(NATIONAL_PHONE, DOTS)
      .replace(WORD, (word) => (isMadeOf(searchText(word), names) ? initial(word) : word));
  const identifier = (text: string): string =>
    hideContacts(hideStrangers(text, likeAName)).replace(WORD, (word) =>
      word.length >= SHORTEST_IN_IDENTIFIER && !OWN_WORDS.test(word) && holdsName(searchText(word))
        ? initial(word)
        : word,
    );
  // One name among other words is left alone, so that a Ms Cart does not hide `cartId`.
  const isNamedAfterGuest = (name: string): boolean => {
    const parts = name.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? [];
    return parts.filter((part) => isMadeOf(part.toLowerCase(), names)).length >= Math.min(2, parts.length);
  };

  return {
    text: orders.length > 0 ? message : () => WITHHELD,
    // Shapes go first, since a known first name that is already hidden would no longer mark an unknown surname.
    typed:
      known.length > 0
        ? (text) => replaceAddresses(message(hideNameShapes(hidePhrases(hideEmails(text), remarks), likeAName)), DOTS)
        : () => WITHHELD,
    identifier: orders.some(({ guest }) => guest.firstName || guest.lastName) ? identifier : blindIdentifier,
    fieldName(name, isChosen): string {
      if (!LIKE_CODE.test(name)) return message(name);
      return isChosen && isNamedAfterGuest(name) ? name.replace(WORD, initial) : hideContacts(name);
    },
  };
}
