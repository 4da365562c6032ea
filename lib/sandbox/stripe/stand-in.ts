import { CARDS } from "../catalogue";
import type { Provider, StandIn } from "../stand-in";
import { signatureHeader } from "./events";
import { Payments } from "./payments";
import { STRIPE_PAYOUTS } from "./payouts";
import { StripeProtocol } from "./protocol";

export const stripe: StandIn<{ baseUrl: string; secretKey: string; webhookSecret: string }> = {
  path: "/v1",
  account: (baseUrl, derive) => ({
    baseUrl,
    secretKey: `sk_test_${derive("stripe")}`,
    webhookSecret: `whsec_${derive("stripe events")}`,
  }),
  variables: ({ baseUrl, secretKey, webhookSecret }) => ({
    STRIPE_BASE_URL: baseUrl,
    STRIPE_SECRET_KEY: secretKey,
    STRIPE_WEBHOOK_SECRET: webhookSecret,
  }),
  cards: CARDS,
  open(world, { secretKey, webhookSecret }): Provider {
    const payments = new Payments(world);
    payments.upgradeBooks();
    const protocol = new StripeProtocol(world, secretKey);
    return { protocol, payments, payouts: STRIPE_PAYOUTS, signEvent: (body) => signatureHeader(body, webhookSecret) };
  },
};
