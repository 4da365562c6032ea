import { z } from "zod";
import { credential, isLoopback, parseFields, providerUrl, timeoutMs } from "../../platform/setting-checks";
import { certificateFields, readClientCertificate } from "../client-certificate";
import type { Connector, ModeClaim, PaymentProvider } from "../contract";
import { limitFields } from "../limits";
import { createStripe, isLiveKey } from "./index";

const fields = z.object({
  STRIPE_SECRET_KEY: z
    .string()
    .regex(/^[sr]k_(test|live)_[!-~]+$/, "must be a secret or restricted key: sk_test_…, sk_live_… or rk_…")
    .optional(),
  STRIPE_WEBHOOK_SECRET: credential.optional(),
  STRIPE_BASE_URL: providerUrl.refine((url) => url === new URL(url).origin, "must have no path").optional(),
  STRIPE_TIMEOUT_MS: timeoutMs.optional(),
  ...certificateFields("STRIPE_"),
  ...limitFields("STRIPE_"),
});
const account = fields.required({ STRIPE_SECRET_KEY: true });

export const stripe: Connector<PaymentProvider> = {
  name: "stripe",
  fields,
  credentials: ["STRIPE_SECRET_KEY"],
  addressSetting: "STRIPE_BASE_URL",
  modeOf(given): ModeClaim {
    const { STRIPE_SECRET_KEY: key, STRIPE_BASE_URL: url } = parseFields(account, given);
    const mode = isLiveKey(key) ? "live" : "test";
    if (mode === "live" && url && isLoopback(url)) {
      throw new Error("STRIPE_SECRET_KEY is a live key, but STRIPE_BASE_URL is on loopback, which counts as test.");
    }
    return { mode, because: `STRIPE_SECRET_KEY is a ${mode} key` };
  },
  open(given): PaymentProvider {
    const settings = parseFields(account, given);
    return createStripe({
      secretKey: settings.STRIPE_SECRET_KEY,
      webhookSecret: settings.STRIPE_WEBHOOK_SECRET,
      baseUrl: settings.STRIPE_BASE_URL,
      certificate: readClientCertificate("STRIPE_", given),
      timeoutMs: settings.STRIPE_TIMEOUT_MS,
    });
  },
};
