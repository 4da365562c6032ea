import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import diff from "microdiff";
import type { Change, Reply } from "../orders/change";
import { newId, toBase32 } from "../orders/ids";
import { accountFaultOf } from "../orders/knowledge";
import { FinalRefusal } from "../orders/problems";
import { BROWSER_FIELDS } from "../orders/requests";
import { storableText } from "../orders/storable";
import { waitAtMost } from "../platform/repeat";
import type { Attempt } from "./store/attempts";
import type { Installation } from "./store/installation";
import {
  erasedFingerprint,
  isErased,
  isKeyTaken,
  type KeyAddress,
  type KeyedWork,
  type KeyRecord,
  type KeyStore,
  type NewKey,
} from "./store/keys";

/** Under the 30 seconds at which common proxies and clients give up. */
export const MAX_WAIT_MS = 25_000;

/** This process hears at once of what it settles. For what another settles, it asks this often. */
const POLL_EVERY_MS = 250;
/** A crowd asks less often, by a millisecond for each key, or each request with this one, so that waiting does not starve the work. */
const LONGEST_POLL_MS = 2000;

const NOT_KEPT = Buffer.from("(not kept)");

export interface SpeltKey {
  key: string;
  /** The text under which 0.1.0 would have stored this request's key, if that is not `key`. */
  formerKey?: string;
}

export interface KeyedRequest extends KeyAddress, SpeltKey {
  body: Body;
  waitMs: number;
  /** Called before a repeat waits. False if there is no room to, and it is then answered at once, as still running. */
  stepAside?(): boolean;
}

export type KeyOutcome = { orderId: string | null } & (
  | { kind: "finished"; status: number; body: string; replayed: boolean }
  /** `needsNoGuest` spares a plain 503 the reading of its order. */
  | { kind: "running"; replayed: boolean; needsNoGuest?: boolean }
  | { kind: "reused"; fields: string[] }
);

/** Validates the request and commits the key with its work. Null if another request has the key. */
type Begin = (key: NewKey) => Promise<{ orderId: string | null } | null>;

/** What a waiting request is told: its reply, or that the order now waits for the guest or for our account to be mended. */
type News = Reply | "waits";

/** The requests that wait for one key. They share each look at its record. */
interface Crowd {
  listeners: Set<(news: News) => void>;
  look?: { at: number; record: Promise<KeyRecord | undefined> };
}

interface Listener {
  heard: Promise<News>;
  crowd: Crowd;
}

/** Runs each key's work once, and gives every request with that key the same answer. */
export class Keys {
  /** By key id. An EventEmitter is several times slower with a new name for every request. */
  private readonly waiters = new Map<string, Crowd>();
  private waiting = true;

  constructor(
    private readonly store: KeyStore,
    private readonly now: () => number,
    private readonly secret: string,
    /** Asks whether the guest has authenticated by now, and goes on with the order if so. */
    private readonly askAfterGuest: (orderId: string) => Promise<unknown>,
  ) {}

  announce({ replies, order, entries, ended }: Change): void {
    for (const reply of replies) this.tell(reply.keyId, reply);
    if (
      entries.some(({ to }) => to === "payment_action_required") ||
      (accountFaultOf(ended) && !order.progress.pendingCall)
    )
      this.tell(order.keyId, "waits");
    const { guestKeyId, pendingCall } = order.progress;
    if (guestKeyId && !pendingCall) this.tell(guestKeyId, "waits");
  }

  /** Lets the requests that wait for this key go, as still running. */
  release(keyId: string): void {
    this.tell(keyId, "waits");
  }

  /** Lets every waiting request go, as still running. */
  stopWaiting(): void {
    this.waiting = false;
  }

  async find(address: KeyAddress & SpeltKey): Promise<KeyRecord | undefined> {
    const { formerKey: key, scope, route } = address;
    return (key !== undefined && (await this.store.find({ key, scope, route }))) || this.store.find(address);
  }

  async once(request: KeyedRequest, begin: Begin): Promise<KeyOutcome> {
    const existing = await this.find(request);
    if (existing) return this.repeat(request, existing);

    const { key, scope, route, body } = request;
    const id = newId("key", this.now());
    const outcome = await this.listening(id, async (listener) => {
      const newKey = { id, key, scope, route, fingerprint: body.fingerprint, request: keptBytes(body) };
      const begun = await begin(newKey).catch((error) => {
        if (isKeyTaken(error)) return null;
        if (error instanceof FinalRefusal) return this.refuse(newKey, error);
        throw error;
      });
      return begun && this.wait(request, begun.orderId, listener, false);
    });
    if (outcome) return outcome;
    const winner = await this.store.find(request);
    if (!winner) throw new Error("A key was taken and then could not be found");
    return this.repeat(request, winner);
  }

  /** The same for work that changes no order, and fits in one transaction. */
  transact(request: Omit<KeyedRequest, "waitMs">, work: KeyedWork): Promise<KeyOutcome> {
    return this.once({ ...request, waitMs: 0 }, async (key) =>
      (await this.store.transact(key, this.now(), work)) ? { orderId: null } : null,
    );
  }

