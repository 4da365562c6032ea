import { pino } from "pino";
import { createApi } from "../../../lib/api/app";
import type { Providers } from "../../../lib/connectors/contract";
import { createEngine } from "../../../lib/engine/engine";
import { openInstallation } from "../../../lib/engine/store/installation";
import { addPartner, createAuthenticator } from "../../../lib/features/partners/partners";
import { openDatabase } from "../../../lib/platform/database/database";
import { migrate, readMigrations } from "../../../lib/platform/database/migrate";
import { apiListener, listen } from "../../../lib/platform/http/server";
import { FEATURES } from "../../../lib/server/features";
import { MIGRATIONS_FOLDER } from "../../../lib/server/paths";
import { providers as shared } from "./providers";

/** The real server, API, engine, store and worker, with all that features do in the background. Only the adapters are replaced. */

const succeeded = async <Value>(value: Promise<Value>) => ({ outcome: "succeeded" as const, value: await value });
const unused = () => Promise.reject(new Error("A checkout that succeeds makes no such call"));
const providers: Providers = {
  payments: new Map().set("stripe", {
    name: "stripe",
    timeoutMs: 80_000,
    replayMs: 82_800_000,
    resultWithinMs: null,
    unitOf: () => 1,
    amountProblem: () => null,
    operations: {
      create_payment: ({ reference }) => succeeded(shared.createPayment(reference)),
      authorise: ({ paymentId }) => succeeded(shared.authorise(paymentId)),
      capture: ({ paymentId }) => succeeded(shared.capture(paymentId)),
      release: unused,
      refund: unused,
      find_payment: unused,
    },
  }),
  suppliers: new Map().set("hotelbeds", {
    name: "hotelbeds",
    timeoutMs: 60_000,
    replayMs: null,
    visibilityMs: null,
    operations: {
      price: ({ rooms }) => succeeded(shared.price(rooms[0].rateId)),
      book: ({ reference }) => succeeded(shared.book(reference)),
    },
  }),
};

const url = process.env.DATABASE_URL as string;
await migrate(url, readMigrations(MIGRATIONS_FOLDER));
const [db, log] = [openDatabase(url), pino({ level: "warn" }, process.stderr)];
const installation = await openInstallation(db, "sandbox");
const engine = createEngine({ db, providers, installation, log });
const settings = { publicUrl: "", dataDir: process.env.DATA_DIR as string, alertUrl: null, oidc: null };
const context = {
  settings,
  db,
  engine,
  providers,
  installation,
  log,
  secret: "bench",
  sandbox: null,
  demoAccess: null,
};
await engine.start({
  worker: true,
  schedule: false,
  jobs: FEATURES.flatMap((feature) => feature.jobs?.(context) ?? []),
});
const { apiKey } = await addPartner(db, { name: `Storefront ${process.pid}` });
const api = apiListener(
  createApi({
    engine,
    db,
    authenticate: createAuthenticator(db),
    rateLimit: 0,
    secret: "bench",
    log,
  }),
);
(await listen("127.0.0.1", Number(process.env.PORT))).serve(api, api);
process.once("SIGTERM", () => process.exit());
console.log(JSON.stringify({ path: "/v1/hotels/bookings", apiKey }));
