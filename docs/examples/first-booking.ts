import { createClient, type Result } from "onceover/client";

/** Call it twice with one basket: the second result has `replayed: true`, and nothing is booked again. */
export function bookBasket(baseUrl: string, apiKey: string, basketId: string): Promise<Result> {
  return createClient({ baseUrl, apiKey }).book(
    {
      rateId: "sandbox-ok",
      paymentMethod: "pm_card_visa",
      price: { amount: 18400, currency: "EUR" },
      guest: { firstName: "Ada", lastName: "Marlowe", email: "ada@example.com" },
    },
    { key: basketId },
  );
}