  erasedFingerprint(key: Pick<KeyRecord, "id" | "fingerprint">): string {
    return erasedFingerprint(this.secret, key);
  }

  /** Null if a copy of the request got in first. With no order, nothing could erase the body, so it is not kept. */
  private async refuse(key: NewKey, { problem }: FinalRefusal): Promise<{ orderId: null } | null> {
    const { status } = problem;
    const work = async (): ReturnType<KeyedWork> => ({ status, body: problem });
    if (!(await this.store.transact({ ...key, request: NOT_KEPT }, this.now(), work))) return null;
    this.tell(key.id, { keyId: key.id, status, body: JSON.stringify(problem) });
    return { orderId: null };
  }

  private async repeat(request: KeyedRequest, record: KeyRecord): Promise<KeyOutcome> {
    const { id: keyId, orderId } = record;
    const { body } = request;
    const at = this.now();
    const erased = isErased(record.fingerprint);
    const fingerprint = erased
      ? this.erasedFingerprint({ id: keyId, fingerprint: body.fingerprint })
      : body.fingerprint;
    const note = (verdict: Attempt["verdict"], refusal?: Pick<Attempt, "request" | "differences">): Promise<void> =>
      this.store.recordAttempt({ id: newId("att", at), keyId, at, fingerprint, verdict, ...refusal });
    if (record.fingerprint !== fingerprint) {
      const kept = keptBytes(body);
      const first = await this.store.firstRequest(keyId);
      const fields = first ? differingFields(readBody(Buffer.from(first)), readBody(kept)) : [];
      await note("refused", { request: erased ? undefined : kept, differences: fields });
      return { kind: "reused", orderId, fields };
    }
    const outcome = outcomeOf(record, true);
    if (outcome?.kind === "finished") {
      await note("replayed");
      return outcome;
    }
    const mayWait = request.stepAside?.() ?? true;
    return this.listening(keyId, async (listener) => {
      await note("waited");
      if (!mayWait) return stillRunning(request, orderId, true, record);
      if (!record.guest || !orderId) return this.wait(request, orderId, listener, true);
      // A storefront sends the request again when the guest comes back, often before the provider's event does.
      const giveUpAt = performance.now() + request.waitMs;
      await waitAtMost(request.waitMs, this.askAfterGuest(orderId));
      // If the event did come first, the order is moving under another run, which is waited for like any other.
      const asked = await this.find(request);
      const waitMs = giveUpAt - performance.now();
      return (asked && outcomeOf(asked, true)) ?? this.wait({ ...request, waitMs }, orderId, listener, true);
    });
  }

  private tell(keyId: string, news: News): void {
    for (const notify of this.waiters.get(keyId)?.listeners ?? []) notify(news);
  }

  private async listening<Result>(keyId: string, work: (listener: Listener) => Promise<Result>): Promise<Result> {
    let notify: (news: News) => void = () => {};
    const heard = new Promise<News>((resolve) => {
      notify = resolve;
    });
    const crowd = this.waiters.get(keyId) ?? { listeners: new Set() };
    crowd.listeners.add(notify);
    this.waiters.set(keyId, crowd);
    try {
      return await work({ heard, crowd });
    } finally {
      crowd.listeners.delete(notify);
      if (crowd.listeners.size === 0) this.waiters.delete(keyId);
    }
  }

  private async wait(
    request: KeyedRequest,
    orderId: string | null,
    { heard, crowd }: Listener,
    replayed: boolean,
  ): Promise<KeyOutcome> {
    const giveUpAt = performance.now() + request.waitMs;
    for (let isFirst = true; ; isFirst = false) {
      let pollMs = Math.min(LONGEST_POLL_MS, Math.max(POLL_EVERY_MS, this.waiters.size, crowd.listeners.size));
      // Those that have waited for long wake together, so that their looks share a statement.
      if (!isFirst && pollMs > POLL_EVERY_MS)
        pollMs += POLL_EVERY_MS - Math.floor((performance.now() + pollMs) % POLL_EVERY_MS);
      const news = await waitAtMost(Math.max(0, Math.min(pollMs, giveUpAt - performance.now())), heard);
      if (news === "waits") break;
      if (news) return { kind: "finished", orderId, status: news.status, body: news.body, replayed };
      const at = performance.now();
      if (!crowd.look || crowd.listeners.size === 1 || at - crowd.look.at >= POLL_EVERY_MS)
        crowd.look = { at, record: this.find(request) };
      const record = await crowd.look.record;
      const outcome = record && outcomeOf(record, replayed);
      if (outcome) return outcome;
      if (!this.waiting || performance.now() >= giveUpAt) return stillRunning(request, orderId, replayed, record);
    }
    return { kind: "running", orderId, replayed };
  }
}

function stillRunning(
  { route }: KeyAddress,
  orderId: string | null,
  replayed: boolean,
  record?: KeyRecord,
): KeyOutcome {
  return { kind: "running", orderId, replayed, needsNoGuest: route === CHECKOUT_ROUTE && record?.guest === null };
}

