import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Logger } from "pino";
import { adyen } from "../connectors/adyen/connector";
import type { Connector, PaymentProvider, Providers, Supplier } from "../connectors/contract";
import { hotelbeds } from "../connectors/hotelbeds/connector";
import { createHttpSupplier } from "../connectors/http/index";
import { readLimits, withLimits } from "../connectors/limits";
import { hostModule } from "../connectors/module/host";
import { asPaymentModule, createModulePayments, PAYMENT_MEMBERS } from "../connectors/module/payments";
import { asSupplierModule, createModuleSupplier, SUPPLIER_MEMBERS } from "../connectors/module/supplier";
import { rapid } from "../connectors/rapid/connector";
import { stripe } from "../connectors/stripe/connector";
import type { Environment } from "../platform/setting-checks";
import { MODULE_THREAD_FILE } from "./paths";
import type { ModuleSettings, ProviderSettings } from "./settings/providers";

export const PAYMENT_CONNECTORS = [stripe, adyen];
export const SUPPLIER_CONNECTORS = [hotelbeds, rapid];

export const CONNECTORS = [...PAYMENT_CONNECTORS, ...SUPPLIER_CONNECTORS];

/** The first variable that puts the connector in use, if any does. */
export function askingSetting(
  { credentials, addressSetting }: Connector<Supplier | PaymentProvider>,
  given: Environment,
): string | undefined {
  return [...credentials, addressSetting].find((name) => given[name]);
}

function byName<Provider extends { name: string }>(providers: Provider[]): Map<string, Provider> {
  return new Map(providers.map((provider) => [provider.name, provider]));
}

export function createProviders(
  given: Environment,
  suppliers: Supplier[] = [],
  modules: PaymentProvider[] = [],
): Providers {
  const opened = <Opened extends Supplier | PaymentProvider>(connectors: Connector<Opened>[]): Opened[] =>
    connectors
      .filter((connector) => askingSetting(connector, given))
      .map((connector) => withLimits(connector.open(given), readLimits(`${connector.name.toUpperCase()}_`, given)));
  const payments = byName([...opened(PAYMENT_CONNECTORS), ...modules]);
  return {
    payments,
    suppliers: byName([...opened(SUPPLIER_CONNECTORS), ...suppliers]),
    defaultPayments: payments.has(stripe.name) ? stripe.name : undefined,
  };
}

/** Every provider that the settings name, with the modules loaded and checked. */
export async function openProviders(
  { connectors, suppliers, payments }: ProviderSettings,
  log: Logger,
): Promise<Providers> {
  const [added, modules] = await Promise.all([
    Promise.all(
      suppliers.map(async (one) =>
        withLimits(
          one.kind === "http"
            ? createHttpSupplier(one)
            : createModuleSupplier(await load(one, SUPPLIER_MEMBERS, asSupplierModule, log), one),
          one.givenLimits,
        ),
      ),
    ),
    Promise.all(
      payments.map(async (one) =>
        withLimits(createModulePayments(await load(one, PAYMENT_MEMBERS, asPaymentModule, log), one), one.givenLimits),
      ),
    ),
  ]);
  return createProviders(connectors, added, modules);
}

async function load<Module>(
  { name, setting, path }: ModuleSettings,
  members: string[],
  asModule: (exported: Record<string, unknown>) => Module,
  log: Logger,
): Promise<Module> {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error("is not a file");
    const thread = { threadFile: MODULE_THREAD_FILE, url: pathToFileURL(path).href, members };
    const exported = await hostModule({ ...thread, log: log.child({ provider: name }) }).catch((error) => {
      throw new Error(`could not be loaded: ${error}`);
    });
    return asModule(exported);
  } catch (error) {
    throw new Error(`${setting} names ${path}, which ${(error as Error).message}`);
  }
}
