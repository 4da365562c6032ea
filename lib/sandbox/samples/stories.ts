import { randomUUID } from "node:crypto";
import type { CheckoutRequest } from "../../orders/requests";
import type { CardId } from "../adyen/cards";
import { HOTELS } from "../catalogue";
import type { Scene } from "./scene";

export interface Story {
  /** How many orders have this story, at times spread over the last two days. Or when each was placed. */
  placed: number | { minutesAgo: number[] };
  /** Only a partner that may book on account can have it. */
  onAccount?: true;
  tell(scene: Scene): Promise<void>;
}

const RETURN_URL = "https://shop.example/checkout/return";
const THREE_D_SECURE = { paymentMethod: "pm_card_threeDSecure2Required", returnUrl: RETURN_URL };
const NO_CARD = { settlement: "partner", paymentMethod: undefined } as const;

function story(placed: number | number[], tell: (scene: Scene) => Promise<void>): Story {
  return { placed: Array.isArray(placed) ? { minutesAgo: placed } : placed, tell };
}

/** What nobody had to look at. */
const ORDINARY = [
  story(170 - HOTELS.length, (scene) => scene.book()),
  // Whichever hotel a newcomer asks about, somebody arrives there tomorrow.
  ...HOTELS.map((hotel) => story(1, (scene) => scene.bookForTomorrow(hotel))),
  story(24, (scene) => scene.book("non_refundable")),
  story(9, (scene) => scene.book("ok", { paymentMethod: "pm_card_visa_chargeDeclined" })),
  story(5, (scene) => scene.book("ok", { paymentMethod: "pm_card_visa_chargeDeclinedInsufficientFunds" })),
  story(8, (scene) => scene.book("sold_out")),
  story(4, (scene) => scene.book("sold_out_at_booking")),
  story(2, (scene) => scene.book("price_jump")),
  story(5, (scene) => scene.book("lost_response")),
  story(2, (scene) => scene.book("ok", { paymentMethod: "pm_sandbox_lostCapture" })),
  story(12, async (scene) => {
    await scene.book();
    await scene.wait(0.05);
    await scene.send();
  }),
  story(3, async (scene) => {
    await scene.book("ok", { metadata: { sentAt: "09:14:02" } });
    await scene.wait(0.5);
    await scene.send({ metadata: { sentAt: "09:14:32" } });
  }),
  story(3, async (scene) => {
    await scene.book("late_booking");
    await scene.send();
    await scene.wait(0.05, 0.05, 0.2);
    await scene.send();
  }),
  story(2, async (scene) => {
    await scene.book("lost_request");
    await scene.wait(0.05, 0.2, 0.6);
  }),
  story(6, async (scene) => {
    await scene.book("ok", THREE_D_SECURE);
    await scene.authenticate(true);
    await scene.wait(0.7);
  }),
  story([1400], async (scene) => {
    await scene.book("ok", THREE_D_SECURE);
    await scene.wait(1, 30);
  }),
  story([2, 5], (scene) => scene.book("ok", THREE_D_SECURE)),
  story([150, 480, 700, 1300, 1900, 2300], async (scene) => {
    await scene.book();
    await scene.wait(95);
    await scene.amend({ action: "cancel" });
  }),
  story([260, 900, 2000], async (scene) => {
    await scene.book();
    await scene.wait(40);
    await scene.amend({ action: "modify", changes: { remark: "Arriving after 22:00." } });
  }),
  // The guest pressed Pay twice, and the storefront made a new key for the second press.
  story([340], async (scene) => {
    await scene.book();
    await scene.wait(0.4);
    scene.key = randomUUID();
    await scene.send();
    await scene.findDuplicate();
  }),
];

/** Sales that are not one payment of the price for a room that is confirmed at once. */
const AGENCY = [
  story(3, (scene) => scene.sell("ok", { balanceDueAt: scene.inMinutes(14 * 24 * 60) })),
  story([720, 2200], async (scene) => {
    await scene.sell("ok", { balanceDueAt: scene.inMinutes(600) });
    await scene.wait(600);
  }),
  story([1250], async (scene) => {
    const card = { paymentMethod: "pm_sandbox_declinesLater", customer: "cus_sample" };
    await scene.sell("ok", { ...card, balanceDueAt: scene.inMinutes(900) });
    await scene.wait(900);
  }),
  story(2, (scene) => scene.sell("pay_at_hotel", { settlement: "hotel", paymentMethod: undefined })),
  story(2, (scene) => scene.sell("price_change")),
  story([830], async (scene) => {
    await scene.sell("on_request");
    await scene.wait(2);
  }),
  story([25], (scene) => scene.sell("on_request_unanswered")),
  story([95], (scene) => scene.sell("on_request_unanswered", { paymentMethod: "pm_sandbox_shortHold" })),
  story([530], async (scene) => {
    await scene.sell("ok");
    await scene.wait(200);
    await scene.extend();
  }),
];

