import { join } from "node:path";
import type { Providers } from "../connectors/contract";
import { createEngine } from "../engine/engine";
import { openInstallation } from "../engine/store/installation";
import type { Context } from "../features/context";
import { DatabaseHealth } from "../platform/database/health";
import type { Lifetime } from "../platform/lifetime";
import { keptSecret } from "../platform/private-file";
import { createLog } from "../platform/telemetry/log";
import { DEFAULT_SUPPLIER, type SandboxAccess, sandboxAccounts } from "../sandbox/control";
import { seedSandbox } from "../sandbox/samples/index";
import { createProviders, openProviders } from "./connectors";
import { type DemoAccess, openDemoAccess } from "./sandbox/demo-access";
import { findSandboxHome, joinSandbox } from "./sandbox/hosting";
import type { Settings } from "./settings/settings";
import { namingTheDatabase, openStorage, type SchemaListener } from "./storage";

/** The parts of one process, wired together. */
export interface ServerContext extends Context {
  settings: Settings;
  health: DatabaseHealth;
  demoAccess: DemoAccess | null;
}

/** The engine is ready but not started. With `samples`, a new sandbox is first filled with orders. */
export async function openContext(
  settings: Settings,
  lifetime: Lifetime,
  samples = false,
  server?: SchemaListener,
): Promise<ServerContext> {
  const log = createLog(settings.logLevel);
  const configured = await openProviders(settings, log);
  const db = await openStorage(settings, log, lifetime, server);
  const installation = await namingTheDatabase(settings, () => openInstallation(db, settings.mode));

  const assemble = async (
    providers: Providers,
    secretFolder: string,
  ): Promise<Omit<ServerContext, "sandbox" | "demoAccess">> => {
    const secret = settings.secret ?? (await keptSecret(join(secretFolder, "secret")));
    const heartbeatFile = join(settings.dataDir, "heartbeats", `${installation.id}.json`);
    const engine = createEngine({ db, providers, installation, log, secret, heartbeatFile });
    return { settings, db, engine, providers, installation, log, secret, health: new DatabaseHealth(db, log) };
  };
  if (settings.mode !== "sandbox") {
    return { ...(await assemble(configured, settings.dataDir)), sandbox: null, demoAccess: null };
  }

  const home = await namingTheDatabase(settings, () => findSandboxHome(db, installation, settings.dataDir));
  const demoAccess = await openDemoAccess(db, home);
  const providersFor = (access: SandboxAccess): Providers => ({
    ...createProviders({ ...settings.connectors, ...sandboxAccounts(access) }),
    defaultSupplier: DEFAULT_SUPPLIER,
  });
  const seed = { db, installation, home, samples, providersFor, log };
  const access = await seedSandbox(seed, () => joinSandbox(home, log, lifetime));
  return { ...(await assemble(providersFor(access), home)), sandbox: access.control, demoAccess };
}
