import { z } from "zod";
import { credential, parseFields, providerUrl, timeoutMs, visibilityMs } from "../../platform/setting-checks";
import { modeByAddress } from "../address-mode";
import { certificateFields, readClientCertificate } from "../client-certificate";
import type { Connector, ModeClaim, PaymentProvider } from "../contract";
import { limitFields } from "../limits";
import { isTestSystem, TEST_URL } from "./addresses";
import { createAdyen } from "./index";

const fields = z.object({
  ADYEN_API_KEY: credential.optional(),
  ADYEN_MERCHANT_ACCOUNT: credential.optional(),
  ADYEN_HMAC_KEY: z
    .string()
    .regex(/^([0-9a-f]{2})+$/i, "must be the webhook's key as Adyen shows it, in hexadecimal")
    .optional(),
  ADYEN_BASE_URL: providerUrl.refine((url) => url.endsWith("/v72"), "must end in /v72").default(TEST_URL),
  ADYEN_TIMEOUT_MS: timeoutMs.optional(),
  ADYEN_VISIBILITY_MS: visibilityMs.optional(),
  ...certificateFields("ADYEN_"),
  ...limitFields("ADYEN_"),
});
const account = fields.required({ ADYEN_API_KEY: true, ADYEN_MERCHANT_ACCOUNT: true, ADYEN_HMAC_KEY: true });

export const adyen: Connector<PaymentProvider> = {
  name: "adyen",
  fields,
  // Only its events say whether a capture succeeded, so the key that signs them is not optional.
  credentials: ["ADYEN_API_KEY", "ADYEN_MERCHANT_ACCOUNT", "ADYEN_HMAC_KEY"],
  addressSetting: "ADYEN_BASE_URL",
  modeOf(given): ModeClaim {
    const address = parseFields(account, given).ADYEN_BASE_URL;
    return modeByAddress("ADYEN_BASE_URL", address, isTestSystem);
  },
  open(given): PaymentProvider {
    const settings = parseFields(account, given);
    return createAdyen({
      apiKey: settings.ADYEN_API_KEY,
      merchantAccount: settings.ADYEN_MERCHANT_ACCOUNT,
      hmacKey: settings.ADYEN_HMAC_KEY,
      baseUrl: settings.ADYEN_BASE_URL,
      certificate: readClientCertificate("ADYEN_", given),
      timeoutMs: settings.ADYEN_TIMEOUT_MS,
      resultWithinMs: settings.ADYEN_VISIBILITY_MS,
    });
  },
};
