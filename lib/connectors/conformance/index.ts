import type { Supplier } from "../contract";
import type { PaymentModule } from "../module/payment-types";
import { asPaymentModule, createModulePayments } from "../module/payments";
import type { ModuleSettings } from "../module/runner";
import { asSupplierModule, createModuleSupplier, type SupplierModuleSettings } from "../module/supplier";
import type { SupplierModule } from "../module/types";
import { PAYMENT_CHECKS } from "./payment-checks";
import { PaymentTrial, type PaymentTrialOptions } from "./payment-trial";
import { type Check, type CheckResult, type Report, runChecks, type Watching } from "./run";
import { SUPPLIER_CHECKS } from "./supplier-checks";
import { SupplierTrial, type TrialOptions } from "./supplier-trial";

/** `onceover/supplier`. */

export type * from "../module/payment-types";
export type * from "../module/types";
export type { CheckResult, Report, TrialOptions };

export interface Conformance extends Report {
  /** The booking that was made, whatever became of it. */
  supplierReference: string | null;
}

/** Makes one real booking, changes it and cancels it, as far as the supplier can. */
export async function checkSupplier(
  supplier: Supplier,
  options: TrialOptions & Watching,
  openPoints: Check<SupplierTrial>[] = [],
): Promise<Conformance> {
  const trial = new SupplierTrial(supplier, options, options.signal);
  const report = await runChecks(trial, [...SUPPLIER_CHECKS, ...openPoints], options);
  return { ...report, supplierReference: trial.booking?.supplierReference ?? null };
}

/** A server gets a copy of each result from the module's thread, so one that is not plain data must fail here too. */
function asInThread(module: object): object {
  const read = (_: object, name: string): unknown => {
    const member = Reflect.get(module, name);
    if (typeof member !== "function") return member;
    return async (...given: unknown[]) => structuredClone(await member.apply(module, given));
  };
  return new Proxy({}, { get: read });
}

/** The same for a module's exports, from its author's own tests. */
export function checkModule(
  module: SupplierModule,
  options: TrialOptions & Watching & Omit<SupplierModuleSettings, "name">,
): Promise<Conformance> {
  return checkSupplier(
    createModuleSupplier(asSupplierModule({ default: asInThread(module) }), { ...options, name: "module" }),
    options,
  );
}

/** Holds, captures, refunds and releases real payments. */
export function checkPaymentModule(
  module: PaymentModule,
  options: PaymentTrialOptions & Watching & Omit<ModuleSettings, "name">,
): Promise<Report> {
  const provider = createModulePayments(asPaymentModule({ default: asInThread(module) }), {
    ...options,
    name: "module",
  });
  return runChecks(new PaymentTrial(provider, options, undefined, options.signal), PAYMENT_CHECKS, options);
}