const ON_ACCOUNT = [
  story(11, (scene) => scene.book("ok", NO_CARD)),
  story([1010], async (scene) => {
    await scene.book("ok", NO_CARD);
    await scene.wait(130);
    await scene.amend({ action: "cancel" });
  }),
].map((one): Story => ({ ...one, onAccount: true }));

/** What staff have already settled. */
const SETTLED = [
  story([1180, 2100], async (scene) => {
    await scene.book("lookup_down");
    await scene.wait(0.1, 1, 6, 20);
    const [booking] = (await scene.control.books(scene.reference)).bookings;
    await scene.act(
      { action: "confirm", supplierReference: booking?.id ?? "" },
      "Phoned the supplier's help desk, who read out the reference.",
    );
    await scene.control.heal(scene.reference);
    await scene.wait(45);
  }),
  story([1620], async (scene) => {
    await scene.book("ok", { paymentMethod: "pm_sandbox_captureRefused" });
    await scene.wait(1, 30);
    await scene.act(
      { action: "void" },
      "The card's issuer blocks the capture. The guest will book again with another card.",
    );
  }),
  story([820], async (scene) => {
    await scene.fault({ operation: "capture", kind: "refuse", times: 1 });
    await scene.book();
    await scene.wait(1, 25);
    await scene.act({ action: "retry" }, "The guest's bank has lifted its block.");
  }),
];

function stuck(minutesAgo: number[], tell: (scene: Scene) => Promise<void>): Story {
  return story(minutesAgo, async (scene) => {
    await tell(scene);
    await scene.linger();
  });
}

/** One or more of each kind of case that two days can bring. */
const OPEN = [
  stuck([38, 41, 43, 47], (scene) => scene.book("lookup_down")),
  stuck([44], (scene) => scene.book("lookup_down", { paymentMethod: "pm_sandbox_shortHold" })),
  stuck([3], (scene) => scene.book("lookup_down")),
  stuck([56], async (scene) => {
    await scene.book("lookup_down");
    await scene.wait(0.1, 1, 6, 35);
    await scene.escalate("The guest has called twice to ask whether they have a room.");
  }),
  stuck([75, 215, 520], async (scene) => {
    await scene.fault({ operation: "capture", kind: "refuse", times: 1 });
    await scene.book("ok", { paymentMethod: "pm_sandbox_shortHold" });
  }),
  stuck([130], async (scene) => {
    await scene.fault({ operation: "capture", kind: "stored_error_before", times: 1 });
    await scene.book();
  }),
  stuck([19], async (scene) => {
    await scene.fault({ operation: "authorise", kind: "throttle" });
    await scene.book();
  }),
  stuck([290], async (scene) => {
    await scene.book("lookup_down");
    const [booking] = (await scene.control.books(scene.reference)).bookings;
    await scene.control.alterCost(scene.reference, Math.round((booking?.cost.amount ?? 0) * 1.06));
    await scene.control.heal(scene.reference);
  }),
  stuck([410], async (scene) => {
    await scene.book("lookup_down");
    await scene.control.addBooking(scene.reference);
    await scene.control.heal(scene.reference);
  }),
  stuck([95], async (scene) => {
    await scene.fault({ operation: "release", kind: "refuse", times: 1 });
    await scene.book("sold_out_at_booking");
  }),
  stuck([365], async (scene) => {
    await scene.book("ok", { paymentMethod: "pm_sandbox_captureRefused" });
    await scene.fault({ operation: "cancel", kind: "refuse", times: 1 });
    await scene.wait(1, 40);
    await scene.act({ action: "void" }, "The guest no longer wants the room.");
  }),
  stuck([610], async (scene) => {
    await scene.book("lookup_down");
    await scene.wait(0.1, 1, 6, 50);
    await scene.act({ action: "void" }, "The supplier could not say, and the guest has booked elsewhere.");
    await scene.wait(120);
    await scene.control.heal(scene.reference);
  }),
  stuck([1500], async (scene) => {
    await scene.book();
    await scene.wait(1260);
    await scene.control.cancelByHotel(scene.reference);
    await scene.hint("booking");
  }),
  stuck([1050], async (scene) => {
    await scene.book();
    await scene.wait(990);
    await scene.fault({ operation: "modify", kind: "hang_after", times: 1 });
    const amending = scene.amend({ action: "modify", changes: { remark: "Twin beds, please." } });
    await scene.control.waitForHeld();
    await scene.fault({ operation: "find", kind: "down" });
    await scene.control.releaseHeld({ discard: true });
    await amending;
  }),
  stuck([2600], async (scene) => {
    await scene.book("ok", { paymentMethod: "pm_sandbox_refundFails" });
    await scene.wait(600);
    await scene.amend({ action: "cancel" });
    await scene.wait(1500);
    await scene.hint("payment");
  }),
  stuck([2750], async (scene) => {
    await scene.book("non_refundable");
    await scene.wait(2300);
    await scene.control.dispute(scene.reference);
    await scene.hint("payment");
  }),
  stuck([1330], async (scene) => {
    await scene.book();
    await scene.wait(1100);
    const [booking] = (await scene.control.books(scene.reference)).bookings;
    await scene.control.alterCost(scene.reference, Math.round((booking?.cost.amount ?? 0) * 1.3));
    await scene.hint("booking");
  }),
  stuck([2820], async (scene) => {
    await scene.book();
    await scene.wait(2500);
    await scene.control.dispute(scene.reference);
    await scene.control.closeDispute(scene.reference, "lost");
    await scene.hint("payment");
  }),
  stuck([170], async (scene) => {
    await scene.fault({ operation: "book", kind: "throttle" });
    await scene.book();
  }),
  // Only comparing with Stripe's own list finds this one.
  story([1700], async (scene) => {
    await scene.book();
    await scene.wait(900);
    await scene.control.refundInDashboard(scene.reference);
  }),
];

