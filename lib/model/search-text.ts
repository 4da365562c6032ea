import type { Terms } from "./order";

/** Latin letters that Unicode does not decompose, as people type them without the right keyboard. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  "’": "'",
};

/** Folds away letter case, accents and spacing. Apply it to what is stored and to what is searched for. */
export function searchText(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[ßæœøłđðþı’]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/\s+/g, " ")
    .trim();
}

export function orderSearchText({ guest, rooms, clientReference }: Terms): string {
  const names = [guest, ...rooms.flatMap((room) => room.guests)].map((one) => `${one.firstName} ${one.lastName}`);
  return searchText([...new Set(names), guest.email, clientReference ?? ""].join(" "));
}
