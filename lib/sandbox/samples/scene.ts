import { randomInt, randomUUID } from "node:crypto";
import { placeBooking } from "../../api/checkout";
import { readBody, referenceFor } from "../../engine/keys";
import { loadOrder } from "../../engine/store/orders";
import { markOrders, reviewDuplicate } from "../../features/casework/duplicates";
import type { EngineContext } from "../../features/context";
import type { Partner } from "../../features/partners/partners";
import type { Instruction } from "../../orders/actions/index";
import type { CheckoutRequest } from "../../orders/requests";
import type { Staff } from "../../orders/roles";
import { DAY_MS, dateOf, HOTELS, type Hotel, type RateBehaviour, rateId } from "../catalogue";
import type { Fault } from "../commands";
import type { SandboxControl } from "../control";
import { type Behaviour, rapidRateId } from "../rapid/rates";
import { faceTheBank } from "./guest-at-bank";
import { inventGuest, pick, roomsAt, WHEREABOUTS } from "./guests";
import type { Post } from "./post";

export interface Stage extends EngineContext {
  control: SandboxControl;
  operator: Staff;
  post: Post;
  /** The engine and the providers both read it. */
  clock: { now: number };
}

/** It only rises, since a client reference that came twice would be a duplicate. */
let baskets = 100_000;

type Stay = [hotel: Hotel, checkIn: string, nights: number];

function inventStay(hotels: readonly Hotel[]): Stay {
  const checkIn = dateOf(Date.now() + pick([2, 3, 5, 9, 12, 16, 23, 30, 44, 61, 90]) * DAY_MS);
  return [pick(hotels), checkIn, pick([1, 1, 2, 2, 2, 3, 3, 4, 5, 7])];
}