function adyenCard(paymentMethod: CardId): Partial<CheckoutRequest> {
  return {
    paymentProvider: "adyen",
    paymentMethod,
    customer: `shopper-${randomUUID().slice(0, 8)}`,
    returnUrl: RETURN_URL,
  };
}

const AT_ADYEN = [
  story(14, (scene) => scene.book("ok", adyenCard("adyen_visa"))),
  story(2, (scene) => scene.book("ok", adyenCard("adyen_declined"))),
  story(1, (scene) => scene.book("sold_out_at_booking", adyenCard("adyen_visa"))),
  story(1, async (scene) => {
    await scene.book("ok", adyenCard("adyen_lostAuthorisation"));
    await scene.wait(0.1);
  }),
  story(2, async (scene) => {
    await scene.book("ok", adyenCard("adyen_challenge"));
    await scene.wait(0.6);
    await scene.authenticate(true);
  }),
  story([4], (scene) => scene.book("ok", adyenCard("adyen_redirect"))),
  story([560], async (scene) => {
    await scene.book("ok", adyenCard("adyen_visa"));
    await scene.wait(70);
    await scene.amend({ action: "cancel" });
  }),
  stuck([240], async (scene) => {
    await scene.book("ok", adyenCard("adyen_captureFailsLater"));
    await scene.pass(2);
  }),
  stuck([180], (scene) => scene.book("ok", adyenCard("adyen_captureSilent"))),
];

const AT_RAPID = [
  story(10, (scene) => scene.bookAtRapid()),
  story(2, (scene) => scene.bookAtRapid("resort_fee")),
  story(2, (scene) => scene.bookAtRapid("two_rooms", {}, 2)),
  story(2, (scene) => scene.bookAtRapid("ok", adyenCard("adyen_visa"))),
  story(1, (scene) => scene.bookAtRapid("sold_out_at_booking")),
  story(1, async (scene) => {
    await scene.bookAtRapid("lost_response");
    await scene.wait(0.1);
  }),
  story([640], async (scene) => {
    await scene.bookAtRapid("percent_penalty");
    await scene.wait(80);
    await scene.amend({ action: "cancel" });
  }),
  stuck([450], async (scene) => {
    await scene.bookAtRapid("half_cancels", {}, 2);
    await scene.wait(300);
    await scene.amend({ action: "cancel" });
  }),
  stuck([980], async (scene) => {
    await scene.bookAtRapid();
    await scene.wait(860);
    await scene.control.cancelByHotel(scene.reference);
    await scene.hear();
  }),
];

export const STORIES: readonly Story[] = [
  ...ORDINARY,
  ...AGENCY,
  ...ON_ACCOUNT,
  ...SETTLED,
  ...OPEN,
  ...AT_ADYEN,
  ...AT_RAPID,
];
