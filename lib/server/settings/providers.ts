import { z } from "zod";
import { type ClientCertificate, certificateFields, readClientCertificate } from "../../connectors/client-certificate";
import type { ModeClaim } from "../../connectors/contract";
import { type GivenLimits, limitFields } from "../../connectors/limits";
import type { Mode } from "../../engine/store/installation";
import {
  credential,
  type Environment,
  isLoopback,
  parseFields,
  providerUrl,
  resolvePath,
  timeoutMs,
  visibilityMs,
} from "../../platform/setting-checks";
import { askingSetting, CONNECTORS, PAYMENT_CONNECTORS, SUPPLIER_CONNECTORS } from "../connectors";

/** What follows `PAYMENTS_<NAME>_`. */
const paymentFields = z.object({
  API_KEY: credential.optional(),
  MODULE: z.string().optional(),
  MODE: z.enum(["test", "live"], "must be test or live").optional(),
  TIMEOUT_MS: timeoutMs.optional(),
  ...limitFields(""),
});

/** What follows `SUPPLIER_<NAME>_`. */
const supplierFields = z.object({
  BASE_URL: providerUrl.optional(),
  UPSTREAM: z.string().optional(),
  ...paymentFields.shape,
  VISIBILITY_MS: visibilityMs.optional(),
  ...certificateFields(""),
});

type AddedFields = z.infer<typeof supplierFields>;

/** Other variables that start alike are left alone, since a module may have settings of its own. */
function patternOf(start: string, { shape }: z.ZodObject): string {
  return `^(${start}_[A-Z0-9_]+)_(${Object.keys(shape).join("|")})$`;
}

export const ADDED_PROVIDER_SETTING = new RegExp(
  `${patternOf("SUPPLIER", supplierFields)}|${patternOf("PAYMENTS", paymentFields)}`,
);

/** An order on a partner's account has this in place of a payment provider. */
const RESERVED_NAME = "account";

export const CONNECTOR_SETTINGS = CONNECTORS.flatMap(({ fields }) => Object.keys(fields.shape));

/** By how a variable's name ends. The times are short enough to watch an unknown outcome settle. */
const SANDBOX_LIMITS = {
  _TIMEOUT_MS: "5000",
  _VISIBILITY_MS: "30000",
  _RATE_LIMIT: undefined,
  _DAILY_QUOTA: undefined,
};

interface AddedProvider {
  name: string;
  /** The one that makes it a provider, for errors. */
  setting: string;
  claim: ModeClaim;
  timeoutMs?: number;
  visibilityMs?: number;
  givenLimits: GivenLimits;
}

export type ModuleSettings = AddedProvider & { kind: "module"; path: string; apiKey?: string };

type SupplierSettings =
  | ModuleSettings
  | (AddedProvider & {
      kind: "http";
      baseUrl: string;
      apiKey: string;
      upstream?: string;
      certificate?: ClientCertificate;
    });

/** Each value is valid by itself. */
export interface ProviderFields {
  connectors: Environment;
  /** Keyed by `SUPPLIER_<NAME>`. */
  suppliers: Record<string, AddedFields>;
  /** Keyed by `PAYMENTS_<NAME>`. */
  payments: Record<string, AddedFields>;
}

export interface ProviderSettings {
  mode: Mode;
  /** The connectors' variables. In the sandbox, which brings its own accounts, only their limits. */
  connectors: Environment;
  /** Those set up by `SUPPLIER_<NAME>_` variables. None in the sandbox. */
  suppliers: SupplierSettings[];
  /** The same for `PAYMENTS_<NAME>_`. */
  payments: ModuleSettings[];
}

export function readProviderFields(environment: Environment): ProviderFields {
  for (const { fields } of CONNECTORS) parseFields(fields, environment);
  const connectors = Object.fromEntries(CONNECTOR_SETTINGS.map((name) => [name, environment[name]]));
  const suppliers = readAddedFields("SUPPLIER", supplierFields, environment);
  return { connectors, suppliers, payments: readAddedFields("PAYMENTS", paymentFields, environment) };
}

function readAddedFields(start: string, fields: z.ZodObject, environment: Environment): Record<string, AddedFields> {
  const pattern = new RegExp(patternOf(start, fields));
  const grouped: Record<string, Environment> = {};
  for (const [name, value] of Object.entries(environment)) {
    const [, prefix, field] = pattern.exec(name) ?? [];
    if (prefix && field && value) grouped[prefix] = { ...grouped[prefix], [field]: value };
  }
  return Object.fromEntries(
    Object.entries(grouped).map(([prefix, values]) => [prefix, parseFields(fields, values, `${prefix}_`)]),
  );
}

export function sandboxSettings({ connectors }: ProviderFields): ProviderSettings {
  const limits = Object.entries(SANDBOX_LIMITS).flatMap(([ending, limit]) =>
    CONNECTOR_SETTINGS.filter((name) => name.endsWith(ending)).map((name) => [name, connectors[name] ?? limit]),
  );
  return { mode: "sandbox", connectors: Object.fromEntries(limits), suppliers: [], payments: [] };
}