/** One order's story, told through the real engine on a clock that is set to the past. */
export class Scene {
  key = randomUUID();
  private orderId = "";
  private request: CheckoutRequest | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly partner: Partner,
    private readonly hotels = HOTELS,
  ) {}

  get control(): SandboxControl {
    return this.stage.control;
  }

  get reference(): string {
    return referenceFor(this.stage.engine.installation, this.partner.id, this.key);
  }

  async fault(fault: Fault): Promise<void> {
    await this.control.setFault({ ...fault, reference: this.reference });
  }

  book(behaviour: RateBehaviour = "ok", more: Partial<CheckoutRequest> = {}): Promise<void> {
    const stay = inventStay(this.hotels);
    return this.order(stay, 1, { rateId: rateId(...stay, behaviour), ...more });
  }

  bookForTomorrow(hotel: Hotel): Promise<void> {
    const stay: Stay = [hotel, dateOf(Date.now() + DAY_MS), 2];
    return this.order(stay, 1, { rateId: rateId(...stay) });
  }

  /** A stay that is weeks away, sold with room for its cost to move. */
  sell(behaviour: RateBehaviour, more: Partial<CheckoutRequest> = {}): Promise<void> {
    const stay: Stay = [pick(this.hotels), dateOf(Date.now() + pick([30, 44, 61]) * DAY_MS), 4];
    const [{ nightly }] = stay;
    const price = { ...nightly, amount: nightly.amount * 5 };
    const deposit = more.balanceDueAt ? nightly : undefined;
    return this.order(stay, 1, { rateId: rateId(...stay, behaviour), price, deposit, ...more });
  }

  /** As a checkout gives a time. */
  inMinutes(minutes: number): string {
    return new Date(this.stage.clock.now + minutes * 60_000).toISOString();
  }

  /** The partner adds a night, at the price of the others. */
  async extend(): Promise<void> {
    const order = await loadOrder(this.stage.db, this.orderId);
    const stay = order?.agreed.booking?.stay;
    if (!order || !stay) throw new Error("Only a booked stay can be extended");
    const { price } = order.terms;
    const leavesAt = Date.parse(stay.checkOut);
    const nightly = Math.ceil((price.amount * DAY_MS) / (leavesAt - Date.parse(stay.checkIn)));
    const changes = { checkOut: dateOf(leavesAt + DAY_MS) };
    await this.amend({ action: "modify", changes, price: { ...price, amount: price.amount + nightly } });
  }

  bookAtRapid(behaviour: Behaviour = "ok", more: Partial<CheckoutRequest> = {}, rooms = 1): Promise<void> {
    const stay = inventStay(this.hotels);
    const guest = { ...inventGuest(), ...WHEREABOUTS };
    return this.order(stay, rooms, {
      supplier: "rapid",
      guest,
      ...roomsAt(rapidRateId(...stay, behaviour), rooms, guest),
      ...more,
    });
  }

  private async order([{ nightly }, , nights]: Stay, rooms: number, more: Partial<CheckoutRequest>): Promise<void> {
    const amount = Math.ceil((nightly.amount * nights * rooms * randomInt(108, 115)) / 10_000) * 100;
    const paymentMethod = pick(["pm_card_visa", "pm_card_visa", "pm_card_mastercard"]);
    baskets += randomInt(1, 1000);
    const clientReference = `WEB-${baskets}`;
    this.request = { paymentMethod, price: { ...nightly, amount }, guest: inventGuest(), clientReference, ...more };
    await this.send();
  }

  /** Sends the checkout again, as a storefront that retries does. */
  async send(changes: Partial<CheckoutRequest> = {}): Promise<void> {
    const body = readBody(Buffer.from(JSON.stringify({ ...this.request, ...changes })));
    const { orderId } = await placeBooking(this.stage.engine, this.partner, { key: this.key, body, waitMs: 0 });
    this.orderId = orderId ?? "";
    await this.hear();
  }

  /** Lets the order go as far as it can, with the events that have been sent so far. */
  async hear(): Promise<void> {
    do await this.stage.engine.idle();
    while (await this.stage.post.deliver(this.stage));
  }

  async authenticate(passes: boolean): Promise<void> {
    await faceTheBank(this.stage, this.control, { id: this.reference, reference: this.reference }, passes);
    await this.hear();
  }

  /** Lets each of these numbers of minutes pass in turn. */
  async wait(...minutes: number[]): Promise<void> {
    for (const span of minutes) {
      this.stage.clock.now += span * 60_000;
      await (await this.stage.engine.advance(this.orderId))?.parked;
      await this.hear();
    }
  }

  /** Moves only the providers on, so that they do what has fallen due. */
  async pass(minutes: number): Promise<void> {
    this.stage.clock.now += minutes * 60_000;
    await this.control.advanceClock(0);
    await this.hear();
  }

  /** Keeps the order checked now and then, up to the present. */
  async linger(): Promise<void> {
    const minutesLeft = (): number => (Date.now() - this.stage.clock.now) / 60_000 - 0.5;
    for (let span = 0.1; minutesLeft() > 0.1; span *= 6) await this.wait(Math.min(span, minutesLeft()));
  }

  async act(instruction: Instruction, reason?: string): Promise<void> {
    const { engine, operator: staff } = this.stage;
    await engine.act({ orderId: this.orderId, key: randomUUID(), staff, instruction, reason });
  }

  async amend(instruction: Extract<Instruction, { action: "cancel" | "modify" }>): Promise<void> {
    const { id, name } = this.partner;
    const route = `POST /v1/hotels/bookings/${this.orderId}/${instruction.action}`;
    const body = readBody(Buffer.from(JSON.stringify(instruction.action === "modify" ? instruction.changes : {})));
    await this.stage.engine.amend(
      { type: "partner", id, name },
      this.orderId,
      { key: randomUUID(), route, body, waitMs: 0 },
      async () => ({ instruction }),
    );
    await this.hear();
  }

  /** Does at once what a worker would within seconds. */
  async findDuplicate(): Promise<void> {
    await markOrders(this.stage.db);
    await reviewDuplicate(this.stage, this.orderId);
  }

  async escalate(text: string): Promise<void> {
    const cause = "escalated";
    const { engine, operator: actor } = this.stage;
    const atRisk = (this.request as CheckoutRequest).price;
    const flag = { cause, finding: randomUUID(), provider: "hotelbeds", atRisk, followsCases: true } as const;
    await engine.tell(this.orderId, {
      type: "flags",
      raise: [flag],
      entry: { kind: "escalation", actor, facts: { cause }, text },
    });
  }

  async hint(about: "payment" | "booking"): Promise<void> {
    await (await this.stage.engine.tell(this.orderId, { type: "hint", about }))?.parked;
  }
}
