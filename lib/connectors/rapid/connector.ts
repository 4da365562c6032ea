import { z } from "zod";
import { credential, parseFields, providerUrl, timeoutMs, visibilityMs } from "../../platform/setting-checks";
import { modeByAddress } from "../address-mode";
import { certificateFields, readClientCertificate } from "../client-certificate";
import type { Connector, ModeClaim, Supplier } from "../contract";
import { limitFields } from "../limits";
import { createRapid } from "./index";

const TEST_URL = "https://test.ean.com/v3";

const fields = z.object({
  RAPID_API_KEY: credential.optional(),
  RAPID_SECRET: credential.optional(),
  RAPID_BASE_URL: providerUrl.refine((url) => url.endsWith("/v3"), "must end in /v3").default(TEST_URL),
  RAPID_TIMEOUT_MS: timeoutMs.optional(),
  RAPID_VISIBILITY_MS: visibilityMs.optional(),
  ...certificateFields("RAPID_"),
  ...limitFields("RAPID_"),
});
const account = fields.required({ RAPID_API_KEY: true, RAPID_SECRET: true });

export const rapid: Connector<Supplier> = {
  name: "rapid",
  fields,
  credentials: ["RAPID_API_KEY", "RAPID_SECRET"],
  addressSetting: "RAPID_BASE_URL",
  modeOf(given): ModeClaim {
    const address = parseFields(account, given).RAPID_BASE_URL;
    return modeByAddress("RAPID_BASE_URL", address, ({ origin }) => origin === new URL(TEST_URL).origin);
  },
  open(given): Supplier {
    const settings = parseFields(account, given);
    return createRapid({
      apiKey: settings.RAPID_API_KEY,
      secret: settings.RAPID_SECRET,
      baseUrl: settings.RAPID_BASE_URL,
      certificate: readClientCertificate("RAPID_", given),
      timeoutMs: settings.RAPID_TIMEOUT_MS,
      visibilityMs: settings.RAPID_VISIBILITY_MS,
    });
  },
};
