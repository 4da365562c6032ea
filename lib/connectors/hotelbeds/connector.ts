import { z } from "zod";
import { credential, parseFields, providerUrl, timeoutMs, visibilityMs } from "../../platform/setting-checks";
import { modeByAddress } from "../address-mode";
import { certificateFields, readClientCertificate } from "../client-certificate";
import type { Connector, ModeClaim, Supplier } from "../contract";
import { limitFields } from "../limits";
import { createHotelbeds, isTestSystem } from "./index";

const TEST_URL = "https://api.test.hotelbeds.com/hotel-api/1.0";
const MUTUAL_TLS_TEST_URL = "https://api-mtls.test.hotelbeds.com/hotel-api/1.0";

const fields = z.object({
  HOTELBEDS_API_KEY: credential.optional(),
  HOTELBEDS_SECRET: credential.optional(),
  HOTELBEDS_BASE_URL: providerUrl
    .refine((url) => url.endsWith("/hotel-api/1.0"), "must end in /hotel-api/1.0")
    .optional(),
  HOTELBEDS_TIMEOUT_MS: timeoutMs.optional(),
  HOTELBEDS_VISIBILITY_MS: visibilityMs.optional(),
  HOTELBEDS_TOLERANCE: z.enum(["zero", "account"], "must be zero or account").optional(),
  HOTELBEDS_PACKAGE_RATES: z.enum(["refuse", "allow"], "must be refuse or allow").optional(),
  ...certificateFields("HOTELBEDS_"),
  ...limitFields("HOTELBEDS_"),
});
const account = fields.required({ HOTELBEDS_API_KEY: true, HOTELBEDS_SECRET: true });

export const hotelbeds: Connector<Supplier> = {
  name: "hotelbeds",
  fields,
  credentials: ["HOTELBEDS_API_KEY", "HOTELBEDS_SECRET"],
  addressSetting: "HOTELBEDS_BASE_URL",
  modeOf(given): ModeClaim {
    const address = parseFields(account, given).HOTELBEDS_BASE_URL ?? TEST_URL;
    return modeByAddress("HOTELBEDS_BASE_URL", address, isTestSystem);
  },
  open(given): Supplier {
    const settings = parseFields(account, given);
    const certificate = readClientCertificate("HOTELBEDS_", given);
    return createHotelbeds({
      apiKey: settings.HOTELBEDS_API_KEY,
      secret: settings.HOTELBEDS_SECRET,
      baseUrl: settings.HOTELBEDS_BASE_URL ?? (certificate ? MUTUAL_TLS_TEST_URL : TEST_URL),
      certificate,
      timeoutMs: settings.HOTELBEDS_TIMEOUT_MS,
      visibilityMs: settings.HOTELBEDS_VISIBILITY_MS,
      sendsTolerance: settings.HOTELBEDS_TOLERANCE !== "account",
      sellsPackages: settings.HOTELBEDS_PACKAGE_RATES === "allow",
    });
  },
};
