import type { Money } from "../../../orders/money";
import { MOST_CHARACTERS } from "../../../orders/watch/shop-request";
import { orderKey } from "../../../orders/watch/watch";
import { excerpt, fold } from "../../../platform/tables/cells";
import { amountOf } from "../../../platform/tables/reading/amounts";
import { FileCurrency, unitOf } from "../../../platform/tables/reading/currency";
import type { Layout } from "../../../platform/tables/reading/layout";
import { type Moment, momentReader } from "../../../platform/tables/reading/moments";
import { BadValue } from "../../../platform/tables/reading/questions";
import { Values } from "../../../platform/tables/reading/values";
import type { OrderField } from "./choices";
import type { OrderMapping } from "./options";

/** Nearly every id is like this, and then has none of the flaws that are looked for. */
const PLAIN_ID = /^#?[\w-]+$/;
const WHOLE = /^(\d+)[.,]00?$/;
const GROUPED = /^[1-9]\d{0,2}([,\u00a0\u202f]\d{3})+$|^[1-9]\d?\.\d{3}$/;
/** Some programs write 1970 or 1900 where they have no time. */
const EARLIEST = Date.UTC(2000, 0);
const CONTROL = /\p{Cc}/u;

/** Reads one row's cells as an order's fields. */
export class OrderFields extends Values<OrderField> {
  readonly currency: FileCurrency;
  private readonly momentsOf: Record<"created" | "updated", (text: string) => Moment>;
  private readonly costUnit: string | undefined;

  constructor(
    layout: Layout<OrderField>,
    private readonly mapping: OrderMapping,
    fileName: string,
  ) {
    super(layout, mapping);
    const headingOf = (field: OrderField): string => layout.headings[layout.columns[field] ?? -1] ?? "";
    const readerOf = (field: OrderField): ((text: string) => Moment) =>
      momentReader(this.dateOf, /(utc|gmt)$/.test(fold(headingOf(field))) ? "UTC" : mapping.zone);
    this.currency = new FileCurrency(layout, { given: mapping.currency }, fileName);
    this.momentsOf = { created: readerOf("created"), updated: readerOf("updated") };
    this.costUnit = unitOf(headingOf("cost"));
  }

  id(field: "number" | "paymentId" | "supplierReference"): string | null {
    const written = this.exact(field);
    if (written.length <= MOST_CHARACTERS && PLAIN_ID.test(written)) return written;
    // Programs that take a column for numbers write 1001 as 1001.0 or 1,001.
    const text = WHOLE.exec(written)?.[1] ?? written;
    if (GROUPED.test(text)) throw new BadValue("is written as a quantity. Export the column as text");
    if (text.length > MOST_CHARACTERS || CONTROL.test(text))
      throw new BadValue(`is not one line of at most ${MOST_CHARACTERS} characters`);
    if (field === "number" && orderKey(text) === "") throw new BadValue("is not an order number");
    return text || null;
  }

  /** Nothing is matched by these, so one that is too long is only cut short. */
  words(field: "email" | "name" | "supplier"): string | null {
    const text = this.text(field);
    return (text.length > MOST_CHARACTERS || CONTROL.test(text) ? excerpt(text, MOST_CHARACTERS) : text) || null;
  }

  moment(field: "created" | "updated"): Moment | null {
    const text = this.text(field);
    const moment = text === "" ? null : this.momentsOf[field](text);
    return moment && moment.at >= EARLIEST ? moment : null;
  }

  /** `usual` stands in for a currency that the row does not name. */
  amount(usual?: string): Money | null {
    const written = this.written("amount");
    if (!written) return null;
    const own = this.currencyOf("currency", "amount", written);
    const currency = own
      ? this.currency.check(own, Boolean(this.mapping.columns.currency))
      : (usual ?? this.currency.usual(own === null));
    return { amount: amountOf(written, currency, this.marks), currency };
  }

  /** In the order's currency, unless it has one of its own. */
  cost(amount: Money | null): Money | null {
    const written = this.written("cost");
    if (!written) return null;
    const own = this.currencyOf("costCurrency", "cost", written);
    if (own && this.costUnit && own !== this.costUnit)
      throw new BadValue(`is in ${own} by its row, and in ${this.costUnit} by its heading`);
    const currency =
      own ??
      this.costUnit ??
      amount?.currency ??
      this.currencyOf("currency", "cost", null) ??
      this.currency.usual(own === null);
    return { amount: amountOf(written, currency, this.marks), currency };
  }
}
