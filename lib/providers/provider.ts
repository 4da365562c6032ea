import type {
  Answer,
  PaymentCalls,
  ProviderTraits,
  RequestOf,
  Step,
  SupplierCalls,
  SupplierTraits,
  ValueOf,
} from "../model/calls";
import type { Money } from "../model/money";

export interface CallContext {
  /** The idempotency key saved with the intent. */
  key: string;
  /** False once the intent's send-by time has passed. Ask just before writing a changing request to the socket. */
  maySend(): boolean;
  /** Aborts at the call's deadline. */
  signal: AbortSignal;
}

/** One attempt, with no retry of its own. The same request always gives the same bytes. Failures are values. */
export type Operation<S extends Step> = (request: RequestOf<S>, context: CallContext) => Promise<Answer<ValueOf<S>>>;

export interface Supplier extends Omit<SupplierTraits, "canFind" | "canCancel" | "canModify"> {
  operations: { [S in "price" | "book"]: Operation<S> } & { [S in keyof SupplierCalls]?: Operation<S> };
}

export interface PaymentProvider extends ProviderTraits {
  operations: { [S in keyof PaymentCalls]: Operation<S> };
  /** Why this amount cannot be charged exactly, or null if it can. */
  amountProblem(amount: Money): string | null;
}

export interface Providers {
  payments: PaymentProvider;
  suppliers: ReadonlyMap<string, Supplier>;
}
