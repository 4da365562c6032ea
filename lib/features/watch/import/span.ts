import { DAY_MS } from "../../../orders/durations";
import { GRACE_MS } from "../../../orders/watch/faults";
import type { Span } from "../../../orders/watch/watch";
import { type Moment, momentReader } from "../../../platform/tables/reading/moments";
import type { OrderOptions } from "./options";
import type { Staging } from "./staging";

/** The time for which a file surely has every order. Only there is a payment with no order a fault. */
export class FileSpan {
  private first: Moment | undefined;
  private last: Moment | undefined;

  constructor(
    private readonly options: OrderOptions,
    private readonly asOf: number,
  ) {}

  add(created: Moment): void {
    // A date after the export is a mistake, and says nothing of where the file ends.
    if (created.earliest > this.asOf + GRACE_MS) return;
    if (!this.first || created.latest < this.first.latest) this.first = created;
    if (!this.last || created.earliest > this.last.earliest) this.last = created;
  }

  /** An export can start and end at any time of day. Where Created is vague or absent, the orders' records say when. */
  private async ofOrders(staging: Pick<Staging, "firstRecords">): Promise<Span> {
    const { first, last } = this;
    const sure = { from: first?.latest ?? Infinity, until: last?.earliest ?? -Infinity };
    if (first && last && first.earliest === first.latest && last.earliest === last.latest) return sure;
    const { firstBy: from, lastAt: until } = await staging.firstRecords();
    return {
      from: from >= (first?.earliest ?? -Infinity) ? Math.min(from, sure.from) : sure.from,
      until: until <= (last?.latest ?? Infinity) ? Math.max(until, sure.until) : sure.until,
    };
  }

  async covered(staging: Pick<Staging, "firstRecords">): Promise<Span | null> {
    const { from, to, partial, mapping } = this.options;
    if (partial) return null;
    const dayOf = momentReader((day) => day, mapping.zone);
    const own = from && to ? { from: 0, until: 0 } : await this.ofOrders(staging);
    const start = from ? dayOf(from).latest - DAY_MS : own.from;
    const end = Math.min(to ? dayOf(to).earliest + DAY_MS : own.until, this.asOf);
    // An order and its payment are minutes apart, in either order, so an edge can fall between them.
    const span = { from: start + GRACE_MS, until: end - GRACE_MS };
    return span.from < span.until ? span : null;
  }
}