/** The sandbox's, if no provider is set up and the database is the private one. */
export function providerSettings(given: ProviderFields, hasDatabaseUrl: boolean): ProviderSettings {
  const setUp = providersSetUp(given);
  if (setUp.mode !== "sandbox") return setUp;
  const choices = CONNECTORS.map(({ credentials }) => credentials.join(" and "));
  const remedy = `Set ${choices.join(", or ")}, or another provider, or pass --sandbox.`;
  if (hasDatabaseUrl) throw new Error(`DATABASE_URL is set but no provider is. ${remedy}`);
  return sandboxSettings(given);
}

/** They need not be enough for a checkout, since watching takes only one. With none, the mode is `sandbox`. */
export function providersSetUp(given: ProviderFields): ProviderSettings {
  const { connectors } = given;
  const { suppliers, payments } = addedProviders(given);
  const inUse = CONNECTORS.filter((connector) => askingSetting(connector, connectors));
  for (const connector of inUse) {
    const missing = connector.credentials.find((name) => !connectors[name]);
    const present = askingSetting(connector, connectors);
    if (missing) throw new Error(`${missing} is required, because ${present} is set. Set it, or pass --sandbox.`);
  }
  const added = [...payments, ...suppliers].map(({ claim }) => claim);
  const mode = agreedMode([...inUse.map((connector) => connector.modeOf(connectors)), ...added]);
  return { mode, connectors, suppliers, payments };
}

/** Real money must never pay for a test room, nor test money for a real one. */
function agreedMode([first, ...rest]: ModeClaim[]): Mode {
  const odd = rest.find(({ mode }) => mode !== first?.mode);
  if (odd) throw new Error(`${first?.because}, but ${odd.because}.`);
  return first?.mode ?? "sandbox";
}

/** Calls, events and incidents go by a provider's name alone, so no two may share one. */
function addedProviders(given: ProviderFields): Pick<ProviderSettings, "suppliers" | "payments"> {
  const suppliers = Object.entries(given.suppliers).map(([prefix, values]) => supplierOf(prefix, values));
  const payments = Object.entries(given.payments).map(([prefix, values]) => moduleOf(prefix, values));
  const builtIn = SUPPLIER_CONNECTORS.filter(({ credentials }) => given.connectors[credentials[0]]);
  const among = (others: { name: string }[]) => (one: AddedProvider) =>
    one.name === RESERVED_NAME || others.some(({ name }) => name === one.name);
  const clash =
    suppliers.find(among([...PAYMENT_CONNECTORS, ...builtIn])) ?? payments.find(among([...CONNECTORS, ...suppliers]));
  if (clash) throw new Error(`${clash.setting} needs another name, because ${clash.name} is taken.`);
  return { suppliers, payments };
}

function commonOf(prefix: string, setting: string, given: AddedFields): AddedProvider {
  const name = prefix.slice(prefix.indexOf("_") + 1).toLowerCase();
  const claim = claimOf(prefix, setting, given);
  return {
    name,
    setting,
    claim,
    timeoutMs: given.TIMEOUT_MS,
    visibilityMs: given.VISIBILITY_MS,
    givenLimits: { RATE_LIMIT: given.RATE_LIMIT, DAILY_QUOTA: given.DAILY_QUOTA },
  };
}

function moduleOf(prefix: string, given: AddedFields): ModuleSettings {
  const setting = `${prefix}_MODULE`;
  if (!given.MODULE) throw new Error(`${prefix}_${Object.keys(given)[0]} is set, so ${setting} is required.`);
  if (given.BASE_URL) throw new Error(`${setting} cannot be set together with ${prefix}_BASE_URL.`);
  return {
    ...commonOf(prefix, setting, given),
    kind: "module",
    path: resolvePath(given.MODULE),
    apiKey: given.API_KEY,
  };
}

function supplierOf(prefix: string, given: AddedFields): SupplierSettings {
  if (given.MODULE) return moduleOf(prefix, given);
  const { BASE_URL: url, API_KEY: apiKey } = given;
  const setting = `${prefix}_BASE_URL`;
  const common = commonOf(prefix, setting, given);
  if (!url)
    throw new Error(`${prefix}_${Object.keys(given)[0]} is set, so ${setting} or ${prefix}_MODULE is required.`);
  if (!apiKey) throw new Error(`${prefix}_API_KEY is required, because ${setting} is set.`);
  const named = Object.entries(given).map(([field, value]) => [`${prefix}_${field}`, String(value)]);
  const certificate = readClientCertificate(`${prefix}_`, Object.fromEntries(named));
  return {
    ...common,
    kind: "http",
    baseUrl: url.replace(/(?<!\/)\/v1$/, ""),
    apiKey,
    upstream: given.UPSTREAM,
    certificate,
  };
}

function claimOf(prefix: string, setting: string, { BASE_URL: url, MODE: stated }: AddedFields): ModeClaim {
  if (url && isLoopback(url)) {
    if (stated === "live")
      throw new Error(`${prefix}_MODE is live, but ${setting} is on loopback, which counts as test.`);
    return { mode: "test", because: `${setting} is on loopback, which counts as test` };
  }
  if (stated) return { mode: stated, because: `${prefix}_MODE is ${stated}` };
  const [mode, other] = url ? (["live", "test"] as const) : (["test", "live"] as const);
  return { mode, because: `${setting} counts as ${mode} without ${prefix}_MODE=${other}` };
}
