import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { referenceFor } from "../../../lib/engine/keys";
import { entryHash } from "../../../lib/engine/store/history";
import type { Installation } from "../../../lib/engine/store/installation";
import { newId } from "../../../lib/orders/ids";
import type { Terms } from "../../../lib/orders/order";
import { orderSearchText, searchText } from "../../../lib/orders/search-text";
import { DAY_MS, dateOf } from "../../../lib/sandbox/catalogue";
import { inventGuest, pick } from "../../../lib/sandbox/samples/guests";

/** Every value is text, so that columns which this file does not name are copied too. */
export type Row = Record<string, string | null>;
/** One order's rows, by table. */
export type Rows = Record<string, Row[]>;

export interface Template {
  openCases: number;
  /** From its start to its last entry. */
  spanMs: number;
  copy(number: number, at: number): Rows;
}

export interface Cast {
  installation: Installation;
  /** Card orders are shared among these. */
  partnerIds: string[];
}

const SYLLABLES = "ba ber chi dan el fo gar hol is jan ko lin mar nor ov pe qui ros sen ta ul vik wen ya zel".split(
  " ",
);
const ID = /(?<=\b(?:ord|key|att|case)_)[0-9a-z]{24}/;
const TIME = /\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|\+00)|\d{4}-\d\d-\d\d|\b1\d{12}\b/;
/** Digests in the chain cover these, so they stay as they are. */
const VERBATIM = /^(history\.(text|salt|text_digest|hash)|calls\.(request|answer|salt))$/;

/** Half of the guests have one of forty common surnames, and the rest one of 390,000 rare ones. */
function newGuest() {
  const { firstName, lastName: common } = inventGuest();
  const rare = [1, 2, 3, 4].map(() => pick(SYLLABLES)).join("");
  const lastName = Math.random() < 0.5 ? common : rare.replace(/^./, (letter) => letter.toUpperCase());
  const mailbox = searchText(`${firstName}.${lastName}`).replace("'", "") + randomInt(1000);
  return { firstName, lastName, email: `${mailbox}@example.${pick(["com", "org", "net"])}` };
}

function shifted(time: string, byMs: number) {
  if (!time.includes("-")) return String(Number(time) + byMs);
  return time.length === 10 ? dateOf(Date.parse(time) + byMs) : new Date(Date.parse(time) + byMs).toISOString();
}

function rechain(history: Row[], order: Row) {
  let hash = "";
  for (const row of history) {
    const { stream, kind, actor, role, facts } = row as Record<keyof Row, never>;
    const [seq, at] = [Number(row.seq), Date.parse(row.at as string)];
    const { from_state: fromState, to_state: toState, key_id: keyId, text_digest: textDigest } = row as never;
    hash = entryHash(hash, {
      stream,
      seq,
      at,
      kind,
      fromState,
      toState,
      actor,
      role,
      keyId,
      facts,
      textDigest,
    } as never);
    row.hash = hash;
    row.recorded_at = row.at as string;
  }
  order.head_hash = hash;
}

/** Cuts each value once at whatever is the order's own, so that a copy only has to join the pieces. */
export function toTemplate(rows: Rows, { installation, partnerIds }: Cast): Template {
  const order = rows.orders?.[0] as Row;
  const terms: Terms = JSON.parse(order.terms as string);
  const createdAt = Date.parse(order.created_at as string);
  const { firstName, lastName, email } = terms.guest;
  const originals = [
    ...[rows.order_search?.[0]?.text, email, firstName, lastName, firstName.toUpperCase(), lastName.toUpperCase()],
    ...[order.partner_id, order.reference, order.client_reference, order.supplier_reference, order.payment_id],
    rows.idempotency_keys?.find(({ id }) => id === order.key_id)?.key,
  ];
  const literals = originals.flatMap((text) => (text ? text.replace(/[.+]/g, "\\$&") : [])).join("|");
  const own = new RegExp(`((?<!\\p{L})(?:${literals})(?!\\p{L})|${ID.source}|${TIME.source})`, "u");
  const cut = (table: string, row: Row) =>
    Object.entries(row).flatMap(([column, value]) => {
      const pieces = VERBATIM.test(`${table}.${column}`) ? [] : (value?.split(own) ?? []);
      return pieces.length > 1 ? { column, pieces } : [];
    });
  const tables = Object.entries(rows).map(([table, some]) => ({
    table,
    patterns: some.map((row) => ({ row, cells: cut(table, row) })),
  }));

  function replacements(number: number) {
    const [guest, key, clientReference] = [newGuest(), randomUUID(), `WEB-${1_000_000 + number}`];
    const partnerId = terms.card ? pick(partnerIds) : (order.partner_id as string);
    const names = [guest.firstName, guest.lastName];
    const fresh = [
      ...[orderSearchText({ ...terms, guest, clientReference }), guest.email],
      ...[...names, ...names.map((name) => name.toUpperCase())],
      ...[partnerId, referenceFor(installation, partnerId, key), clientReference],
      ...[`${randomInt(1, 300)}-${10_000_000 + number}`, `pi_${randomBytes(12).toString("hex")}`, key],
    ];
    return new Map(originals.map((text, index) => [text, fresh[index] as string]));
  }

  return {
    openCases: rows.cases?.filter((one) => one.closed_at === null).length ?? 0,
    spanMs: Date.parse(rows.history?.at(-1)?.at as string) - createdAt,
    copy(number, at) {
      const known = replacements(number);
      const replace = (text: string) => {
        if (!known.has(text)) {
          known.set(text, /^[0-9a-z]{24}$/.test(text) ? newId("", at).slice(1) : shifted(text, at - createdAt));
        }
        return known.get(text);
      };
      const copy: Rows = {};
      for (const { table, patterns } of tables) {
        copy[table] = patterns.map(({ row, cells }) => {
          const filled = { ...row };
          for (const { column, pieces } of cells) {
            filled[column] = pieces.reduce((text, piece, index) => text + (index % 2 ? replace(piece) : piece), "");
          }
          return filled;
        });
      }
      const copied = copy.orders?.[0] as Row;
      copied.metadata = JSON.stringify({ basket: `b_${number}`, channel: pick(["web", "app"]) });
      rechain(copy.history ?? [], copied);
      // No provider knows a copy, so no worker should ask about it.
      copied.due_at &&= new Date(Date.now() + 365 * DAY_MS).toISOString();
      return copy;
    },
  };
}
