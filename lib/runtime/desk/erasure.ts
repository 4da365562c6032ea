import { z } from "zod";
import { type Holdings, holdingsOf, MOST_ORDERS, ordersOfGuest } from "../../audit/erasure";
import { GuestMatcher } from "../../audit/guest-matcher";
import { startRun } from "../../audit/runs";
import { keyedForm, refuse, transactOnce } from "../../cases/keyed";
import { type Holdback, holdbackOf } from "../../model/decision/erasure";
import type { Money } from "../../model/money";
import type { Order } from "../../model/order";
import type { State } from "../../model/states";
import type { Database } from "../../store/database";
import { findOrders, loadOrders } from "../../store/reads/orders";
import { PAGE_SIZE, type Page, toPage } from "../../store/reads/paging";
import { findRuns, keyInput, type RunRow, requireRun, runInput } from "./audit-runs";
import type { Entry } from "./entry";
import { id, listInput } from "./inputs";

export type { Holdback, Holdings };

const MOST_PEOPLE = 20;
const MOST_READ = 1000;

/** Everyone with one email. The id is that of one of their orders, so that no address holds the email. */
export interface Person {
  id: string;
  name: string;
  email: string;
}

export interface ErasureOrder {
  id: string;
  reference: string;
  state: State;
  price: Money;
  erased: boolean;
  holdback: Holdback | null;
}

export interface Preview extends Person {
  orders: ErasureOrder[];
  /** There are more orders than one erasure takes. */
  more: boolean;
  /** In the orders that can be erased now. */
  holdings: Holdings;
  /** Whose orders name someone of the same name. */
  namesakes: Person[];
}

export interface ErasurePage {
  people: Person[];
  preview: Preview | null;
  receipts: Page<RunRow<"erasure">>;
}

export interface ReceiptPage extends RunRow<"erasure"> {
  orders: ErasureOrder[];
}

function personOf({ id, terms: { guest } }: Order): Person {
  return { id, name: `${guest.firstName} ${guest.lastName}`, email: guest.email.toLowerCase() };
}

function peopleOf(orders: Order[]): Person[] {
  const people = orders.map(personOf).filter(({ email }) => email);
  return [...new Map(people.map((person) => [person.email, person])).values()].slice(0, MOST_PEOPLE);
}

function erasureOrder(order: Order, erased: boolean, now: number): ErasureOrder {
  const { id, reference, state, terms } = order;
  return { id, reference, state, price: terms.price, erased, holdback: erased ? null : holdbackOf(order, now) };
}

/** The newest orders that match and are wanted. Reading stops once they make a full list of people. */
async function search(db: Database, q: string | undefined, wanted = (_: Order): boolean => true): Promise<Order[]> {
  if (!q) return [];
  const first = await findOrders(db, { q, byGuest: true, size: PAGE_SIZE });
  const isEnough = first.length < PAGE_SIZE || peopleOf(first.filter(wanted)).length === MOST_PEOPLE;
  return (isEnough ? first : await findOrders(db, { q, byGuest: true, size: MOST_READ })).filter(wanted);
}

async function previewOf(db: Database, order: Order, now: number): Promise<Preview> {
  const person = personOf(order);
  const matcher = new GuestMatcher([order.terms.guest]);
  const [all, named] = await Promise.all([
    ordersOfGuest(db, order),
    search(db, person.name, ({ terms }) => matcher.hasNamesakeIn(terms)),
  ]);
  const orders = all.slice(0, MOST_ORDERS).map((one) => erasureOrder(one, false, now));
  const ready = orders.filter(({ holdback }) => !holdback).map((one) => one.id);
  return {
    ...{ ...person, orders, more: all.length > MOST_ORDERS, holdings: await holdingsOf(db, ready) },
    namesakes: peopleOf(named).filter(({ email }) => email !== person.email),
  };
}

export const erasure: Entry<z.output<typeof listInput>, ErasurePage> = {
  permission: "administer",
  input: listInput,
  async handle({ db, engine }, _staff, { q, ...cursor }): Promise<ErasurePage> {
    const [found, runs] = await Promise.all([search(db, q), findRuns(db, "erasure", cursor)]);
    const people = peopleOf(found);
    const only = people.length === 1 && found.find((order) => order.id === people[0]?.id);
    return { people, preview: only ? await previewOf(db, only, engine.now()) : null, receipts: toPage(runs, cursor) };
  },
};

export const receipt: Entry<{ id: string }, ReceiptPage> = {
  permission: "administer",
  input: runInput,
  async handle({ db, engine }, _staff, input): Promise<ReceiptPage> {
    const run = await requireRun(db, "erasure", input.id);
    const found = await loadOrders(db, run.input.orderIds);
    const orders = run.input.orderIds.flatMap((orderId) => found.get(orderId) ?? []);
    const erased = run.result?.erased ?? [];
    return { ...run, orders: orders.map((order) => erasureOrder(order, erased.includes(order.id), engine.now())) };
  },
};

const eraseInput = keyInput.extend({ orderIds: z.array(id).min(1).max(MOST_ORDERS) });

/** Takes the orders that the preview showed, so that one placed since is not erased unseen. */
export const eraseGuest: Entry<z.output<typeof eraseInput>, { id: string }> = {
  permission: "administer",
  input: eraseInput,
  async handle({ db, engine }, staff, form): Promise<{ id: string }> {
    const orderIds = [...new Set(form.orderIds)];
    const orders = [...(await loadOrders(db, orderIds)).values()];
    return transactOnce(engine, keyedForm(staff, "POST /audit/erasures", form), (transaction) => {
      if (orders.length < orderIds.length) refuse("orderIds: there is no such order");
      const people = peopleOf(orders).length;
      if (people !== 1) refuse(people ? "orderIds: must all be one guest's" : "This guest has already been erased.");
      return startRun(transaction, staff, "erasure", { orderIds, actor: staff });
    });
  },
};
