import type { Answer, SupplierTraits } from "../../../lib/model/calls";
import type { Fact, Reply } from "../../../lib/model/change";
import type { decide } from "../../../lib/model/decision/decide";
import { RETRIES_AFTER_RESTORE_MS } from "../../../lib/model/decision/timing";
import { newOrder } from "../../../lib/model/new-order";
import type { Instruction, Order } from "../../../lib/model/order";
import { copyOf, EMPTY_WORLD, PAYMENTS, PRICE, START, serve, type Twist, type World } from "./world";

const PARTNER = { type: "partner", id: "par_1", name: "Storefront" } as const;
const OPERATOR = { type: "staff", id: "usr_1", name: "Operator", role: "ops" } as const;

export interface Setting {
  supplier: SupplierTraits;
  decide: typeof decide;
  transitions: Set<string>;
}

/** One order in one world, part of the way through one story. */
export class Run {
  order: Order;
  world: World = copyOf(EMPTY_WORLD);
  now = START;
  story: string[] = [];
  replies: Reply[] = [];
  /** Keys of commands that were given. */
  asked: string[] = [];
  /** The actions by which a person overrode an unknown outcome. */
  overrides: unknown[] = [];
  restoredAt: number | null = null;
  /** Commands that the restore has lost. */
  lostRequests = 0;
  /** Waits since anything was done to the order from outside. */
  waits = 0;

  constructor(
    readonly setting: Setting,
    onAccount = false,
  ) {
    const guest = { firstName: "Test", lastName: "Guest", email: "guest@example.com" };
    const card = onAccount ? null : { paymentMethod: "pm", returnUrl: "https://shop.example/return" };
    const terms = {
      supplier: "supplier",
      rooms: [{ rateId: "rate", guests: [] }],
      guest,
      price: PRICE,
      costLimit: PRICE,
      card,
    };
    this.order = newOrder({
      id: "ord_1",
      partnerId: PARTNER.id,
      reference: "ONCE1",
      keyId: "checkout",
      createdAt: START,
      terms,
      metadata: {},
    });
  }

  start() {
    this.tell({ type: "placed", actor: PARTNER });
    return this;
  }

  fork(happening: string) {
    const { world, story, replies, asked } = this;
    const copy = {
      world: copyOf(world),
      story: [...story, `* ${happening}`],
      replies: [...replies],
      asked: [...asked],
      waits: 0,
    };
    return Object.assign(Object.create(Run.prototype) as Run, this, copy);
  }

  get circumstances() {
    const { now, restoredAt, setting } = this;
    const isRecent = restoredAt !== null && now < restoredAt + RETRIES_AFTER_RESTORE_MS;
    return {
      now,
      jitter: 0.5,
      supplier: setting.supplier,
      payments: PAYMENTS,
      restoredAt: isRecent ? restoredAt : null,
    };
  }

  tell(fact: Fact) {
    this.now += 5;
    const change = this.setting.decide(this.order, fact, this.circumstances);
    if (!change) return;
    this.order = change.order;
    this.replies.push(...change.replies);
    for (const { kind, from, to, facts } of change.entries) {
      if (kind === "override") this.overrides = [...this.overrides, facts?.action];
      if (from) this.setting.transitions.add(`${from} > ${to}`);
    }
    this.story.push(
      `${change.ended ? `${change.ended.flight.step} ${change.ended.answer.outcome}` : fact.type}: ${this.order.state}`,
    );
  }

  command(instruction: Instruction, by: "partner" | "staff" = "staff") {
    const keyId = `key${this.asked.length}`;
    this.asked.push(keyId);
    this.tell({
      type: "command",
      command: { ...instruction, actor: by === "staff" ? OPERATOR : PARTNER, keyId, operation: keyId },
    });
  }

  get flight() {
    const { flight } = this.order.progress;
    if (!flight) throw new Error("No call is in flight");
    return flight;
  }

  serve(twist?: Twist): Answer<unknown> {
    if (this.world.down.includes(this.flight.step)) return { outcome: "unsent", detail: "down" };
    return serve(this.world, this.flight, this.now, this.setting.supplier, twist);
  }

  answer(answer: Answer<unknown>) {
    this.tell({ type: "answered", flight: this.flight, answer });
  }

  /** Time runs ever faster, so that a few waits span every window and limit. */
  wait() {
    this.now = Math.max(this.order.dueAt ?? 0, this.now + 500 * 8 ** Math.min(this.waits, 6));
    this.waits += 1;
    this.tell({ type: "due", ownerGone: false });
  }
}
