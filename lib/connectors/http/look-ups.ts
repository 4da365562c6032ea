import { bookingPath, listPath } from "../../client/paths";
import type { Answer, Evidence, RequestOf, SupplierBooking } from "../../orders/calls";
import { couldNotTell, unknown } from "../answers";
import type { CallContext, List, ListedBooking, ListPage, ReadPage } from "../contract";
import type { Ask } from "./client";
import { bookingReply, leftNothing, pageReply, type Remote, toBooking } from "./client";

const PAGE_SIZE = 100;

export async function retrieve(ask: Ask, id: string): Promise<Answer<Remote>> {
  const answer = await ask(bookingPath(id), bookingReply);
  const stray = answer.outcome === "succeeded" && answer.value.id !== id;
  return stray ? unknown("The answer is about another booking", answer.evidence) : answer;
}

/** One that the supplier is still working on is neither there nor absent, unless it is a request to the hotel. */
export function settled(remote: Remote, evidence?: Evidence): Answer<SupplierBooking> {
  const value = toBooking(remote);
  if (value.status !== "pending" || remote.state === "supplier_pending")
    return { outcome: "succeeded", value, evidence };
  const why = remote.state === "voided" ? "voided, perhaps without knowing whether it was booked" : remote.state;
  return unknown(`The supplier shows ${remote.id} as ${why.slice(0, 100)}`, evidence);
}

async function underReference(ask: Ask, reference: string): Promise<Answer<Remote[]>> {
  const ours: Remote[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await ask(listPath({ clientReference: reference, limit: PAGE_SIZE, cursor }), pageReply);
    if (page.outcome !== "succeeded") return couldNotTell(page);
    const { value, evidence } = page;
    const rows = bookingReply.array().safeParse(value.data).data;
    if (!rows || rows.some((row) => row.clientReference === undefined)) {
      return unknown("A booking in the list could not be read", evidence);
    }
    // The filter may match loosely, so references are compared here.
    ours.push(...rows.filter((row) => row.clientReference?.toUpperCase() === reference));
    if (!value.nextCursor) return { outcome: "succeeded", value: ours, evidence };
    if (value.nextCursor === cursor) return unknown("The list repeats a page", evidence);
    cursor = value.nextCursor;
  }
}

export async function find(ask: Ask, request: RequestOf<"find">): Promise<Answer<SupplierBooking[]>> {
  const { reference, supplierReference } = request;
  const listed = await underReference(ask, reference);
  if (listed.outcome !== "succeeded") return listed;
  const remotes = new Map(listed.value.map((remote) => [remote.id, remote]));
  if (supplierReference && !remotes.has(supplierReference)) {
    const named = await retrieve(ask, supplierReference);
    if (named.outcome === "succeeded") remotes.set(supplierReference, named.value);
    else if (named.evidence?.status !== 404) return couldNotTell(named);
  }
  const found: SupplierBooking[] = [];
  for (const remote of remotes.values()) {
    // The named one may be a request that was turned down, which must not just vanish.
    if (leftNothing(remote) && remote.id !== supplierReference) continue;
    const booking = settled(remote, listed.evidence);
    if (booking.outcome !== "succeeded") return booking;
    found.push(booking.value);
  }
  return { ...listed, value: found };
}

function toListed(remote: Remote): ListedBooking {
  const at = remote.createdAt && Date.parse(remote.createdAt);
  return { ...toBooking(remote), ...(at && { madeAt: at, madeBy: at }) };
}

export function listWith(askIn: (context: CallContext) => Ask): List<ListedBooking> {
  return ({ since, until, pageSize = PAGE_SIZE }) => {
    const period = { createdFrom: new Date(since).toISOString(), createdTo: new Date(until).toISOString() };
    const pageAt =
      (cursor?: string): ReadPage<ListedBooking> =>
      async (context): Promise<Answer<ListPage<ListedBooking>>> => {
        const page = await askIn(context)(listPath({ ...period, limit: pageSize, cursor }), pageReply);
        if (page.outcome !== "succeeded") return couldNotTell(page);
        const { data, nextCursor } = page.value;
        if (nextCursor && nextCursor === cursor) return unknown("The list repeats a page", page.evidence);
        const read = data.flatMap((row) => bookingReply.safeParse(row).data ?? []);
        // Nothing is billed for a voided order, whatever became of its room.
        const rows = read.filter((remote) => !leftNothing(remote) && remote.state !== "voided").map(toListed);
        const next = nextCursor ? pageAt(nextCursor) : null;
        return { ...page, value: { rows, unreadable: data.length - read.length, next } };
      };
    return pageAt();
  };
}
