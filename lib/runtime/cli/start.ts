import { createAuthenticator } from "../../access/partners";
import { createApi } from "../../api/app";
import { buildDashboard } from "../bootstrap/build.js";
import { openDashboard } from "../dashboard";
import { FEATURES } from "../features/index";
import type { Lifetime } from "../lifetime";
import { openRuntime, type Runtime } from "../runtime";
import { receiveSandboxEvents } from "../sandbox/events";
import { apiListener, listen, type WebServer } from "../server";
import { readFields, serverSettings } from "../settings/settings";
import { type Welcome, welcomeText } from "./welcome";

interface StartOptions {
  sandbox: boolean;
  role: "all" | "web" | "worker";
  dashboard: boolean;
  samples: boolean;
  json: boolean;
}

/** Time for requests to be answered once the engine has stopped. */
const LAST_ANSWERS_MS = 3000;

export async function start(options: StartOptions, lifetime: Lifetime): Promise<void> {
  // Everything that a setting can spoil comes before the build, which is slow.
  const settings = serverSettings(readFields(), options);
  const server = options.role === "worker" ? null : await listen(settings.host, settings.port);
  const runtime = await openRuntime(settings, lifetime, options.samples);
  if (server && options.dashboard) {
    const interrupted = await Promise.race([buildDashboard(), lifetime.stopRequested.then(() => true)]);
    if (interrupted) return;
  }

  const jobs = FEATURES.flatMap((feature) => feature.jobs?.(runtime) ?? []);
  await runtime.engine.start({ worker: options.role !== "web", jobs });
  lifetime.onEnd(async () => {
    server?.refuseConnections();
    await runtime.engine.stop();
    await server?.drain(LAST_ANSWERS_MS);
  });
  if (server) await serve(server, runtime, options.dashboard, lifetime);

  const welcome: Welcome = {
    mode: settings.mode,
    url: server && settings.publicUrl,
    hasUsers: (await runtime.db.prisma.user.count()) > 0,
    ...runtime.demoAccess,
  };
  console.log(options.json ? JSON.stringify(welcome) : welcomeText(welcome));
  await lifetime.stopRequested;
}

async function serve(server: WebServer, runtime: Runtime, withDashboard: boolean, lifetime: Lifetime): Promise<void> {
  const { engine, db, log, secret, settings } = runtime;
  const stripeWebhookSecret =
    settings.accounts?.stripe?.webhookSecret ?? (await receiveSandboxEvents(runtime, lifetime));
  const app = createApi({
    engine,
    db,
    authenticate: createAuthenticator(db),
    rateLimit: settings.rateLimit,
    secret,
    stripeWebhookSecret,
    log,
  });
  const api = apiListener(app);
  server.serve(api, withDashboard ? await openDashboard(runtime) : api);
}
