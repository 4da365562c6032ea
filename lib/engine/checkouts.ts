import type { Providers } from "../connectors/contract";
import { SECOND_MS } from "../orders/durations";
import type { Order } from "../orders/order";
import { MOST_AT_ONCE } from "./admission";
import { Places } from "./places";

/** A checkout that has taken this long is held up by its provider. */
const HELD_UP_MS = 5 * SECOND_MS;

/** Where there is a choice of providers, a partner's checkouts on one route get three places in four. */
const HELD_FOR_EACH_FREE = 3;

interface Checkout {
  keyId: string;
  /** The partner on that route. */
  holder: string;
  supplier: string;
  payments: string;
  /** The supplier with the payment provider. */
  route: string;
  since: number;
  hasPlace: boolean;
}

/**
 * The checkouts that requests started in this process, so that a queue of slow look-ups shuts out no new one. Places
 * are shared between partners and between routes, so a provider that hangs leaves room for the others.
 */
export class Checkouts {
  private readonly underWay = new Set<Checkout>();
  private readonly places: Places;
  private readonly hasChoice: boolean;
  private latestAt = 0;

  constructor({ suppliers, payments }: Providers) {
    this.hasChoice = suppliers.size > 1 || payments.size > 1;
    this.places = new Places("checkouts", this.hasChoice ? HELD_FOR_EACH_FREE : undefined);
  }

  /** Throws if there is no place. Gives the function that ends the checkout. */
  begin({ keyId, partnerId, createdAt: since, terms: { supplier, card } }: Order): () => void {
    const payments = card?.provider ?? "";
    const route = `${supplier} ${payments}`;
    const holder = `${partnerId} ${route}`;
    this.places.take(holder);
    const checkout = { keyId, holder, supplier, payments, route, since, hasPlace: true };
    this.underWay.add(checkout);
    this.latestAt = since;
    return () => {
      this.underWay.delete(checkout);
      this.free(checkout);
    };
  }

  /**
   * Gives the keys of held-up checkouts whose requests should wait no longer, because their route is crowded or closed.
   * No more come by a closed one, so those give up their places too. Their calls go on.
   */
  async relieve(now: number, isClosed: (supplier: string, payments: string) => Promise<boolean>): Promise<string[]> {
    const heldUp = [...this.underWay].filter(({ since }) => now - since >= HELD_UP_MS);
    const keyIds: string[] = [];
    for (const { route, supplier, payments } of new Map(heldUp.map((one) => [one.route, one])).values()) {
      const onRoute = heldUp.filter((one) => one.route === route);
      if (await isClosed(supplier, payments)) for (const one of onRoute) this.free(one);
      else if (!this.hasChoice || onRoute.length < MOST_AT_ONCE.checkouts / 2) continue;
      keyIds.push(...onRoute.map(({ keyId }) => keyId));
    }
    return keyIds;
  }

  hasBegunSince(at: number): boolean {
    return this.latestAt >= at;
  }

  private free(checkout: Checkout): void {
    if (!checkout.hasPlace) return;
    checkout.hasPlace = false;
    this.places.release(checkout.holder);
  }
}
