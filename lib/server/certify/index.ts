import { adyenCertification } from "../../connectors/adyen/certification";
import type { PaymentCertification, SupplierCertification } from "../../connectors/conformance/certification";
import { checkSupplier } from "../../connectors/conformance/index";
import { PAYMENT_CHECKS } from "../../connectors/conformance/payment-checks";
import { type Card, PaymentTrial, type Results } from "../../connectors/conformance/payment-trial";
import { type Report, runChecks, type Watching } from "../../connectors/conformance/run";
import { everyProvider, type PaymentProvider, type Providers, type Supplier } from "../../connectors/contract";
import { hotelbedsCertification } from "../../connectors/hotelbeds/certification";
import { rapidCertification } from "../../connectors/rapid/certification";
import { stripeCertification } from "../../connectors/stripe/certification";
import type { Money } from "../../orders/money";
import type { Lifetime } from "../../platform/lifetime";
import { createLog } from "../../platform/telemetry/log";
import { sandboxAccounts } from "../../sandbox/control";
import type { Event } from "../../sandbox/events";
import { startSandbox } from "../../sandbox/index";
import { PROVIDER_NAMES, STAND_INS } from "../../sandbox/stand-ins";
import { createProviders, openProviders } from "../connectors";
import { type ProviderSettings, providersSetUp, sandboxSettings } from "../settings/providers";
import { type readFields, storageSettings } from "../settings/settings";
import { carriedEvents, type HasEvent, storedEvents } from "./events";

/** By the connector's name. They are listed apart from the connectors, so that a server never loads them. */
const PAYMENTS: ReadonlyMap<string, PaymentCertification> = new Map([
  ["stripe", stripeCertification],
  ["adyen", adyenCertification],
]);
const SUPPLIERS: ReadonlyMap<string, SupplierCertification> = new Map([
  ["hotelbeds", hotelbedsCertification],
  ["rapid", rapidCertification],
]);

export interface CertifyOptions extends Watching {
  provider: string;
  sandbox?: boolean;
  rateId?: string;
  maxCost: Money;
  card?: Card;
  declinedCard?: Card;
  customer?: string;
  amount: Money;
  /** For each event. */
  waitMs: number;
}

export interface Certified extends Report {
  provider: string;
  mode: "sandbox" | "test";
  supplierReference?: string | null;
}

interface Bench {
  settings: ProviderSettings;
  providers: Providers;
  events(provider: string): Promise<HasEvent | string>;
}

type Fields = ReturnType<typeof readFields>;

async function testAccounts(fields: Fields, lifetime: Lifetime): Promise<Bench> {
  const settings = providersSetUp(fields);
  if (settings.mode === "sandbox")
    throw new Error("No provider is set up. Set its credentials, or add --sandbox to try the imitation.");
  if (settings.mode === "live")
    throw new Error("The checks make bookings and payments, so they do not run with live settings.");
  const events = (name: string): Promise<HasEvent | string> => storedEvents(storageSettings(fields), name, lifetime);
  return { settings, providers: await openProviders(settings, createLog("error")), events };
}

/** Its books are in memory, so an installation's own sandbox is left as it is. */
async function ownSandbox(fields: Fields, lifetime: Lifetime): Promise<Bench> {
  const settings = sandboxSettings(fields);
  const carried: Event[] = [];
  const sandbox = await startSandbox({ courier: (event) => carried.push(event) });
  lifetime.onEnd(() => sandbox.close());
  const providers = createProviders({ ...settings.connectors, ...sandboxAccounts(sandbox) });
  return { settings, providers, events: async () => carriedEvents(carried, providers) };
}

function certifySupplier(supplier: Supplier, { settings }: Bench, options: CertifyOptions): Promise<Report> {
  const { name } = supplier;
  const standIn = options.sandbox ? PROVIDER_NAMES.find((one) => one === name) : undefined;
  const rateId = options.rateId ?? (standIn && STAND_INS[standIn].rates?.[0]?.id);
  if (!rateId) throw new Error(`--rate is required for ${name}: a rate from its own search that is free to cancel.`);
  // A supplier that is added by settings can bear the name of a connector which is not in use.
  const own = settings.suppliers.some((one) => one.name === name) ? undefined : SUPPLIERS.get(name);
  const trial = { ...options, rateId, guest: own?.guest, unknownRateId: own?.unknownRateFor?.(rateId) };
  return checkSupplier(supplier, trial, own?.checks(settings.connectors));
}

function resultsFrom(
  hasEvent: HasEvent | string,
  eventIds: NonNullable<PaymentCertification["eventIds"]>,
  withinMs: number,
): Results | string {
  if (typeof hasEvent === "string") return hasEvent;
  const read: Results["read"] = async (step, id) =>
    (await hasEvent(eventIds(step, id, false))) ? false : (await hasEvent(eventIds(step, id, true))) || null;
  return { read, withinMs };
}

async function certifyPayments(provider: PaymentProvider, bench: Bench, options: CertifyOptions): Promise<Report> {
  const own = PAYMENTS.get(provider.name);
  const { card = own?.card, declinedCard = own?.declinedCard, customer, amount, waitMs, signal } = options;
  if (!card) throw new Error(`--card is required for ${provider.name}: a test card that needs no 3-D Secure.`);
  const amountProblem = provider.amountProblem(amount);
  if (amountProblem) throw new Error(`--amount cannot be used: ${amountProblem}.`);
  for (const paymentMethod of [card, declinedCard ?? card]) {
    const found = provider.cardProblem?.({ paymentMethod, customer });
    if (found) throw new Error(`The card cannot be used: ${found.field} ${found.problem}.`);
  }
  const results = own?.eventIds && resultsFrom(await bench.events(provider.name), own.eventIds, waitMs);
  const trial = new PaymentTrial(provider, { card, declinedCard, customer, amount }, results, signal);
  return runChecks(trial, [...PAYMENT_CHECKS, ...(own?.checks ?? [])], options);
}

/** Rejects only before any call has been made. */
export async function certifyProvider(fields: Fields, options: CertifyOptions, lifetime: Lifetime): Promise<Certified> {
  const bench = await (options.sandbox ? ownSandbox : testAccounts)(fields, lifetime);
  const name = options.provider.toLowerCase();
  const [payments, supplier] = [bench.providers.payments.get(name), bench.providers.suppliers.get(name)];
  const report = await (payments
    ? certifyPayments(payments, bench, options)
    : supplier && certifySupplier(supplier, bench, options));
  if (report) return { provider: name, mode: options.sandbox ? "sandbox" : "test", ...report };
  const names = everyProvider(bench.providers).map((one) => one.name);
  throw new Error(`${name} is not among the providers that are set up: ${names.join(", ")}.`);
}
