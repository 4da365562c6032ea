import { z } from "zod";
import { STATES, type State } from "../../model/states";
import { listPartners } from "../../store/reads/names";
import { findOrders } from "../../store/reads/orders";
import { type Page, toPage } from "../../store/reads/paging";
import { countByState, MOVING_STATES } from "../../store/reads/totals";
import type { Entry } from "./entry";
import { id, listInput, periodInput } from "./inputs";
import { maskFor, searchBy } from "./privacy";
import { type OrderSummary, summarise } from "./summary";

const input = listInput.extend({
  state: z.enum([...STATES, "open"], `must be open or one of ${STATES.join(", ")}`).optional(),
  partner: id.optional(),
  ...periodInput,
});

export interface OrderList extends Page<OrderSummary> {
  counts: Record<State, number>;
  partners: { id: string; name: string }[];
  byGuest: boolean;
}

export const orders: Entry<z.output<typeof input>, OrderList> = {
  permission: "read",
  input,
  async handle({ db }, staff, { q, state, partner, from, to, ...cursor }): Promise<OrderList> {
    const search = searchBy(staff, q);
    const states = state === "open" ? MOVING_STATES : state && [state];
    const [found, counts, partners] = await Promise.all([
      findOrders(db, { ...search, ...cursor, states, partnerId: partner, from, until: to }),
      countByState(db),
      listPartners(db),
    ]);
    const rows = found.map((order) => summarise(order, maskFor(staff, order)));
    return { ...toPage(rows, cursor), counts, partners, byGuest: search.byGuest };
  },
};
