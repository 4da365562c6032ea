import type { Report } from "../../../lib/connectors/conformance/index";
import { createHttpSupplier } from "../../../lib/connectors/http/index";
import type { Found, SupplierModule } from "../../../lib/connectors/module/types";
import { type Answered, forward, type Received, serveLoopback } from "../../support/loopback";
import { createRig, type RigOptions } from "../../support/rig";

export const eur = (amount: number) => ({ amount, currency: "EUR" });
export const STAY = { hotel: "The Odd Inn", checkIn: "2031-05-01", checkOut: "2031-05-03" };

const REQUIRED_FIELDS =
  "id state reference supplier supplierReference price payment clientReference metadata createdAt".split(" ");

function onlyRequired(body: Record<string, unknown>): unknown {
  if (Array.isArray(body.data)) return { ...body, data: body.data.map(onlyRequired) };
  return "state" in body ? Object.fromEntries(REQUIRED_FIELDS.map((name) => [name, body[name]])) : body;
}

type Pass = () => Promise<Answered>;
type Interference = (request: Received, pass: Pass) => Answered | Promise<Answered>;

/** An Onceover behind a wire that the test can interfere with. If `bare`, it has only the required fields and routes. */
export async function createUpstream({ bare = false, ...options }: RigOptions & { bare?: boolean } = {}) {
  const rig = await createRig(options);
  await rig.db.prisma.partner.updateMany({ data: { mayUseAccount: true } });
  const queued: Interference[] = [];
  const state = { readable: true };
  const wire = await serveLoopback((request) => {
    const pass = async () => {
      // With no worker upstream, waiting for a stuck order would only use up the test's time.
      const answer = await forward(rig.url, { ...request, headers: { ...request.headers, prefer: "wait=2" } });
      if (answer.status === 202) return { status: 503, body: { code: "booking_in_progress" } };
      return bare ? { ...answer, body: onlyRequired(answer.body) } : answer;
    };
    if (/\/(quotes|modification)$/.test(request.path)) {
      // Tests count and disturb only the requests that change something.
      wire.received.splice(wire.received.indexOf(request), 1);
      return bare ? { status: 404, body: { code: "not_found" } } : pass();
    }
    if (request.method === "GET") return state.readable ? pass() : "drop";
    return queued.shift()?.(request, pass) ?? pass();
  });
  const supplier = createHttpSupplier({ name: "upstream", baseUrl: wire.url, apiKey: rig.partner.apiKey });
  return {
    rig,
    wire,
    supplier,
    state,
    onNextPosts: (...interferences: Interference[]) => queued.push(...interferences),
  };
}

export const loseAnswer: Interference = (_, pass) => pass().then(() => "drop");
export const loseRequest: Interference = () => "drop";

/** A module that has every function, and the books that it keeps. */
export function createInn() {
  const books: Found[] = [];
  const bookingWith = (supplierReference: string) =>
    books.find((one) => one.supplierReference === supplierReference) as Found;
  const module = {
    price: ({ rooms }) =>
      rooms[0]?.rateId === "no-such-rate" ? { refused: "sold_out" } : { cost: eur(15_200), stay: STAY },
    book({ reference, cost, stay }) {
      const supplierReference = `INN-${books.length + 1}`;
      books.push({ supplierReference, reference, status: "confirmed", cost, stay });
      return { supplierReference };
    },
    find: () => books,
    list: () => books,
    cancel: ({ supplierReference }) => ({
      fee: Object.assign(bookingWith(supplierReference), { status: "cancelled", fee: eur(3800) }).fee,
    }),
    modify: ({ supplierReference, changes: { holder }, cost }) => ({
      cost: Object.assign(bookingWith(supplierReference), { holder, cost }).cost,
    }),
  } satisfies SupplierModule;
  return { books, module };
}

/** The checks of a report that ended so. A failure comes with its reason. */
export const named = ({ checks }: Report, wanted: string) =>
  checks
    .filter(({ status }) => status === wanted)
    .map(({ name, detail }) => (wanted === "failed" ? `${name}: ${detail}` : name));
