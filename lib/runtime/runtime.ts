import { join } from "node:path";
import type { Logger } from "pino";
import { createEngine, type Engine } from "../engine/engine";
import type { Providers } from "../providers/provider";
import type { SandboxControl } from "../sandbox/control";
import type { Database } from "../store/database";
import { type Installation, openInstallation } from "../store/installation";
import { keptSecret } from "./kept";
import type { Lifetime } from "./lifetime";
import { createLog } from "./log";
import { type DemoAccess, openDemoAccess } from "./sandbox/demo-access";
import { findSandboxHome } from "./sandbox/home";
import { joinSandbox } from "./sandbox/hosting";
import { seedSandbox } from "./seed/index";
import { createProviders, openSuppliers } from "./settings/providers";
import type { ProviderAccounts, Settings } from "./settings/settings";
import { namingTheDatabase, openStorage } from "./storage";

/** The parts of one process, wired together. */
export interface Runtime {
  settings: Settings;
  db: Database;
  engine: Engine;
  providers: Providers;
  installation: Installation;
  log: Logger;
  /** Sign-in and signing keys derive from it. */
  secret: string;
  /** Null outside the sandbox, like `demoAccess`. */
  sandbox: SandboxControl | null;
  demoAccess: DemoAccess | null;
}

/** The engine is ready but not started. With `samples`, a new sandbox is first filled with orders. */
export async function openRuntime(settings: Settings, lifetime: Lifetime, samples = false): Promise<Runtime> {
  const log = createLog(settings.logLevel);
  const suppliers = await openSuppliers(settings.suppliers);
  const db = await openStorage(settings, log, lifetime);
  const installation = await namingTheDatabase(settings, () => openInstallation(db, settings.mode));

  const assemble = async (
    accounts: ProviderAccounts,
    secretFolder: string,
  ): Promise<Omit<Runtime, "sandbox" | "demoAccess">> => {
    const providers = createProviders(accounts, settings.limits, suppliers);
    const secret = settings.secret ?? (await keptSecret(join(secretFolder, "secret")));
    const engine = createEngine({ db, providers, installation, log, secret });
    return { settings, db, engine, providers, installation, log, secret };
  };
  if (settings.accounts) {
    return { ...(await assemble(settings.accounts, settings.dataDir)), sandbox: null, demoAccess: null };
  }

  const home = await namingTheDatabase(settings, () => findSandboxHome(db, installation, settings.dataDir));
  const demoAccess = await openDemoAccess(db, home);
  const providersFor = (accounts: ProviderAccounts): Providers => createProviders(accounts, settings.limits);
  const seed = { db, installation, home, samples, providersFor, log };
  const { control, ...accounts } = await seedSandbox(seed, () => joinSandbox(home, log, lifetime));
  return { ...(await assemble(accounts, home)), sandbox: control, demoAccess };
}