/** Null while it is worth waiting. */
function outcomeOf({ status, response, orderId, guest }: KeyRecord, replayed: boolean): KeyOutcome | null {
  if (status !== null) return { kind: "finished", orderId, status, body: response ?? "{}", replayed };
  return guest === "awaited" ? { kind: "running", orderId, replayed } : null;
}

export const CHECKOUT_ROUTE = "POST /v1/hotels/bookings";

/** 80 bits from the key alone, so that a retry finds its first attempt at the providers even if the database lost it. */
export function digestOf(installation: Installation, { scope, route, key }: KeyAddress): string {
  return toBase32(hash("sha256", JSON.stringify([installation.id, scope, route, key]), "buffer").subarray(0, 16));
}

/** Twenty upper-case letters and digits, the most that Hotelbeds keeps. */
export function referenceFor(installation: Installation, partnerId: string, key: string): string {
  return installation.prefix + digestOf(installation, { scope: partnerId, route: CHECKOUT_ROUTE, key }).toUpperCase();
}

/** No installation's prefix has an O, so nothing that bears this passes for one of our own checkouts. */
export function watchedReference(installation: Installation, orderKey: string): string {
  return `WO${digestOf(installation, { scope: "", route: "watch", key: orderKey }).toUpperCase()}`;
}

const MAX_DEPTH = 32;
const MAX_DIFFERENCES = 20;
const utf8 = new TextDecoder("utf-8", { fatal: true });

export type Body = { bytes: Buffer; fingerprint: string } & (
  | { json: unknown; flaw?: never }
  | { json?: never; flaw: string }
);

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}

/** JSON.parse keeps the last of two fields with one name, so such a body has more strings than what was read from it. */
function countStrings(json: string): number {
  const string = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
  let count = 0;
  while (string.test(json)) count++;
  return count;
}

/** SHA-256 of the body's RFC 8785 form. A body that has no such form is known by its bytes. An empty one reads as {}. */
export function readBody(bytes: Buffer): Body {
  try {
    const text = bytes.length === 0 ? "{}" : utf8.decode(bytes);
    const json: unknown = JSON.parse(text);
    if (isDeeperThan(json, MAX_DEPTH)) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    const canonical = canonicalize(json) as string;
    if (countStrings(canonical) !== countStrings(text)) throw new Error("an object names the same field twice");
    return { bytes, json, fingerprint: hash("sha256", canonical) };
  } catch (error) {
    return {
      bytes,
      flaw: `The body is not valid JSON in UTF-8: ${(error as Error).message}.`,
      fingerprint: hash("sha256", bytes),
    };
  }
}

const MAY_HOLD_BROWSER_DATA = new RegExp(`"(${BROWSER_FIELDS.join("|")})"\\s*:\\s*\\{`);

/** The body as it is stored. What came from the guest's browser gives way to a digest, which still shows that it differs. */
function keptBytes({ bytes, json, flaw }: Body): Buffer {
  if (flaw !== undefined) return MAY_HOLD_BROWSER_DATA.test(bytes.toString()) ? NOT_KEPT : bytes;
  const fields = json as Record<string, unknown> | null;
  if (!BROWSER_FIELDS.some((name) => fields?.[name] instanceof Object)) return bytes;
  const digests = BROWSER_FIELDS.filter((name) => fields?.[name]).map((name) => [
    name,
    `(not kept: ${hash("sha256", canonicalize(fields?.[name]) as string).slice(0, 8)})`,
  ]);
  return Buffer.from(JSON.stringify({ ...fields, ...Object.fromEntries(digests) }));
}

function withoutNulls(json: unknown): unknown {
  if (typeof json !== "object" || json === null) return json;
  if (Array.isArray(json)) return json.map(withoutNulls);
  const fields = Object.entries(json).filter(([, value]) => value !== null);
  return Object.fromEntries(fields.map(([name, value]) => [name, withoutNulls(value)]));
}

/** In a partner's request a null field is an absent one, so it is no part of the fingerprint. */
export function readPartnerBody(bytes: Buffer): Body {
  const body = readBody(bytes);
  if (body.flaw !== undefined || !bytes.includes("null")) return body;
  return { ...body, fingerprint: hash("sha256", canonicalize(withoutNulls(body.json)) as string) };
}

/** Paths such as `guest.lastName` and `rooms.0.rateId`. Empty if either body is not JSON. */
export function differingFields(first: Body, second: Body): string[] {
  if (first.flaw !== undefined || second.flaw !== undefined) return [];
  const [one, other] = [{ body: withoutNulls(first.json) }, { body: withoutNulls(second.json) }];
  const changes = diff(one, other, { cyclesFix: false }).slice(0, MAX_DIFFERENCES);
  const paths = changes.map(({ path }) => path.slice(1).join(".") || "(the whole body)");
  return paths.map((path) => storableText(path.slice(0, 200)));
}
