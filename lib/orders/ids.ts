/** Crockford's base 32: no letter that can be mistaken for another or misread as a digit. */
const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
const TIME_LENGTH = 10;
const RANDOM_LENGTH = 14;
/** Of the installation's prefix, which starts each reference. */
const PREFIX_LENGTH = 4;
const ORDER_ID = new RegExp(`^ord_[${ALPHABET}]{${TIME_LENGTH}}([${ALPHABET}]{${RANDOM_LENGTH}})$`);

/** One character per byte. */
export function toBase32(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += ALPHABET[byte % 32];
  return text;
}

/** Sorts before every id made at or after `at`, and after every earlier one. */
export function idFloor(prefix: string, at: number): string {
  let time = "";
  for (let rest = Math.max(0, Math.floor(at)); time.length < TIME_LENGTH; rest = Math.floor(rest / 32)) {
    time = ALPHABET[rest % 32] + time;
  }
  return `${prefix}_${time}`;
}

let spare = new Uint8Array();

/** Drawn in bulk, since each draw costs far more than the bytes. */
function randomBytes(count: number): Uint8Array {
  if (spare.length < count) spare = crypto.getRandomValues(new Uint8Array(4096));
  const drawn = spare.subarray(0, count);
  spare = spare.subarray(count);
  return drawn;
}

/** Ids sort by time, which keeps index writes together and lets lists page and filter by id alone. */
export function newId(prefix: string, at: number = Date.now()): string {
  return idFloor(prefix, at) + toBase32(randomBytes(RANDOM_LENGTH));
}

/** An order's id ends with part of its reference, so the id of one that a restore lost still leads to its key's retry. */
export function orderIdFor(reference: string, at: number): string {
  return idFloor("ord", at) + reference.slice(PREFIX_LENGTH, PREFIX_LENGTH + RANDOM_LENGTH).toLowerCase();
}

/** How the reference of an order with that id starts, after the installation's prefix. */
export function referenceStartIn(orderId: string): string | undefined {
  return ORDER_ID.exec(orderId)?.[1]?.toUpperCase();
}
