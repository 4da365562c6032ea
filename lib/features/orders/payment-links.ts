import type { Providers } from "../../connectors/contract";
import type { Order } from "../../orders/order";
import { paymentsOf } from "../../orders/payments/payments";

/** A payment's page in its provider's own dashboard. */
export interface PaymentLink {
  id: string;
  provider: string;
  url: string;
}

export function paymentLinks(providers: Providers, order: Order): PaymentLink[] {
  const payments =
    order.watch?.payments ??
    paymentsOf(order).map(({ card, seen }) => ({ provider: card?.provider, id: seen.payment?.id }));
  return payments.flatMap(({ provider, id }) => {
    const url = provider && id && providers.payments.get(provider)?.dashboardUrl?.(id);
    return url ? { id, provider, url } : [];
  });
}
