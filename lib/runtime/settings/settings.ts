import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Mode } from "../../store/installation";
import { type Environment, readEnvironment } from "./environment";
import { type Fields, fields, isLoopback } from "./fields";

/** All that a command needs if it calls no provider. */
export interface StorageSettings {
  /** Null for the private cluster. */
  databaseUrl: string | null;
  dataDir: string;
  logLevel: string;
}

export interface ProviderAccounts {
  stripe: { secretKey: string; baseUrl?: string; webhookSecret?: string };
  hotelbeds: { apiKey: string; secret: string; baseUrl: string };
}

export interface Settings extends StorageSettings {
  mode: Mode;
  host: string;
  port: number;
  publicUrl: string;
  /** Null if it is to be generated and kept. */
  secret: string | null;
  /** Requests a second for each partner, or 0 for no limit. */
  alertUrl: string | null;
  rateLimit: number;
  /** Null in the sandbox, which brings its own. */
  accounts: ProviderAccounts | null;
  limits: { stripe: { timeoutMs?: number }; hotelbeds: { timeoutMs?: number; visibilityMs?: number } };
}

const HOTELBEDS_TEST_URL = "https://api.test.hotelbeds.com/hotel-api/1.0";
const PROVIDER_FIELDS = [
  "STRIPE_SECRET_KEY",
  "STRIPE_BASE_URL",
  "HOTELBEDS_API_KEY",
  "HOTELBEDS_SECRET",
  "HOTELBEDS_BASE_URL",
] as const;

/** Short enough to watch an unknown outcome settle. */
const SANDBOX_TIMEOUT_MS = 5000;
const SANDBOX_VISIBILITY_MS = 30_000;

export function readFields(variables: Environment = process.env, file = ".env"): Fields {
  const result = fields.safeParse(readEnvironment(Object.keys(fields.shape), variables, file));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(`${String(issue?.path[0])} ${issue?.message}`);
}

export function storageSettings(given: Fields): StorageSettings {
  return {
    databaseUrl: given.DATABASE_URL ?? null,
    // No shell has expanded a value in .env.
    dataDir: resolve(given.ONCEOVER_DATA_DIR.replace(/^~(?=\/)/, homedir)),
    logLevel: given.ONCEOVER_LOG_LEVEL,
  };
}

export function serverSettings(given: Fields, { sandbox }: { sandbox: boolean }): Settings {
  const accounts = sandbox ? null : providerAccounts(given);
  const mode = accounts ? modeOf(accounts) : "sandbox";
  if (accounts && given.DATABASE_URL && !given.ONCEOVER_SECRET) {
    throw new Error("ONCEOVER_SECRET is required with DATABASE_URL. Try: openssl rand -hex 32");
  }
  const inSandbox = (limit: number): number | undefined => (accounts ? undefined : limit);
  return {
    ...storageSettings(given),
    mode,
    host: given.HOST,
    port: given.PORT,
    publicUrl: given.NEXTAUTH_URL ?? localUrl(given.HOST, given.PORT),
    secret: given.ONCEOVER_SECRET ?? null,
    alertUrl: given.ALERT_WEBHOOK_URL ?? null,
    rateLimit: given.ONCEOVER_RATE_LIMIT,
    accounts,
    limits: {
      stripe: { timeoutMs: given.STRIPE_TIMEOUT_MS ?? inSandbox(SANDBOX_TIMEOUT_MS) },
      hotelbeds: {
        timeoutMs: given.HOTELBEDS_TIMEOUT_MS ?? inSandbox(SANDBOX_TIMEOUT_MS),
        visibilityMs: given.HOTELBEDS_VISIBILITY_MS ?? inSandbox(SANDBOX_VISIBILITY_MS),
      },
    },
  };
}

function providerAccounts(given: Fields): ProviderAccounts | null {
  const present = PROVIDER_FIELDS.find((name) => given[name]);
  if (!present && !given.DATABASE_URL) return null;
  if (!present) {
    throw new Error(
      "DATABASE_URL is set but no provider is. Set STRIPE_SECRET_KEY, HOTELBEDS_API_KEY and HOTELBEDS_SECRET, " +
        "or pass --sandbox.",
    );
  }
  const required = (name: (typeof PROVIDER_FIELDS)[number]): string => {
    const value = given[name];
    if (!value) throw new Error(`${name} is required, because ${present} is set. Set it, or pass --sandbox.`);
    return value;
  };
  return {
    stripe: {
      secretKey: required("STRIPE_SECRET_KEY"),
      baseUrl: given.STRIPE_BASE_URL,
      webhookSecret: given.STRIPE_WEBHOOK_SECRET,
    },
    hotelbeds: {
      apiKey: required("HOTELBEDS_API_KEY"),
      secret: required("HOTELBEDS_SECRET"),
      baseUrl: given.HOTELBEDS_BASE_URL ?? HOTELBEDS_TEST_URL,
    },
  };
}

/** Real money must never pay for a test room, nor test money for a real one. */
function modeOf({ stripe, hotelbeds }: ProviderAccounts): Mode {
  const payments = /^.k_live_/.test(stripe.secretKey) ? "live" : "test";
  if (payments === "live" && stripe.baseUrl && isLoopback(stripe.baseUrl)) {
    throw new Error("STRIPE_SECRET_KEY is a live key, but STRIPE_BASE_URL is on loopback, which counts as test.");
  }
  const isTestSupplier =
    isLoopback(hotelbeds.baseUrl) || /\.test\.hotelbeds\.com$/.test(new URL(hotelbeds.baseUrl).hostname);
  const supplier = isTestSupplier ? "test" : "live";
  if (payments !== supplier) {
    throw new Error(`STRIPE_SECRET_KEY is a ${payments} key, but HOTELBEDS_BASE_URL is a ${supplier} address.`);
  }
  return payments;
}

function localUrl(host: string, port: number): string {
  if (host === "0.0.0.0" || host === "::") return `http://localhost:${port}`;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
