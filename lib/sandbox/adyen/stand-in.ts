import type { Provider, StandIn } from "../stand-in";
import { ADYEN_CARDS } from "./cards";
import { Notifier } from "./events";
import { OPEN_POINTS } from "./open-points";
import { Payments } from "./payments";
import { adyenPayouts } from "./payouts";
import { ADYEN_PATH, AdyenProtocol } from "./protocol";

export const adyen: StandIn<{ baseUrl: string; apiKey: string; merchantAccount: string; hmacKey: string }> = {
  path: ADYEN_PATH,
  account: (url, derive) => ({
    baseUrl: url + ADYEN_PATH,
    apiKey: `AQE${derive("adyen key")}`,
    merchantAccount: "SandboxECOM",
    hmacKey: (derive("adyen events") + derive("adyen events, second half")).toUpperCase(),
  }),
  variables: ({ baseUrl, apiKey, merchantAccount, hmacKey }) => ({
    ADYEN_BASE_URL: baseUrl,
    ADYEN_API_KEY: apiKey,
    ADYEN_MERCHANT_ACCOUNT: merchantAccount,
    ADYEN_HMAC_KEY: hmacKey,
  }),
  cards: ADYEN_CARDS,
  capturesCanFail: true,
  openPoints: OPEN_POINTS,
  open(world, account): Provider {
    const payments = new Payments(world, new Notifier(world, account));
    return {
      protocol: new AdyenProtocol(world, payments, account),
      payments,
      payouts: adyenPayouts(account.merchantAccount),
      catchUp: () => payments.catchUp(),
    };
  },
};
