import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { createApi, createProbes } from "../api/app";
import { createOutOfService } from "../api/out-of-service";
import { createAuthenticator } from "../features/partners/partners";
import { apiListener, listen } from "../platform/http/server";
import type { Lifetime } from "../platform/lifetime";
import { logUncaught } from "../platform/telemetry/uncaught";
import { sandboxRoutes } from "../sandbox/samples/routes";
import { openContext, type ServerContext } from "../server/context";
import { openDashboard } from "../server/dashboard";
import { FEATURES } from "../server/features";
import { whileClockIsRight } from "../server/refusal";
import { receiveSandboxEvents } from "../server/sandbox/hosting";
import { readFields, serverSettings } from "../server/settings/settings";
import { openTelemetry } from "../server/telemetry/index";
import { buildDashboard, buildLibrary } from "./bootstrap/build.js";
import { type Welcome, welcomeText } from "./welcome";

interface StartOptions {
  sandbox: boolean;
  role: "all" | "web" | "worker";
  dashboard: boolean;
  samples: boolean;
  schedule: boolean;
  json: boolean;
}

/** Time for requests to be answered once the engine has stopped. */
const LAST_ANSWERS_MS = 3000;

export async function start(options: StartOptions, lifetime: Lifetime): Promise<void> {
  // Everything that a setting can spoil comes before the build, which is slow.
  const settings = serverSettings(readFields(), options);
  const isWeb = options.role !== "worker";
  const withDashboard = isWeb && options.dashboard;
  const server = isWeb || settings.metricsToken ? await listen(settings.host, settings.port) : null;
  const refuseAll = (why: string): void => {
    const refusal = apiListener(createOutOfService(why));
    server?.serve(refusal, refusal);
  };
  let unservable!: (reason: string) => void;
  const schemaLost = new Promise<string>((resolve) => (unservable = resolve));
  const upgrading = (): void => refuseAll("The database is being upgraded.");
  const context = await openContext(settings, lifetime, options.samples, { upgrading, unservable }).catch((error) =>
    lifetime.isStopping() ? console.error(`onceover: ${error.message}`) : Promise.reject(error),
  );
  if (!context) return;
  const { engine, db, log } = context;
  logUncaught(log);
  const telemetry = await openTelemetry(context, lifetime);
  if (withDashboard) {
    // A newcomer runs the guide's examples next, and they import `onceover/client`.
    const built = buildLibrary().then(buildDashboard);
    const interrupted = await Promise.race([built, lifetime.stopRequested.then(() => true)]);
    if (interrupted) return;
    // V8 would let Next's large heap grow fourfold between collections. It reads this afresh after each one.
    setFlagsFromString("--heap-growing-percent=100");
  }

  const jobs = FEATURES.flatMap((feature) => feature.jobs?.(context) ?? []);
  await engine.start({
    worker: options.role !== "web",
    jobs,
    schedule: options.schedule,
    observe: telemetry.committed,
  });
  let halted: Promise<void> | undefined;
  lifetime.onEnd(async () => {
    server?.refuseConnections();
    await (halted ?? engine.stop());
    await server?.drain(LAST_ANSWERS_MS);
  });
  if (server) {
    const { isStopping } = lifetime;
    const api = isWeb ? await openApi(context, lifetime) : apiListener(createProbes(context.health, isStopping));
    const pages = withDashboard ? await openDashboard(context) : api;
    const { clock } = engine;
    server.serve(whileClockIsRight(clock, telemetry.withMetrics(api)), whileClockIsRight(clock, pages), telemetry);
  }
  void schemaLost.then((reason) => {
    log.error(`This process has stopped taking work, since it cannot use the database: ${reason}`);
    refuseAll("This server's build does not match the database.");
    if (!lifetime.isStopping()) halted = engine.halt();
  });

  const welcome: Welcome = {
    mode: settings.mode,
    url: isWeb ? settings.publicUrl : null,
    hasUsers: (await db.prisma.user.count()) > 0,
    ...context.demoAccess,
  };
  console.log(options.json ? JSON.stringify(welcome) : welcomeText(welcome));
  await lifetime.stopRequested;
  log.debug({ callsInFlight: engine.running }, "stopping");
  // A load balancer goes on sending requests until it has seen /readyz fail.
  if (isWeb) await sleep(settings.drainMs);
}

async function openApi(context: ServerContext, lifetime: Lifetime): Promise<RequestListener> {
  const { engine, db, log, secret, settings, sandbox, health } = context;
  await receiveSandboxEvents(context, lifetime);
  const app = createApi({
    engine,
    db,
    authenticate: createAuthenticator(db),
    rateLimit: settings.rateLimit,
    secret,
    log,
    health,
    isStopping: lifetime.isStopping,
    moreRoutes: sandbox ? sandboxRoutes(sandbox) : [],
  });
  return apiListener(app);
}
