import { z } from "zod";
import type { Answer, RequestOf, SupplierBooking, ValueOf } from "../../orders/calls";
import { parseNullAsAbsent } from "../../orders/null-as-absent";
import { NO_QUOTE } from "../answers";
import type { CallContext, ListPage, Supplier } from "../contract";
import { checkLookUp } from "../health";
import { bookResult, costResult, feeResult, foundResult, modifyResult, priceResult, toBooking } from "./results";
import { functionsOf, ModuleRunner, type ModuleSettings } from "./runner";
import type { Refusal, SupplierModule } from "./types";

const REQUIRED = ["price", "book"] as const;
const OPTIONAL = ["find", "quoteCancellation", "cancel", "quoteModification", "modify", "list", "listByCheckIn"];
export const SUPPLIER_MEMBERS = [...REQUIRED, ...OPTIONAL, "dropsRooms"];
const refusals: Refusal["refused"][] = ["sold_out", "price_changed", "wrong_currency", "rejected"];

export interface SupplierModuleSettings extends ModuleSettings {
  visibilityMs?: number | null;
}

export function asSupplierModule(exported: Record<string, unknown>): SupplierModule {
  return functionsOf(exported, REQUIRED, OPTIONAL) as unknown as SupplierModule;
}

class SupplierCalls extends ModuleRunner<keyof SupplierModule> {
  price(request: RequestOf<"price">, context: CallContext): Promise<Answer<ValueOf<"price">>> {
    return this.call("price", request, context, {
      refusals,
      schema: priceResult(request.rooms.length),
      toValue: ({ payAtHotel, ...priced }) => ({
        ...priced,
        ...(payAtHotel && { payAtHotel }),
        rateIds: priced.rateIds ?? request.rooms.map(({ rateId }) => rateId),
        freeCancellationUntil: priced.freeCancellationUntil ? Date.parse(priced.freeCancellationUntil) : null,
      }),
    });
  }

  book(request: RequestOf<"book">, context: CallContext): Promise<Answer<SupplierBooking>> {
    return this.call("book", request, context, {
      refusals,
      schema: bookResult,
      toValue({ status = "confirmed", cost = request.cost, stay = request.stay, ...booked }): SupplierBooking {
        return { ...booked, reference: request.reference, status, cost, stay };
      },
    });
  }

  find(request: RequestOf<"find">, context: CallContext): Promise<Answer<SupplierBooking[]>> {
    const { reference, supplierReference } = request;
    return this.call("find", request, context, {
      schema: z.array(foundResult),
      toValue: (found) =>
        found.filter((one) => one.reference === reference || one.supplierReference === supplierReference),
    });
  }

  async quoteCancellation(
    request: RequestOf<"quote_cancellation">,
    context: CallContext,
  ): Promise<Answer<ValueOf<"quote_cancellation">>> {
    if (!request.cost) return NO_QUOTE;
    const schema = feeResult(request.cost.currency);
    const answer = await this.call("quoteCancellation", request, context, {
      refusals,
      schema,
      toValue: ({ fee }) => fee,
    });
    if (answer.outcome !== "succeeded") return answer;
    return answer.value ? { ...answer, value: { fee: answer.value } } : NO_QUOTE;
  }

  cancel(request: RequestOf<"cancel">, context: CallContext): Promise<Answer<SupplierBooking>> {
    const { supplierReference, cost } = request;
    return this.call("cancel", request, context, {
      refusals,
      schema: feeResult(cost.currency),
      toValue: ({ fee }) =>
        toBooking({ supplierReference, reference: "", status: "cancelled", cost, fee: fee ?? undefined }),
    });
  }

  quoteModification(
    request: RequestOf<"quote_modification">,
    context: CallContext,
  ): Promise<Answer<ValueOf<"quote_modification">>> {
    return this.call("quoteModification", request, context, {
      refusals,
      schema: costResult,
      toValue: (quote) => quote,
    });
  }

  modify(request: RequestOf<"modify">, context: CallContext): Promise<Answer<SupplierBooking>> {
    const { supplierReference } = request;
    const { checkIn: _in, checkOut: _out, dropRoom, ...details } = request.changes;
    return this.call("modify", request, context, {
      refusals,
      schema: modifyResult(dropRoom !== undefined),
      toValue: (after) => toBooking({ supplierReference, reference: "", status: "confirmed", ...details, ...after }),
    });
  }

  list(
    name: "list" | "listByCheckIn",
    period: object,
    context: CallContext,
  ): Promise<Answer<ListPage<SupplierBooking>>> {
    return this.call(name, period, context, {
      schema: z.array(z.unknown()),
      toValue(all): ListPage<SupplierBooking> {
        const rows = all.flatMap((row) => parseNullAsAbsent(foundResult, row).data ?? []);
        return { rows, unreadable: all.length - rows.length, next: null };
      },
    });
  }
}

/** The supplier is assumed not to deduplicate, so the engine never resends a booking that may exist. */
export function createModuleSupplier(module: SupplierModule, settings: SupplierModuleSettings): Supplier {
  const { name, visibilityMs = null } = settings;
  const calls = new SupplierCalls(module, settings);
  const noQuote = async (): Promise<Answer<never>> => NO_QUOTE;
  const quote = module.quoteCancellation ? calls.quoteCancellation.bind(calls) : noQuote;
  const quoteChange = module.quoteModification ? calls.quoteModification.bind(calls) : noQuote;
  const supplier: Supplier = {
    name,
    timeoutMs: calls.timeoutMs,
    replayMs: null,
    visibilityMs,
    check: () => checkLookUp(supplier, `SUPPLIER_${name.toUpperCase()}`),
    // One that was written without dropRoom in mind would ignore it, and report a success.
    changeProblem: ({ dropRoom }) =>
      dropRoom === undefined || module.dropsRooms === true ? null : "This supplier cannot give up one room of several.",
    operations: {
      price: calls.price.bind(calls),
      book: calls.book.bind(calls),
      ...(module.find && { find: calls.find.bind(calls) }),
      ...(module.cancel && { cancel: calls.cancel.bind(calls), quote_cancellation: quote }),
      ...(module.modify && { modify: calls.modify.bind(calls), quote_modification: quoteChange }),
    },
    list:
      module.list &&
      (({ since, until }) =>
        (context) =>
          calls.list("list", { since, until }, context)),
    listByCheckIn: module.listByCheckIn && ((dates) => (context) => calls.list("listByCheckIn", dates, context)),
  };
  return supplier;
}
