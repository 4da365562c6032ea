import { everyProvider, type Providers } from "../../connectors/contract";
import { type Check, failure, ok, warning } from "../../platform/check";
import { createLog } from "../../platform/telemetry/log";
import { openProviders, PAYMENT_CONNECTORS } from "../../server/connectors";
import { readFields, serverSettings } from "../../server/settings/settings";
import { checkDatabase } from "./database";

export async function doctor({ json, sandbox }: { json: boolean; sandbox: boolean }): Promise<void> {
  const checks = await examine(sandbox).catch((error: Error) => [
    failure("settings", error.message, "Correct it in the environment or .env. Nothing else was checked."),
  ]);
  const failed = checks.filter(({ status }) => status === "failure");
  console.log(json ? JSON.stringify({ ok: failed.length === 0, checks }) : asTable(checks));
  if (failed.length > 0) throw new Error(failed.map(({ name, detail }) => `${name}: ${detail}`).join(" "));
}

/** Rejects only for a setting that `start` would refuse. */
async function examine(sandbox: boolean): Promise<Check[]> {
  const settings = serverSettings(readFields(), { sandbox });
  const { mode } = settings;
  const providers = mode === "sandbox" ? null : await openProviders(settings, createLog(settings.logLevel));
  const parts = await Promise.all([
    checkDatabase(settings),
    providers ? checkProviders(providers) : [ok("providers", "The sandbox brings its own.")],
  ]);
  return [ok("settings", `Valid, for ${mode} mode.`), ...parts.flat()];
}

async function checkProviders(providers: Providers): Promise<Check[]> {
  const checks = (await Promise.all(everyProvider(providers).map((provider) => provider.check()))).flat();
  if (providers.payments.size > 0) return checks;
  const remedy = `Set ${PAYMENT_CONNECTORS.map(({ credentials }) => credentials[0]).join(", ")} or PAYMENTS_<NAME>_MODULE.`;
  return [
    warning("payments", "With no payment provider, bookings can only go on a partner's account.", remedy),
    ...checks,
  ];
}

function asTable(checks: Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length)) + 2;
  const row = (status: string, name: string, text: string): string => status.padEnd(9) + name.padEnd(width) + text;
  return checks
    .flatMap(({ status, name, detail, remedy }) => [
      row(status, name, detail),
      ...(remedy ? [row("", "", remedy)] : []),
    ])
    .join("\n");
}
